import { dequal } from "dequal";
import {
  type Backend,
  compareMatches,
  describeMatch,
  describeNode,
  type Forward,
  formatPath,
  isError,
  isWorking,
  type Route,
  routeId,
  staysInGrant,
  warning,
} from "../../model/index.ts";
import { POLICY_KEYS, policies } from "../policy/index.ts";
import { isSameNode } from "./conflicts.ts";
import { tenantOf } from "./members.ts";

type HasEndpoints = (key: string) => boolean;
type Forwarding = Route & { readonly action: Forward };

/** What a route that has no weights counts as. */
const UNWEIGHTED = 100;

/**
 * Lets attached routes join an older one with the same match from their own namespace.
 * `ranked` has the senior first among equal matches. Whoever does not join is left to be shadowed.
 */
export function joinCanaries(ranked: readonly Route[], hasEndpoints: HasEndpoints): Route[] {
  const replacements = new Map<Route, Route[]>();
  const aliases = aliasesByNode(ranked);
  const aliasesOf = (route: Route): readonly Route[] => aliases.get(nodeKey(route)) ?? [];

  for (const contest of contestsAmong(ranked)) {
    const [senior] = contest;
    const team = teamOf(contest);
    const lead = team[0] ?? senior;
    // A rewrite's further match would outrank the contested one, and take what its route has lost or shares.
    for (const alias of contest.filter((route) => route !== lead).flatMap(aliasesOf)) {
      if (staysInGrant(alias.match, (alias.member.attachment ? alias : lead).member))
        replacements.set(alias, []);
    }
    if (lead !== senior) replacements.set(senior, [{ ...senior, verdict: "dropped" }]);
    if (team.length < 2) continue;

    for (const route of team) replacements.set(route, []);
    replacements.set(lead, split(team, hasEndpoints));
    for (const alias of aliasesOf(lead).filter(forwards)) {
      const guests = team.slice(1).filter(({ member }) => staysInGrant(alias.match, member));
      const twins = guests.map((guest) => ({ ...guest, match: alias.match, isAlias: true }));
      replacements.set(alias, split([alias, ...twins], hasEndpoints));
    }
  }
  return ranked.flatMap((route) => replacements.get(route) ?? [route]);
}

/** The runs of routes with one match that an attached route is in. */
function contestsAmong(ranked: readonly Route[]): [Route, ...Route[]][] {
  const runs: [Route, ...Route[]][] = [];
  for (const route of ranked) {
    if (route.isAlias || route.isWidened || route.verdict === "dropped") continue;
    const run = runs.at(-1);
    if (run && compareMatches(run[0].match, route.match) === 0) run.push(route);
    else runs.push([route]);
  }
  return runs.filter((run) => run.length > 1 && run.some(({ member }) => member.attachment));
}

/** Those who share the match, the senior first. A senior that has only lost its Services leaves it to the others. */
function teamOf(contest: readonly [Route, ...Route[]]): Forwarding[] {
  const [senior] = contest;
  const isRepeat = (route: Route, earlier: Route): boolean =>
    earlier.member.attachment === route.member.attachment || isSameNode(earlier, route);
  const able = contest
    .filter((route, index) => !contest.slice(0, index).some((earlier) => isRepeat(route, earlier)))
    .filter((route) => tenantOf(route) === tenantOf(senior))
    .filter(forwards);
  if (able[0] === senior) return able;
  const errors = senior.problems.filter(isError);
  const lostOnlyServices =
    errors.length > 0 && errors.every(({ code }) => code === "ServiceError/ServiceUnresolvedReference");
  const isAsGuarded = senior.requirements.every((guard) =>
    able[0]?.requirements.some(({ key }) => key === guard.key),
  );
  return lostOnlyServices && isAsGuarded ? able : [];
}

function forwards(route: Route): route is Forwarding {
  return isWorking(route) && route.action.kind === "forward";
}

/** A backend with no ready endpoint takes nothing, while any other can. */
function split(team: readonly Forwarding[], hasEndpoints: HasEndpoints): Route[] {
  const [lead] = team;
  if (!lead) return [];
  const isReady = ({ upstream }: Backend): boolean => hasEndpoints(upstream.endpoints);
  const choices: ((route: Forwarding) => Backend[])[] = [
    (route) => (route.action.weights === "zero" ? [] : weighed(route.action).filter(isReady)),
    // Weight 0 asks for no traffic, so only the senior may be made to take it.
    (route) => (route === lead ? weighed(route.action) : []),
  ];
  const activeIn = choices.find((choice) => team.some((route) => choice(route).length > 0)) ?? (() => []);
  return team.map((route) => ({
    ...route,
    action: { ...route.action, backends: activeIn(route) },
    split: { id: routeId(lead), written: route.action.backends },
    problems: [...route.problems, ...differences(route, lead)],
  }));
}

function weighed({ backends, weights }: Forward): Backend[] {
  return backends.map((backend) =>
    weights === "given" ? backend : { ...backend, weight: UNWEIGHTED / backends.length },
  );
}

function differences(route: Forwarding, lead: Forwarding): Route["problems"] {
  const names = [
    ...POLICY_KEYS.filter((key) => !dequal(route.policy[key], lead.policy[key])).map(
      (key) => policies[key].name,
    ),
    ...(route.permitInsecure === lead.permitInsecure ? [] : ["permitInsecure"]),
  ];
  if (names.length === 0) return [];
  return [
    warning(
      "RouteError/CanaryPolicyIgnored",
      route.at,
      `joins ${describeNode(lead)}, whose policy applies instead of its own; they differ in ${[...new Set(names)].join(", ")}`,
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
