import { type Host, isWildcard, type Match, type PathMatch, type ValueMatch } from "../../model/index.ts";
import type { Message } from "../../proto/index.ts";

type RouteMatch = Message<"envoy.config.route.v3.RouteMatch">;
type HeaderMatcher = Message<"envoy.config.route.v3.HeaderMatcher">;

export function routeMatch(match: Match, host: Pick<Host, "name" | "spansLabels">): RouteMatch {
  return {
    ...pathMatch(match.path),
    headers: [
      ...match.headers.map(headerMatcher),
      ...prefixLimits(match),
      ...(match.excludedHeaders ?? []).map(excludingMatcher),
      ...oneLabelOnly(host),
    ],
    query_parameters: match.query.map((test) => ({ name: test.name, ...valueMatcher(test) })),
  };
}

function pathMatch({ kind, value }: PathMatch): RouteMatch {
  if (kind === "prefix") return { prefix: value };
  if (kind === "segments") return { path_separated_prefix: value };
  if (kind === "exact") return { path: value };
  // Envoy matches the whole path anyway. The anchor lets RE2 skip a literal beginning.
  return { safe_regex: { regex: `^${value}` } };
}

export function headerMatcher(test: ValueMatch): HeaderMatcher {
  return {
    name: test.name,
    invert_match: test.invert || undefined,
    treat_missing_header_as_empty: test.missingAsEmpty || undefined,
    // Some backends read `delete` as `DELETE`, so it must meet that route's access controls.
    ...valueMatcher(test.name === ":method" ? { ...test, ignoreCase: true } : test),
  };
}

/** Without `missingAsEmpty`, a request that lacks the header would fail the inverted test too. */
function excludingMatcher(test: ValueMatch): HeaderMatcher {
  return headerMatcher({ ...test, invert: true, missingAsEmpty: test.kind !== "present" });
}

function valueMatcher({
  kind,
  value,
  ignoreCase,
}: ValueMatch): Pick<HeaderMatcher, "present_match" | "string_match"> {
  if (kind === "present") return { present_match: true };
  if (kind === "regex") return { string_match: { safe_regex: { regex: value } } };
  return { string_match: { [kind]: value, ignore_case: ignoreCase || undefined } };
}

function prefixLimits({ path, requiredPrefix: prefix, excludedPrefixes = [] }: Match): HeaderMatcher[] {
  const inside = path.kind === "regex" && prefix ? [{ name: ":path", string_match: { prefix } }] : [];
  return [
    ...inside,
    ...excludedPrefixes.map((excluded) => ({
      name: ":path",
      string_match: { prefix: excluded },
      invert_match: true,
    })),
  ];
}

/** Envoy's own wildcard matches any number of labels. */
function oneLabelOnly({ name, spansLabels }: Pick<Host, "name" | "spansLabels">): HeaderMatcher[] {
  if (spansLabels || !isWildcard(name)) return [];
  const suffix = name.slice(1).replaceAll(".", "\\.");
  const regex = `(?i)[-a-z0-9_]+${suffix}(?::[0-9]+)?`;
  return [{ name: ":authority", string_match: { safe_regex: { regex } } }];
}
