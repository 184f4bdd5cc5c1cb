/* Which listeners a route attaches to, and under which names. */
import { GATEWAY_GROUP, type ParentRef } from "../../api/index.ts";
import type { Source } from "../../incremental/index.ts";
import {
  ANY_HOST,
  type Code,
  error,
  type FieldPath,
  intersect,
  objectId,
  type Problem,
  specificity,
  warning,
} from "../../model/index.ts";
import { isNamespaceAllowed } from "./allowed-namespaces.ts";
import type { GatewayContext } from "./context.ts";
import { refusalOnGateway } from "./host-grants.ts";
import type { Parent, ParentListener } from "./merged-gateway.ts";
import { isSharedPort } from "./ports.ts";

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
  /** The names whose root would take its requests: on the ports that HTTPProxies use, its own and those of its inactive listeners. */
  readonly namesBesideRoots: readonly string[];
  readonly terminates: boolean;
  /** Why no listener accepts the route. */
  readonly refusal: Problem | undefined;
  /** A warning for each hostname that the route may not use, if it has others left. */
  readonly notGranted: readonly Problem[];
}

type RankedName = readonly [name: string, rank: number];

const NOT_GRANTED = "VirtualHostError/HostNotGranted";
const HOSTNAMES: FieldPath = ["spec", "hostnames"];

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
    const { listeners: matched, refusal } = matchListeners(parent, { ...ref, namespace }, asked, context);
    const { granted, refusals } = withinGrants(matched, asked, parent, namespace, context);
    const [first] = refusals;
    const isLeftNone = first !== undefined && granted.length === 0;
    return {
      ref,
      at,
      fleet: parent.fleet,
      gateway: parent.gateway,
      listeners: granted.map(([{ name }]) => parentListenerKey(owner, name)),
      hostnames: granted.flatMap(([{ listener }, ranks]) =>
        listener ? ranks.map(([name, rank]) => ({ listener, name, rank })) : [],
      ),
      namesBesideRoots: granted.flatMap(([{ port, listener, hostname }, ranks]) =>
        isSharedPort(parent.fleet, port) ? (listener ? ranks.map(([name]) => name) : hostname) : [],
      ),
      terminates: granted.some(([{ terminates }]) => terminates),
      refusal: isLeftNone
        ? error(NOT_GRANTED, HOSTNAMES, first)
        : refusal && error(refusal[0], at, `${ref.kind} ${namespace}/${ref.name} ${refusal[1]}`),
      notGranted: isLeftNone ? [] : refusals.map((message) => warning(NOT_GRANTED, HOSTNAMES, message)),
    };
  });
}

/** Keeps the hostnames that both the route and its parent may use, and the listeners that have some left. */
function withinGrants(
  listeners: readonly ParentListener[],
  asked: readonly string[],
  { gateway }: Parent,
  parentNamespace: string,
  context: GatewayContext,
): { granted: [ParentListener, RankedName[]][]; refusals: string[] } {
  const [gatewayNamespace = ""] = gateway.split("/");
  const hasHostnames = context.object.kind !== "TCPRoute" && context.object.kind !== "UDPRoute";
  const refusals = new Set<string>();
  const isGranted = ([name]: RankedName): boolean => {
    const refusal =
      refusalOnGateway(context.namespace, gatewayNamespace, name, context) ??
      refusalOnGateway(parentNamespace, gatewayNamespace, name, context);
    if (refusal) refusals.add(refusal);
    return !refusal;
  };
  const granted = listeners.flatMap((listener): [ParentListener, RankedName[]][] => {
    const names = hostnamesOn(listener, asked).filter((ranked) => !hasHostnames || isGranted(ranked));
    return names.length > 0 ? [[listener, names]] : [];
  });
  return { granted, refusals: [...refusals] };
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

function hostnamesOn({ hostname }: ParentListener, asked: readonly string[]): RankedName[] {
  const ranks = new Map<string, number>();
  for (const written of asked) {
    const name = intersect(written, hostname);
    if (name) ranks.set(name, Math.max(ranks.get(name) ?? 0, specificity(written)));
  }
  return [...ranks];
}
