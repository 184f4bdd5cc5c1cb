import { dequal } from "dequal";
import { Memo } from "../../incremental/index.ts";
import type { PolicyKey } from "../../model/index.ts";
import {
  type Backend,
  compareMatches,
  describeMatch,
  describeNode,
  type Forward,
  formatPath,
  isDelegatedTo,
  isError,
  isWorking,
  type Route,
  routeId,
  warning,
} from "../../model/index.ts";
import type { PolicyDescriptor } from "../policy/descriptor.ts";
import { POLICY_KEYS, policies } from "../policy/index.ts";
import { tenantOf } from "./members.ts";

type HasEndpoints = (key: string) => boolean;
type Forwarding = Route & { readonly action: Forward };

/** The total weight of a route that sets no weights. */
const UNWEIGHTED = 100;

const splits = new Memo<Route, Route[]>();

/**
 * Lets attached routes join an older one with the same match from their own namespace.
 * Among equal matches, `ranked` has the oldest first. A route that does not join is left for `dropShadowed`.
 */
export function joinCanaries(ranked: readonly Route[], hasEndpoints: HasEndpoints): readonly Route[] {
  const groups = sameMatchGroups(ranked);
  if (groups.length === 0) return ranked;
  const replacements = new Map<Route, Route[]>();
  const recall = splits.over(ranked.length);
  const aliases = aliasesByNode(ranked);
  const aliasesOf = (route: Route): readonly Route[] => aliases.get(nodeKey(route)) ?? [];

  for (const group of groups) {
    const [oldest] = group;
    const participants = participantsOf(group);
    const primary = participants[0] ?? oldest;
    // A rewrite's alias (`/app/` for `/app`) would outrank the shared match and take its requests.
    for (const alias of group.filter((route) => route !== primary).flatMap(aliasesOf)) {
      if (isDelegatedTo(alias.match, (alias.member.attachment ? alias : primary).member))
        replacements.set(alias, []);
    }
    if (primary !== oldest) replacements.set(oldest, [{ ...oldest, verdict: "dropped" }]);
    if (participants.length < 2) continue;

    for (const route of participants) replacements.set(route, []);
    const readiness = participants.flatMap(({ action }) =>
      action.backends.map(({ upstream }) => hasEndpoints(upstream.endpoints)),
    );
    const shares = recall(primary, [...participants, ...readiness], () => split(participants, hasEndpoints));
    replacements.set(primary, shares);
    for (const alias of aliasesOf(primary).filter(forwards)) {
      const canaries = participants.slice(1).filter(({ member }) => isDelegatedTo(alias.match, member));
      const copies = canaries.map((canary) => ({ ...canary, match: alias.match, isAlias: true }));
      replacements.set(alias, split([alias, ...copies], hasEndpoints));
    }
  }
  return ranked.flatMap((route) => replacements.get(route) ?? [route]);
}

/** The groups of routes with the same match that have at least one attached route. */
function sameMatchGroups(ranked: readonly Route[]): [Route, ...Route[]][] {
  const groups: [Route, ...Route[]][] = [];
  let first: Route | undefined;
  for (const route of ranked) {
    if (route.isAlias || route.isWidened || route.verdict === "dropped") continue;
    const group = groups.at(-1);
    if (first?.match.path.value !== route.match.path.value || compareMatches(first.match, route.match) !== 0)
      first = route;
    else if (group?.[0] === first) group.push(route);
    else groups.push([first, route]);
  }
  return groups.filter((group) => group.some(({ member }) => member.attachment));
}

/** The routes that share the match, oldest first. If the oldest is broken only by missing Services, the others take over. */
function participantsOf(group: readonly [Route, ...Route[]]): Forwarding[] {
  const [oldest] = group;
  const [attachments, nodes] = [new Set<unknown>(), new Set<string>()];
  const isFirstOfItsKind = ({ member, at }: Route): boolean => {
    const node = `${member.object} ${formatPath(at)}`;
    const isRepeat = attachments.has(member.attachment) || nodes.has(node);
    attachments.add(member.attachment);
    nodes.add(node);
    return !isRepeat;
  };
  const forwarding = group
    .filter(isFirstOfItsKind)
    .filter((route) => tenantOf(route) === tenantOf(oldest))
    .filter(forwards);
  const eligible = forwarding.filter((route) => !losesAccessControl(route, forwarding[0] ?? route));
  if (eligible[0] === oldest) return eligible;
  const errors = oldest.problems.filter(isError);
  const lostOnlyServices =
    errors.length > 0 && errors.every(({ code }) => code === "ServiceError/ServiceUnresolvedReference");
  const isAsProtected = oldest.requirements.every(
    (requirement) =>
      requirement.isWaived === "always" ||
      eligible[0]?.requirements.some(({ key }) => key === requirement.key),
  );
  return lostOnlyServices && isAsProtected ? eligible : [];
}

/** A canary gets the policy of the route that it joins, which must not open what a RoutePolicy protects. */
function losesAccessControl({ policySources = [], requirements }: Route, primary: Route): boolean {
  if (!policySources.some(({ keys }) => keys.some((key) => policies[key].controlsAccess))) return false;
  return requirements.some(
    ({ key, limitsClients, isWaived }) =>
      limitsClients && isWaived !== "always" && !primary.requirements.some((other) => other.key === key),
  );
}

function forwards(route: Route): route is Forwarding {
  return isWorking(route) && route.action.kind === "forward";
}

/** A backend without ready endpoints gets no traffic while another backend has some. */
function split(participants: readonly Forwarding[], hasEndpoints: HasEndpoints): Route[] {
  const [primary] = participants;
  if (!primary) return [];
  const isReady = ({ upstream }: Backend): boolean => hasEndpoints(upstream.endpoints);
  const choices: ((route: Forwarding) => Backend[])[] = [
    (route) => (route.action.weights === "zero" ? [] : weightedBackends(route.action).filter(isReady)),
    // ProxySize 0 asks for no traffic, so only the oldest route serves as the last resort.
    (route) => (route === primary ? weightedBackends(route.action) : []),
  ];
  const activeIn =
    choices.find((choice) => participants.some((route) => choice(route).length > 0)) ?? (() => []);
  return participants.map((route) => ({
    ...route,
    action: { ...route.action, backends: activeIn(route) },
    split: { id: routeId(primary), written: route.action.backends },
    problems: [...route.problems, ...differences(route, primary)],
  }));
}

function weightedBackends({ backends, weights }: Forward): Backend[] {
  return backends.map((backend) =>
    weights === "given" ? backend : { ...backend, weight: UNWEIGHTED / backends.length },
  );
}

/** Each route's backends keep their own clusters. */
function sharedPart({ policy }: Route, key: PolicyKey): unknown {
  const { sharedInSplit }: PolicyDescriptor<unknown> = policies[key];
  return policy[key] && sharedInSplit ? sharedInSplit(policy[key]) : policy[key];
}

function differences(route: Forwarding, primary: Forwarding): Route["problems"] {
  const names = [
    ...POLICY_KEYS.filter((key) => !dequal(sharedPart(route, key), sharedPart(primary, key))).map(
      (key) => policies[key].name,
    ),
    ...(route.permitInsecure === primary.permitInsecure ? [] : ["permitInsecure"]),
  ];
  if (names.length === 0) return [];
  return [
    warning(
      "RouteError/CanaryPolicyIgnored",
      route.at,
      `joins ${describeNode(primary)}, whose policy applies instead of its own; they differ in ${[...new Set(names)].join(", ")}`,
    ),
  ];
}

function aliasesByNode(routes: readonly Route[]): Map<string, Route[]> {
  const aliases = new Map<string, Route[]>();
  for (const route of routes.filter(({ isAlias }) => isAlias)) {
    aliases.set(nodeKey(route), [...(aliases.get(nodeKey(route)) ?? []), route]);
  }
  return aliases;
}

function nodeKey({ member, at }: Route): string {
  return `${member.object} ${formatPath(at)} ${member.attachment?.trail} ${describeMatch(member.inherited)}`;
}
