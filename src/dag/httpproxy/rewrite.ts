import type { RouteSpec } from "../../api/index.ts";
import type { PathMatch, PrefixReplacement, Route } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { stemOf } from "../hosts/paths.ts";
import { readReplacements } from "../policy/rewrite.ts";
import type { Conditions } from "./conditions.ts";

export function readOwnReplacements(
  { pathRewritePolicy }: RouteSpec,
  conditions: Conditions,
  route: Findings,
): PrefixReplacement[] {
  const findings = route.at("pathRewritePolicy");
  if (
    pathRewritePolicy?.replacePrefix?.length &&
    conditions.paths.some(({ condition }) => condition.kind !== "prefix")
  )
    findings
      .at("replacePrefix")
      .error("PrefixReplaceError/MustHavePrefix", "needs a route that matches by prefix");
  return readReplacements(pathRewritePolicy, findings);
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
