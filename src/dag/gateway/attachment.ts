/* Which listeners a route attaches to, and under which names. */
import { GATEWAY_GROUP, type ParentRef } from "../../api/index.ts";
import type { Source } from "../../incremental/index.ts";
import { ANY_HOST, type Code, error, type FieldPath, objectId, type Problem } from "../../model/index.ts";
import { isChosen } from "./allowed-namespaces.ts";
import type { GatewayContext } from "./context.ts";
import { intersect, specificity } from "./hostnames.ts";
import type { Parent, ParentListener } from "./merged-gateway.ts";

/** One name under which a route is served on one listener. */
export interface AttachedHostname {
  readonly section: string;
  readonly name: string;
  /** The `specificity` of the name that the route asked for. */
  readonly rank: number;
}

export interface Attachment {
  readonly ref: ParentRef;
  readonly at: FieldPath;
  readonly fleet: string;
  readonly gateway: string;
  /** The keys of its listeners, from `listenerKey`. */
  readonly listeners: readonly string[];
  readonly seats: readonly AttachedHostname[];
  readonly terminates: boolean;
  /** Why no listener takes it. */
  readonly refusal: Problem | undefined;
}

export function listenerKey(owner: string, name: string): string {
  return `${owner} ${name}`;
}

/** One for each parent that is ours. */
export function attach(
  parentRefs: readonly ParentRef[],
  hostnames: readonly string[],
  parents: Source<Parent>,
  context: GatewayContext,
): Attachment[] {
  const asked = hostnames.length > 0 ? hostnames.map((name) => name.toLowerCase()) : [ANY_HOST];
  return parentRefs.flatMap((ref, index) => {
    const namespace = ref.namespace ?? context.object.namespace;
    const owner = objectId(ref.kind, namespace, ref.name);
    const parent = ref.group === GATEWAY_GROUP ? context.read(parents, owner) : undefined;
    if (!parent) return [];
    const at = ["spec", "parentRefs", index];
    const { doors, refusal } = openDoors(parent, { ...ref, namespace }, asked, context);
    return {
      ref,
      at,
      fleet: parent.fleet,
      gateway: parent.gateway,
      listeners: doors.map(({ name }) => listenerKey(owner, name)),
      seats: doors.flatMap((door) => seatsAt(door, asked)),
      terminates: doors.some((door) => door.terminates),
      refusal: refusal && error(refusal[0], at, `${ref.kind} ${namespace}/${ref.name} ${refusal[1]}`),
    };
  });
}

function openDoors(
  { doors }: Parent,
  ref: ParentRef & { namespace: string },
  asked: readonly string[],
  context: GatewayContext,
): { doors: ParentListener[]; refusal?: [Code, string] } {
  const { kind, namespace } = context.object;
  const named = doors.filter(
    ({ name, port }) => (ref.sectionName ?? name) === name && (ref.port ?? port) === port,
  );
  if (named.length === 0)
    return { doors: [], refusal: ["GatewayError/NoMatchingParent", "has no such listener in use"] };
  const open = named.filter(
    (door) =>
      door.kinds.some((one) => one === kind) && isChosen(door.namespaces, ref.namespace, namespace, context),
  );
  if (open.length === 0) {
    return {
      doors: [],
      refusal: [
        "GatewayError/NotAllowedByListeners",
        `has no listener there that allows a ${kind} from namespace ${namespace}`,
      ],
    };
  }
  const fitting = open.filter(({ hostname }) => asked.some((name) => intersect(name, hostname)));
  if (fitting.length > 0) return { doors: fitting };
  return {
    doors: [],
    refusal: ["GatewayError/NoMatchingListenerHostname", "has no listener there for any of spec.hostnames"],
  };
}

function seatsAt({ section, hostname }: ParentListener, asked: readonly string[]): AttachedHostname[] {
  const ranks = new Map<string, number>();
  for (const written of asked) {
    const name = intersect(written, hostname);
    if (name) ranks.set(name, Math.max(ranks.get(name) ?? 0, specificity(written)));
  }
  return section ? [...ranks].map(([name, rank]) => ({ section, name, rank })) : [];
}
