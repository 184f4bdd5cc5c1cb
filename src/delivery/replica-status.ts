import type { EnvoyAbilities } from "../envoy/index.ts";
import { DEFAULT_FLEET, inFleet, splitFleetKey } from "../model/index.ts";
import type { Rejection } from "./quarantine/rejection.ts";

/** How far one object has propagated on one replica. */
export interface Progress {
  readonly content: string;
  /** The replica has Envoys, and all have acknowledged this content. It stays true until the content changes. */
  readonly isAcked: boolean;
}

/** An Envoy's name across fleets. In the default fleet it is the bare node id, unless that looks like a name in another fleet. */
export function envoyName(fleet: string, id: string): string {
  return fleet === DEFAULT_FLEET && !id.includes(" ") ? id : inFleet(fleet, id);
}

export function fleetOfEnvoyName(name: string): string {
  return name.includes(" ") ? splitFleetKey(name).fleet : DEFAULT_FLEET;
}

/** One replica's Envoys, of all fleets, each by its `envoyName`. */
export interface EnvoyList {
  /** Connected, and caught up at least once. */
  readonly envoys: readonly string[];
  readonly joining: readonly string[];
  /** Their streams ended a short while ago, and they may still be serving. */
  readonly vanished: readonly string[];
  /** Some object is waiting for their ACK. */
  readonly lagging: readonly string[];
}

/** What some of a fleet's Envoys can enforce. */
export interface FleetAbilities extends EnvoyAbilities {
  readonly fleet: string;
}

/** What one replica knows of its own Envoys. Objects are keyed as in the table of desired configs. */
export interface ReplicaStatus {
  readonly envoyList: EnvoyList;
  readonly rejections: readonly Rejection[];
  readonly abilities: readonly FleetAbilities[];
  progressOf(object: string): Progress | undefined;
}

/** Called on every change to a replica's status. If only its Envoy list changed, `objects` is empty. */
export type ReplicaStatusListener = (objects: Iterable<string>) => void;
