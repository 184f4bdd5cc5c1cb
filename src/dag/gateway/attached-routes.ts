/* What the builders of a Gateway's hosts share. */
import type { Host, Member, ObjectId } from "../../model/index.ts";
import { newHost } from "../hosts/constructors.ts";
import { firstMember, namespaceOf } from "../hosts/members.ts";
import type { Size } from "../hosts/size.ts";
import type { ActiveListener } from "./active-listeners.ts";
import type { AttachedHostname } from "./attachment.ts";
import type { CompiledRoute } from "./route.ts";
import type { Rule } from "./rule.ts";
import { copiesOn } from "./size.ts";

/** A route, on one host. */
export interface AttachedRoute {
  readonly id: ObjectId;
  readonly kind: string;
  readonly generation: number;
  readonly age: string;
  readonly rank: number;
  readonly rules: readonly Rule[];
  readonly size: Size;
  /** How many copies of each rule Envoy gets, under all the route's hostnames. */
  readonly copies: number;
}

/** The host's key in the model. An HTTPS listener's SNI filter chain has the listener's own key. */
export function hostKey({ listener, name }: Pick<AttachedHostname, "listener" | "name">): string {
  return `${listener} ${name}`;
}

export function hostnamesOf({ attachments }: CompiledRoute): AttachedHostname[] {
  return attachments.flatMap(({ hostnames }) => hostnames);
}

export function routesByHost(route: CompiledRoute): [string, AttachedRoute][] {
  const { id, object, age, size } = route;
  const copies = copiesOn(route.attachments);
  return route.attachments.flatMap(({ hostnames, rules = route.rules }) =>
    hostnames.map((hostname): [string, AttachedRoute] => [
      hostKey(hostname),
      { id, kind: object.kind, generation: object.generation, age, rank: hostname.rank, rules, size, copies },
    ]),
  );
}

export function memberOf({ id, generation }: Pick<AttachedRoute, "id" | "generation">): Member {
  return firstMember(id, generation);
}

/** The Gateway or ListenerSet. Its generation is left out, or each of its edits would rebuild every host. */
export function ownerOf({ owner }: ActiveListener): Member {
  return memberOf({ id: owner, generation: 0 });
}

export function emptyHost(
  { key, owner, gatewayNamespace, envoyListener }: ActiveListener,
  name: string,
): Host {
  const parentListener = { key, namespace: namespaceOf({ object: owner }), gatewayNamespace };
  return newHost(envoyListener.fleet, name, { spansLabels: true, parentListener });
}
