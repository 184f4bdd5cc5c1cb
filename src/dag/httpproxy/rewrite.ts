import type { RouteSpec } from "../../api/index.ts";
import { type Match, type PathMatch, quote, type Route } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { replacementFault, stemOf } from "../hosts/paths.ts";
import type { Conditions } from "./conditions.ts";

/** An empty `prefix` applies to whatever prefix the route ends up with. */
export interface Replacement {
  readonly prefix: string;
  readonly replacement: string;
}

export function readReplacements(route: RouteSpec, conditions: Conditions, node: Findings): Replacement[] {
  const written = route.pathRewritePolicy?.replacePrefix ?? [];
  const findings = node.at("pathRewritePolicy", "replacePrefix");
  if (written.length > 0 && conditions.paths.some(({ condition }) => condition.kind !== "prefix")) {
    findings.error("PrefixReplaceError/MustHavePrefix", "needs a route that matches by prefix");
  }
  const seen = new Set<string>();
  return written.map(({ prefix = "", replacement }, index) => {
    const entry = findings.at(index);
    if (seen.has(prefix) && prefix) {
      entry.error(
        "PrefixReplaceError/DuplicateReplacement",
        `is a second entry for ${quote(prefix)}; keep one`,
      );
    } else if (seen.has(prefix)) {
      entry.error("PrefixReplaceError/AmbiguousReplacement", "is a second entry with no prefix; keep one");
    }
    const fault = replacementFault(replacement);
    if (fault) entry.at("replacement").error("PrefixReplaceError/ReplacementNotValid", fault);
    seen.add(prefix);
    return { prefix, replacement };
  });
}

export function replacementFor(replacements: readonly Replacement[], match: Match): string | undefined {
  if (match.path.kind !== "prefix") return undefined;
  const entryFor = (prefix: string): Replacement | undefined =>
    replacements.find((entry) => entry.prefix === prefix);
  return (entryFor(match.path.value) ?? entryFor(""))?.replacement;
}

export function withNewPrefix(route: Route, newPrefix: string): Route {
  if (route.verdict === "held") return { ...route, heldRewrite: { newPrefix } };
  return route.action.kind === "forward"
    ? { ...route, policy: { ...route.policy, rewrite: { newPrefix } } }
    : route;
}

/**
 * Splits a route with a rewrite into `/app` and `/app/`, so that the slash after the prefix is neither
 * doubled nor lost. A held route is split too, so that it matches the same requests as when it worked.
 */
export function splitAtSlash(route: Route, replacement: string): Route[] {
  const written = route.match.path.value;
  if (written === "/") return [withNewPrefix(route, replacement)];
  const variant = (path: PathMatch, newPrefix: string): Route => ({
    ...withNewPrefix(route, newPrefix),
    match: { ...route.match, path },
    isAlias: route.isAlias || path.value !== written,
  });
  const stem = stemOf(written);
  // As a prefix, the `/app` of `/app/` would also match `/apple`.
  const withoutSlash: PathMatch =
    stem === written ? route.match.path : { kind: "exact", value: stem, ranksAsPrefix: true };
  return [
    variant(withoutSlash, stemOf(replacement) || "/"),
    variant({ kind: "prefix", value: `${stem}/` }, `${stemOf(replacement)}/`),
  ];
}
