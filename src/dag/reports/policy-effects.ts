/* Which objects each RoutePolicy affects. It is read from the routes as they are served, so status cannot differ from traffic. */
import { type Graph, Memo, type Source, type Table } from "../../incremental/index.ts";
import {
  compareText,
  describeNode,
  error,
  type Hold,
  type Host,
  idOf,
  isError,
  namespaceOfId,
  type ObjectId,
  type ObjectOnHost,
  objectsOn,
  type PolicySource,
  type Problem,
  type Route,
  type RoutePolicyReport,
  routeId,
  warning,
} from "../../model/index.ts";

/** One RoutePolicy that applies to an object. It has no generation, so most edits of the policy leave the object's status alone. */
export interface PolicyOnObject {
  readonly policy: ObjectId;
  readonly isInvalid: boolean;
  /** Set if it applies to the object's routes in this fleet. If not, the object is its target. */
  readonly fleet?: string;
  /** The listener or the rule that it targets. */
  readonly sectionName?: string | undefined;
}

export interface PolicyEffects {
  /** By an object's id. */
  readonly policiesOn: Table<readonly PolicyOnObject[]>;
  /** By `ancestorKey`: the objects that have routes under the policy. */
  readonly objectsUnder: Table<readonly ObjectId[]>;
  /** By `ancestorKey`: what Envoy has refused because of the policy. */
  readonly refusals: Table<readonly Problem[]>;
}

/** Names a policy under one ancestor. `scope` is the id of a targeted HTTPProxy or Ingress, or else the fleet of a Gateway. */
export function ancestorKey(policy: ObjectId, scope: string): string {
  return `${policy} ${scope}`;
}

export function policyOfAncestorKey(key: string): ObjectId {
  return key.slice(0, key.indexOf(" "));
}

interface Effect extends PolicyOnObject {
  /** Its `ancestorKey`. Absent for a target. */
  readonly under?: string;
}

type ObjectEffects = readonly [ObjectId, readonly Effect[]];

const knownEffects = new Memo<ObjectOnHost, ObjectEffects>();

/** `holds` are keyed by host. */
export function definePolicyEffects(
  graph: Graph,
  hosts: Table<Host>,
  holds: Source<readonly Hold[]>,
  reports: Table<RoutePolicyReport>,
): PolicyEffects {
  const affectedHosts = graph.map(hosts, (_read, host) =>
    host.l4?.policySources || host.routes.some(({ policySources }) => policySources)
      ? effectsOn(host)
      : undefined,
  );
  const targets = graph.map(reports, (_read, report) => effectsOnTargets(report));
  const byObject = graph.group(graph.merge(affectedHosts, targets), (entries) => entries);
  const effects = graph.map(byObject, (_read, lists) => unique(lists.flat()));
  const refusedHosts = graph.map(affectedHosts, (read, _effects, key) => {
    const held = read(holds, key);
    const host = held?.length ? read(hosts, key) : undefined;
    return host && held && refusalsOn(host, held);
  });
  return {
    policiesOn: effects,
    objectsUnder: graph.group(effects, (all, object) =>
      [...new Set(all.flatMap(({ under }) => under ?? []))].map((key) => [key, object] as const),
    ),
    refusals: graph.first(refusedHosts, (refusals) => refusals, MAX_REFUSALS),
  };
}

/** For each ancestor. A condition's message has room for no more. */
const MAX_REFUSALS = 3;

function effectsOn(host: Host): readonly ObjectEffects[] {
  const { fleet, l4 } = host;
  const ofObject = ({ object, routes }: ObjectOnHost): ObjectEffects => {
    const effects = [...routes, ...(l4?.member.object === object ? [l4] : [])]
      .flatMap(({ policySources = [] }) => policySources)
      // One that is missing or unreadable has no generation.
      .filter(({ generation }) => generation > 0)
      .map((source) => ({
        policy: source.policy,
        isInvalid: source.invalid.length > 0,
        fleet,
        under: keyOf(source, fleet),
      }));
    return [object, unique(effects)];
  };
  return knownEffects
    .map(objectsOn(host), [fleet, l4?.member.object, l4?.policySources], ofObject)
    .filter(([, effects]) => effects.length > 0);
}

/** A target may have no route of its own, as a Gateway or a root with only includes has none. */
function effectsOnTargets({ object, targets, problems }: RoutePolicyReport): ObjectEffects[] {
  const [policy, isInvalid] = [idOf(object), problems.some(isError)];
  const byObject = new Map<ObjectId, Effect[]>();
  for (const { object: id, sectionName, isExtensionRef } of targets)
    if (!isExtensionRef) byObject.set(id, [...(byObject.get(id) ?? []), { policy, isInvalid, sectionName }]);
  return [...byObject];
}

function keyOf({ policy, target }: PolicySource, fleet: string): string {
  return ancestorKey(policy, /^(HTTPProxy|Ingress)\//.test(target) ? target : fleet);
}

function unique(effects: readonly Effect[]): Effect[] {
  const byText = new Map(effects.map((effect) => [JSON.stringify(effect), effect]));
  return [...byText].sort(([a], [b]) => compareText(a, b)).map(([, effect]) => effect);
}

/** One for each `ancestorKey`, and an error rather than a warning. */
function refusalsOn({ routes, fleet }: Host, holds: readonly Hold[]): [string, Problem][] | undefined {
  const byNode = new Map<string, Hold[]>();
  for (const hold of holds) byNode.set(hold.node, [...(byNode.get(hold.node) ?? []), hold]);
  const refusals = routes.flatMap((route) =>
    (route.policySources ?? []).flatMap((source) =>
      (byNode.get(routeId(route)) ?? [])
        .filter((hold) => mayHaveCaused(source, hold, route))
        .map((hold) => [keyOf(source, fleet), problemOf(hold, route)] as const),
    ),
  );
  const errorsLast = refusals.toSorted(([, a], [, b]) => Number(isError(a)) - Number(isError(b)));
  return refusals.length > 0 ? [...new Map(errorsLast)] : undefined;
}

/** Another team's route may be rejected for a fault of its own, which must not show on the policy above it. */
function mayHaveCaused({ policy, keys }: PolicySource, { policyKey }: Hold, { member }: Route): boolean {
  return policyKey ? keys.includes(policyKey) : namespaceOfId(policy) === namespaceOfId(member.object);
}

function problemOf({ code, message, keepsServing }: Hold, route: Route): Problem {
  return (keepsServing ? warning : error)(code, ["spec"], `${describeNode(route)}: ${message}`);
}
