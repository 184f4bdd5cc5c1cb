import { flatMapInSteps, mapInSteps, type Steps } from "../../incremental/index.ts";
import { isDelegatedTo, type Member, NO_POLICY, type Route, unavailable } from "../../model/index.ts";
import { Findings } from "../findings.ts";
import { stemOf } from "../hosts/paths.ts";
import { replacementFor } from "../policy/rewrite.ts";
import type { AppliedPolicy } from "../policy/route-policy.ts";
import { joinConditions } from "./conditions.ts";
import type { RootPolicy } from "./host-policy.ts";
import { splitAtSlash, withNewPrefix } from "./rewrite.ts";
import type { CompiledRoute } from "./route.ts";
import { withRootPolicy } from "./route-policy.ts";

/** Builds an object's own routes for one member of a tree. `included` are the routes of its includes. */
export function* placeRoutes(
  own: readonly CompiledRoute[],
  member: Member,
  included: readonly Route[],
  policy: RootPolicy,
  belowHost: readonly AppliedPolicy[],
): Steps<Route[]> {
  const placed = yield* mapInSteps(own, (route) => placeRoute(route, member, policy, belowHost));
  return yield* splitRewrites(placed, member, included);
}

interface PlacedRoute {
  readonly compiled: CompiledRoute;
  /** One for each of its matches. */
  readonly routes: readonly Route[];
}

function placeRoute(
  compiled: CompiledRoute,
  member: Member,
  policy: RootPolicy,
  belowHost: readonly AppliedPolicy[],
): PlacedRoute {
  const findings = new Findings(compiled.at, [...compiled.problems]);
  const { matches, isValid } = joinConditions(member.inherited, compiled.conditions, findings);
  const routes = matches.map(
    (match, index): Route => ({
      member,
      at: compiled.at,
      verdict: isValid ? compiled.verdict : "held",
      problems: findings.problems,
      match,
      action: isValid ? compiled.action : unavailable,
      requirements: compiled.requirements,
      policy: NO_POLICY,
      permitInsecure: compiled.permitInsecure,
      isWidened: !isValid,
      isAlias: index > 0,
    }),
  );
  return {
    compiled,
    routes: routes.map((route) => withRootPolicy(route, compiled.policy, policy, belowHost)),
  };
}

/** Splits a rewrite into `/app` and `/app/`, unless another route at or below this object already has that prefix. */
function* splitRewrites(
  own: readonly PlacedRoute[],
  member: Member,
  included: readonly Route[],
): Steps<Route[]> {
  if (own.every(({ compiled }) => compiled.replacements.length === 0))
    return own.flatMap(({ routes }) => routes);

  // Neither a route with an invalid path, which only inherited its prefix, nor an attached child may change a sibling's rewrite.
  const deliberate = [
    ...own.flatMap(({ compiled, routes }) => (compiled.conditions.hasInvalidPath ? [] : routes)),
    ...included.filter((route) => !route.isWidened && route.member.attachment === member.attachment),
  ];
  const sharing = new Map<string, number>();
  for (const { match, isAlias } of deliberate) {
    const stem = stemOf(match.path.value);
    if (match.path.kind === "prefix" && !isAlias) sharing.set(stem, (sharing.get(stem) ?? 0) + 1);
  }
  return yield* flatMapInSteps(own, ({ compiled, routes }) =>
    routes.flatMap((route) => {
      const replacement = replacementFor(compiled.replacements, route.match);
      const isAlone =
        !compiled.conditions.hasInvalidPath && sharing.get(stemOf(route.match.path.value)) === 1;
      if (replacement === undefined) return [route];
      if (!isAlone) return [withNewPrefix(route, replacement)];
      return splitAtSlash(route, replacement).filter(({ match }) => isDelegatedTo(match, member));
    }),
  );
}
