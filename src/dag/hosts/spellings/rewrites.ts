/* What a route refuses because of its own rewrite, whatever routes are beside it. */
import type { RefusedPath, Route } from "../../../model/index.ts";
import { decodePath, stemOf } from "../paths.ts";
import { passesPathOn } from "./refusals.ts";
import { copiesGroups, leadingText, malformedResults } from "./regex-rewrites.ts";
import { dotSegmentAfter, HIDDEN_DOT_SEGMENT } from "./regexes.ts";
import { forwardingsOf } from "./targets.ts";

export function withRefusals(route: Route, refusals: readonly RefusedPath[]): Route {
  if (refusals.length === 0) return route;
  const refusedPaths = [...(route.policy.refusedPaths ?? []), ...refusals];
  return { ...route, policy: { ...route.policy, refusedPaths } };
}

export function dotSegments(regex: string, onlyOn?: "http"): RefusedPath {
  return { reason: "dot-segment", regexes: [regex], except: [], headers: [], onlyOn };
}

/** Replacing `/f` with `/public/` would turn `/f../private` into `/public/../private`. */
export function madeDotSegments(route: Route): RefusedPath[] {
  const byRegex = new Set(forwardingsOf(route).flatMap(({ rewrite }) => rewrite?.regex ?? []));
  const malformed = [...byRegex]
    .flatMap(malformedResults)
    .map((regexes) => ({ ...dotSegments(""), regexes }));
  return [...madeByPrefix(route), ...malformed];
}

function madeByPrefix({ match: { path }, action, policy }: Route): RefusedPath[] {
  const newPrefix = action.kind === "redirect" ? action.newPrefix : policy.rewrite?.newPrefix;
  const addsSlash =
    newPrefix && path.kind === "prefix" && !path.value.endsWith("/") && decodePath(newPrefix).endsWith("/");
  return addsSlash ? [dotSegments(dotSegmentAfter(path.value))] : [];
}

export function mayRewrite({ action, policy }: Route): boolean {
  return policy.rewrite !== undefined || action.kind === "redirect" || action.kind === "weighted";
}

/** A rewrite to `/public/` offers no other path of its backend, so `/f/..%2Fprivate` may not reach one. */
export function escapesFromRewrite(route: Route): RefusedPath[] {
  const confines = forwardingsOf(route).some(({ rewrite = {} }) =>
    rewrite.regex
      ? copiesGroups(rewrite.regex) && stemOf(leadingText(rewrite.regex)) !== ""
      : passesPathOn(rewrite) && stemOf(rewrite.newPrefix ?? "") !== "",
  );
  return confines ? [dotSegments(HIDDEN_DOT_SEGMENT)] : [];
}
