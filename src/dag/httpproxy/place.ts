import { type Member, NO_POLICY, type Route, staysInGrant, unavailable } from "../../model/index.ts";
import { Findings } from "../findings.ts";
import { joinConditions } from "./conditions.ts";
import type { RootPolicy } from "./host-policy.ts";
import { replacementFor, splitAtSlash, stemOf, withNewPrefix } from "./rewrite.ts";
import type { CompiledRoute } from "./route.ts";
import { withRootPolicy } from "./route-policy.ts";

/** An object's own routes at one place in a tree. `included` is what its includes brought there. */
export function placeRoutes(
  own: readonly CompiledRoute[],
  member: Member,
  included: readonly Route[],
  policy: RootPolicy,
): Route[] {
  const placed = own.map((route) => placeRoute(route, member, policy));
  return splitRewrites(placed, member, included);
}

interface PlacedRoute {
  readonly compiled: CompiledRoute;
  /** One for each of its matches. */
  readonly routes: readonly Route[];
}

function placeRoute(compiled: CompiledRoute, member: Member, policy: RootPolicy): PlacedRoute {
  const findings = new Findings(compiled.at, [...compiled.problems]);
  const { matches, isWhole } = joinConditions(member.inherited, compiled.conditions, findings);
  const routes = matches.map(
    (match, index): Route => ({
      member,
      at: compiled.at,
      verdict: isWhole ? compiled.verdict : "held",
      problems: findings.problems,
      match,
      action: isWhole ? compiled.action : unavailable,
      requirements: compiled.requirements,
      policy: NO_POLICY,
      permitInsecure: compiled.permitInsecure,
      isWidened: !isWhole,
      isAlias: index > 0,
    }),
  );
  return { compiled, routes: routes.map((route) => withRootPolicy(route, compiled.policy, policy)) };
}

/** A rewrite is split unless another route below this object shares its prefix: then the author has said it all. */
function splitRewrites(own: readonly PlacedRoute[], member: Member, included: readonly Route[]): Route[] {
  if (own.every(({ compiled }) => compiled.replacements.length === 0))
    return own.flatMap(({ routes }) => routes);

  // A route whose path was lost sits on a prefix by accident, and must not change a sibling's rewrite. Nor may an attached child.
  const deliberate = [
    ...own.flatMap(({ compiled, routes }) => (compiled.conditions.lostPath ? [] : routes)),
    ...included.filter((route) => !route.isWidened && route.member.attachment === member.attachment),
  ];
  const sharing = new Map<string, number>();
  for (const { match, isAlias } of deliberate) {
    const stem = stemOf(match.path.value);
    if (match.path.kind === "prefix" && !isAlias) sharing.set(stem, (sharing.get(stem) ?? 0) + 1);
  }
  return own.flatMap(({ compiled, routes }) =>
    routes.flatMap((route) => {
      const replacement = replacementFor(compiled.replacements, route.match);
      const isAlone = !compiled.conditions.lostPath && sharing.get(stemOf(route.match.path.value)) === 1;
      if (replacement === undefined) return [route];
      if (!isAlone) return [withNewPrefix(route, replacement)];
      return splitAtSlash(route, replacement).filter(({ match }) => staysInGrant(match, member));
    }),
  );
}
