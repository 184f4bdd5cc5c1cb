import { RE2JS } from "re2js";
import type { RouteSpec } from "../../api/index.ts";
import type { Match, PathMatch, PathRewrite, PrefixReplacement, Route } from "../../model/index.ts";
import { backendsOf, quote } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { replacementFault, stemOf } from "../hosts/paths.ts";
import type { PolicyDescriptor, PolicySpec } from "./descriptor.ts";
import { FORWARDING } from "./descriptor.ts";
import { withPolicy, withWarning } from "./forwarding.ts";
import { describeRegexRewrite, readRegexRewrite } from "./regex-rewrite.ts";

/** An HTTPProxy's own rewrite depends on the routes beside it, and is read in dag/httpproxy. */
export const rewrite: PolicyDescriptor<PathRewrite> = {
  name: "a path rewrite",
  fields: ["pathRewritePolicy"],
  ...FORWARDING,
  readRoutePolicy: ({ pathRewritePolicy }, _context, findings) =>
    readRewrite(pathRewritePolicy, findings.at("pathRewritePolicy")),
  applyTo: (route, { replacements }) => (replacements ? withPrefixReplaced(route, replacements) : route),
  regexes: ({ pathRewritePolicy: { replaceRegex } = {} }) => (replaceRegex ? [replaceRegex.pattern] : []),
  describe: ({ path, newPrefix, regex }) => {
    if (regex) return describeRegexRewrite(regex);
    return path === undefined ? `the matched prefix becomes ${newPrefix}` : `the path becomes ${path}`;
  },
};

function readRewrite(policy: PolicySpec["pathRewritePolicy"], findings: Findings): PathRewrite | undefined {
  const replacements = readReplacements(policy, findings);
  if (!policy?.replaceRegex) return replacements.length > 0 ? { replacements } : undefined;
  const field = findings.at("replaceRegex");
  if (replacements.length > 0)
    return field.error("RouteError/PathRewriteNotValid", "cannot be used with replacePrefix; keep one");
  return { regex: readRegexRewrite(policy.replaceRegex.pattern, policy.replaceRegex.replacement, field) };
}

export function readReplacements(
  policy: RouteSpec["pathRewritePolicy"],
  findings: Findings,
): PrefixReplacement[] {
  const seen = new Set<string>();
  return (policy?.replacePrefix ?? []).map(({ prefix = "", replacement }, index) => {
    const entry = findings.at("replacePrefix", index);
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

export function replacementFor(
  replacements: readonly PrefixReplacement[],
  { path }: Match,
): string | undefined {
  if (path.kind !== "prefix" && path.kind !== "segments") return undefined;
  const entryFor = (prefix: string): PrefixReplacement | undefined =>
    replacements.find((entry) => entry.prefix === prefix);
  // A match by segments has lost the slash that its prefix was written with.
  const withSlash = path.kind === "segments" ? entryFor(`${path.value}/`) : undefined;
  return (entryFor(path.value) ?? withSlash ?? entryFor(""))?.replacement;
}

function withPrefixReplaced(route: Route, replacements: readonly PrefixReplacement[]): Route {
  const { match, action } = route;
  const replacement = replacementFor(replacements, match);
  if (replacement !== undefined) return withPolicy(route, { rewrite: replacing(match.path, replacement) });
  const unchanged = withPolicy(route, { rewrite: undefined });
  return backendsOf(action).length > 0 && replacements.some(({ prefix }) => !prefix)
    ? withWarning(unchanged, "does not match by prefix, so a RoutePolicy's replacePrefix does not apply")
    : unchanged;
}

/** The slash after the prefix is neither doubled nor lost. */
function replacing({ kind, value }: PathMatch, replacement: string): PathRewrite {
  const stem = stemOf(replacement);
  if (value.endsWith("/")) return { newPrefix: `${stem}/` };
  if (stem || kind === "segments") return { newPrefix: stem || "/" };
  return { regex: { pattern: `${RE2JS.quote(value)}/?(.*)`, replacement: ["/", 1] } };
}
