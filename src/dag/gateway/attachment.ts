/* Which listeners a route attaches to, and under which names. */
import { GATEWAY_GROUP, type ParentRef } from "../../api/index.ts";
import type { Source } from "../../incremental/index.ts";
import { ANY_HOST, type Code, error, type FieldPath, objectId, type Problem } from "../../model/index.ts";
import { isNamespaceAllowed } from "./allowed-namespaces.ts";
import type { GatewayContext } from "./context.ts";
import { intersect, specificity } from "../hosts/hostnames.ts";
import type { Parent, ParentListener } from "./merged-gateway.ts";

/** One hostname under which a route is served. `listener` is the key of an `ActiveListener`. */
export interface AttachedHostname {
  readonly listener: string;
  readonly name: string;
  /** The `specificity` of the name that the route asked for. */
  readonly rank: number;
}

export interface Attachment {
  readonly ref: ParentRef;
  readonly at: FieldPath;
  readonly fleet: string;
  readonly gateway: string;
  /** The listeners that accept the route, by `parentListenerKey`. */
  readonly listeners: readonly string[];
  readonly hostnames: readonly AttachedHostname[];
  readonly terminates: boolean;
  /** Why no listener accepts the route. */
  readonly refusal: Problem | undefined;
}

export function parentListenerKey(owner: string, name: string): string {
  return `${owner} ${name}`;
}

/** Returns an attachment for each parent that we control. */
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
    const { listeners, refusal } = matchListeners(parent, { ...ref, namespace }, asked, context);
    return {
      ref,
      at,
      fleet: parent.fleet,
      gateway: parent.gateway,
      listeners: listeners.map(({ name }) => parentListenerKey(owner, name)),
      hostnames: listeners.flatMap((listener) => hostnamesOn(listener, asked)),
      terminates: listeners.some((listener) => listener.terminates),
      refusal: refusal && error(refusal[0], at, `${ref.kind} ${namespace}/${ref.name} ${refusal[1]}`),
    };
  });
}

function matchListeners(
  { listeners }: Parent,
  ref: ParentRef & { namespace: string },
  asked: readonly string[],
  context: GatewayContext,
): { listeners: ParentListener[]; refusal?: [Code, string] } {
  const { kind, namespace } = context.object;
  const named = listeners.filter(
    ({ name, port }) => (ref.sectionName ?? name) === name && (ref.port ?? port) === port,
  );
  if (named.length === 0)
    return { listeners: [], refusal: ["GatewayError/NoMatchingParent", "has no such listener in use"] };
  const open = named.filter(
    (listener) =>
      listener.kinds.some((one) => one === kind) &&
      isNamespaceAllowed(listener.namespaces, ref.namespace, namespace, context),
  );
  if (open.length === 0) {
    return {
      listeners: [],
      refusal: [
        "GatewayError/NotAllowedByListeners",
        `has no listener there that allows a ${kind} from namespace ${namespace}`,
      ],
    };
  }
  const intersecting = open.filter(({ hostname }) => asked.some((name) => intersect(name, hostname)));
  if (intersecting.length > 0) return { listeners: intersecting };
  return {
    listeners: [],
    refusal: ["GatewayError/NoMatchingListenerHostname", "has no listener there for any of spec.hostnames"],
  };
}

function hostnamesOn({ listener, hostname }: ParentListener, asked: readonly string[]): AttachedHostname[] {
  const ranks = new Map<string, number>();
  for (const written of asked) {
    const name = intersect(written, hostname);
    if (name) ranks.set(name, Math.max(ranks.get(name) ?? 0, specificity(written)));
  }
  return listener ? [...ranks].map(([name, rank]) => ({ listener, name, rank })) : [];
}
