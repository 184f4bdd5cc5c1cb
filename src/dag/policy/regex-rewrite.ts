import { RE2JS } from "re2js";
import { quote, type RegexRewrite } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { replacementFault } from "../hosts/paths.ts";
import { regexFault } from "../text.ts";

const FAULT = "RouteError/PathRewriteNotValid";
const LONGEST_REPLACEMENT = 1024;

/** `text` has `$1` to `$9` for the pattern's groups, and `$$` for a dollar sign. */
export function readRegexRewrite(
  pattern: string,
  text: string,
  findings: Findings,
): RegexRewrite | undefined {
  // An unclosed \Q is valid by itself, and would swallow the anchor that Envoy's pattern ends in.
  const ofPattern = regexFault(pattern) ?? regexFault(`^(?:${pattern})$`);
  if (ofPattern) return findings.error(FAULT, ofPattern);
  const replacement = text
    .split(/(\$[$1-9])/)
    .filter(Boolean)
    .map((part) => (part === "$$" ? "$" : /^\$[1-9]$/.test(part) ? Number(part[1]) : part));
  const fault = textFault(text) ?? groupFault(replacement, RE2JS.compile(pattern).groupCount());
  return fault ? findings.error(FAULT, fault) : { pattern, replacement };
}

function textFault(text: string): string | undefined {
  if (text.length > LONGEST_REPLACEMENT)
    return `the replacement is longer than ${LONGEST_REPLACEMENT} characters`;
  if (!/^(?:\/|\$[1-9])/.test(text)) return `${quote(text)} must start with a slash`;
  // Envoy appends the request's query, whatever the replacement has.
  if (/[?#\s]/.test(text)) return `${quote(text)} may hold only a path, with no query, fragment or space`;
  if (/%(?![\da-f]{2})/i.test(text)) return `${quote(text)} has an incomplete escape`;
  if (text.replace(/\$[$1-9]/g, "").includes("$"))
    return `${quote(text)} has a $ that is none of $1 to $9; write $$ for a dollar sign`;
  return replacementFault(text, true);
}

function groupFault(replacement: RegexRewrite["replacement"], groups: number): string | undefined {
  const missing = replacement.find((part) => typeof part === "number" && part > groups);
  return missing ? `the replacement has $${missing}, and the pattern has no such group` : undefined;
}

export function describeRegexRewrite({ pattern, replacement }: RegexRewrite): string {
  const text = replacement.map((part) => (typeof part === "number" ? `$${part}` : part)).join("");
  return `a path that matches ${pattern} becomes ${text}`;
}
