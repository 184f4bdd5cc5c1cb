import { DEFAULT_FLEET, inFleet, splitFleetKey } from "../model/index.ts";
import type { Rejection } from "./quarantine/rejection.ts";

/** How far one object has come on one replica. */
export interface Progress {
  readonly content: string;
  /** Every Envoy of the replica, and at least one, has held this content. It stays so until the content changes. */
  readonly isHeld: boolean;
}

/** An Envoy's name in a roll. One of the default fleet goes by its bare id, unless that could pass for another fleet's. */
export function rollName(fleet: string, id: string): string {
  return fleet === DEFAULT_FLEET && !id.includes(" ") ? id : inFleet(fleet, id);
}

export function fleetOfRollName(name: string): string {
  return name.includes(" ") ? splitFleetKey(name).fleet : DEFAULT_FLEET;
}

/** One replica's Envoys, of all fleets, each by its `rollName`. */
export interface Roll {
  /** Connected, and caught up at least once. */
  readonly envoys: readonly string[];
  readonly joining: readonly string[];
  /** Their streams ended a short while ago, and they may still be serving. */
  readonly vanished: readonly string[];
  /** They are keeping some object waiting. */
  readonly lagging: readonly string[];
}

/** All that one replica knows of its own Envoys. Objects go by the keys of their demands. */
export interface Account {
  readonly roll: Roll;
  readonly rejections: readonly Rejection[];
  progressOf(object: string): Progress | undefined;
}

/** Hears of every change to an account. A change to its roll names no objects. */
export type AccountListener = (objects: Iterable<string>) => void;
