import type { HeaderCondition, QueryCondition } from "../../api/index.ts";
import { type Code, quote, SHARD_HEADER, type ValueMatch } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { isToken, regexFault } from "../text.ts";

export const HEADER_FAULT: Code = "RouteError/HeaderMatchConditionsNotValid";
export const QUERY_FAULT: Code = "RouteError/QueryParameterMatchConditionsNotValid";

const LONGEST_QUERY_NAME = 1024;

/** Where a condition sets several, the first of these counts. */
const headerOperators = [
  { field: "present", kind: "present", invert: false },
  { field: "notpresent", kind: "present", invert: true },
  { field: "contains", kind: "contains", invert: false },
  { field: "notcontains", kind: "contains", invert: true },
  { field: "exact", kind: "exact", invert: false },
  { field: "notexact", kind: "exact", invert: true },
  { field: "regex", kind: "regex", invert: false },
] as const;

const queryOperators = ["exact", "prefix", "suffix", "regex", "contains", "present"] as const;

/** Returns undefined for a condition that cannot be read, or that tests nothing. */
export function readHeaderCondition(condition: HeaderCondition, findings: Findings): ValueMatch | undefined {
  const [operator, ...surplus] = headerOperators.filter(({ field }) => condition[field]);
  if (!operator) {
    return findings.warn("RouteError/IgnoredField", "tests nothing; add present, exact, contains or regex");
  }
  for (const { field } of surplus) {
    findings.at(field).warn("RouteError/IgnoredField", `is ignored beside ${operator.field}`);
  }
  const name = condition.name.toLowerCase();
  const test = valueTest(name, operator.kind, condition[operator.field], condition.ignoreCase, findings);
  const missingAsEmpty = Boolean(condition.treatMissingAsEmpty) && operator.invert && test.kind !== "present";
  if (condition.treatMissingAsEmpty && !missingAsEmpty) {
    findings
      .at("treatMissingAsEmpty")
      .warn("RouteError/IgnoredField", "only affects notexact and notcontains");
  }
  const isSound = [checkHeaderName(name, findings), checkRegex(test, HEADER_FAULT, findings)].every(Boolean);
  return isSound ? { ...test, invert: operator.invert, missingAsEmpty } : undefined;
}

export function readQueryCondition(condition: QueryCondition, findings: Findings): ValueMatch | undefined {
  const [kind, ...surplus] = queryOperators.filter((field) => condition[field]);
  if (!kind || surplus.length > 0) {
    return findings.error(QUERY_FAULT, `set exactly one of ${queryOperators.join(", ")}`);
  }
  const test = valueTest(condition.name, kind, condition[kind], condition.ignoreCase, findings);
  const isSound = [checkQueryName(test.name, findings), checkRegex(test, QUERY_FAULT, findings)].every(
    Boolean,
  );
  return isSound ? test : undefined;
}

function valueTest(
  name: string,
  kind: ValueMatch["kind"],
  operand: string | boolean | undefined,
  wantsIgnoreCase: boolean | undefined,
  findings: Findings,
): ValueMatch {
  if (wantsIgnoreCase && kind === "regex") {
    findings.at("ignoreCase").warn("RouteError/IgnoredField", "does not affect a regex; start it with (?i)");
  }
  const ignoreCase = Boolean(wantsIgnoreCase) && kind !== "regex" && kind !== "present";
  const value = typeof operand === "string" ? operand : "";
  return { name, kind, value, invert: false, ignoreCase, missingAsEmpty: false };
}

function checkHeaderName(name: string, findings: Findings): boolean {
  if (isToken(name.replace(/^:/, "")) && name !== SHARD_HEADER) return true;
  findings.at("name").error(HEADER_FAULT, `${quote(name)} is not a header name that a route can test`);
  return false;
}

function checkQueryName(name: string, findings: Findings): boolean {
  if (name !== "" && Buffer.byteLength(name) <= LONGEST_QUERY_NAME) return true;
  findings.at("name").error(QUERY_FAULT, `must be 1 to ${LONGEST_QUERY_NAME} bytes long`);
  return false;
}

function checkRegex(test: ValueMatch, code: Code, findings: Findings): boolean {
  const fault = test.kind === "regex" ? regexFault(test.value) : undefined;
  if (fault) findings.at("regex").error(code, fault);
  return !fault;
}

/** Why two tests cannot be in one match, if they cannot. */
export function conflictBetween(a: ValueMatch, b: ValueMatch): string | undefined {
  if (a.kind !== b.kind || a.name.toLowerCase() !== b.name.toLowerCase()) return undefined;
  if (a.kind === "exact" && !a.invert && !b.invert) return `a second exact test of ${quote(a.name)}`;
  const areOpposite = a.invert !== b.invert && a.value === b.value && a.ignoreCase === b.ignoreCase;
  return areOpposite ? `the opposite of another test of ${quote(a.name)}` : undefined;
}
