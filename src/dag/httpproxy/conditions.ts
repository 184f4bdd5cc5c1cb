import { RE2JS } from "re2js";
import type { MatchCondition } from "../../api/index.ts";
import {
  type Code,
  type FieldPath,
  isError,
  type Match,
  type PathMatch,
  quote,
  sortTests,
  type ValueMatch,
} from "../../model/index.ts";
import { Findings } from "../findings.ts";
import { hasRegexSyntax } from "../hosts/paths.ts";
import {
  conflictBetween,
  HEADER_FAULT,
  QUERY_FAULT,
  readHeaderCondition,
  readQueryCondition,
} from "../policy/value-conditions.ts";
import { regexFault } from "../text.ts";

interface Written<T> {
  readonly at: FieldPath;
  readonly condition: T;
}

/** The valid part of a node's own conditions. */
export interface Conditions {
  /** More than one path is an error, and the route is then held on each of them. */
  readonly paths: readonly Written<PathMatch>[];
  readonly headers: readonly Written<ValueMatch>[];
  readonly query: readonly Written<ValueMatch>[];
  /** Every condition is valid. */
  readonly isValid: boolean;
  /** The spec has a path, but no valid one. */
  readonly hasInvalidPath: boolean;
}

export const noConditions: Conditions = {
  paths: [],
  headers: [],
  query: [],
  isValid: true,
  hasInvalidPath: false,
};

type Owner = "route" | "include";

const pathFaults: Record<Owner, Code> = {
  route: "RouteError/PathMatchConditionsNotValid",
  include: "IncludeError/PathMatchConditionsNotValid",
};

const pathFields = ["prefix", "exact", "regex"] as const;
const MAX_CONDITIONS = 100;

export function readConditions(written: readonly MatchCondition[], owner: Owner, node: Findings): Conditions {
  const findings = new Findings([...node.path, "conditions"]);
  if (written.length > MAX_CONDITIONS) {
    findings.error(HEADER_FAULT, `has ${written.length} entries, and the limit is ${MAX_CONDITIONS}`);
  }
  const list = written.slice(0, MAX_CONDITIONS);
  const paths = readPaths(list, owner, findings);
  const headers = readTests(list, "header", readHeaderCondition, HEADER_FAULT, findings);
  const query = readTests(list, "queryParameter", readQueryCondition, QUERY_FAULT, findings);
  node.problems.push(...findings.problems);
  const hasPath = list.some((condition) => pathFields.some((field) => condition[field]));
  return {
    paths,
    headers,
    query,
    isValid: !findings.hasError,
    hasInvalidPath: hasPath && paths.length === 0,
  };
}

function readPaths(list: readonly MatchCondition[], owner: Owner, findings: Findings): Written<PathMatch>[] {
  const code = pathFaults[owner];
  const written = list.flatMap((condition, index) =>
    pathFields.flatMap((kind) => (condition[kind] ? [{ index, kind, value: condition[kind] }] : [])),
  );
  return written.flatMap(({ index, kind, value }, position) => {
    const field = findings.at(index, kind);
    if (position > 0) field.error(code, "is a second path; keep one of prefix, exact and regex");
    if (owner === "include" && kind !== "prefix") field.error(code, "an include's path must be a prefix");
    const fault = pathFault({ kind, value });
    if (fault) return field.error(code, fault) ?? [];

    // Objects written for Contour depend on this, whether or not their authors know.
    const actsAsPrefix = kind === "exact" && written.length === 1 && index < list.length - 1;
    if (actsAsPrefix) {
      field.warn("RouteError/ExactMatchesAsPrefix", "matches as a prefix; put it last to match exactly");
    }
    return [{ at: field.path, condition: { kind: actsAsPrefix ? "prefix" : kind, value } }];
  });
}

function pathFault({ kind, value }: PathMatch): string | undefined {
  if (!value.startsWith("/")) return `${quote(value)} must start with /`;
  return kind === "regex" ? regexFault(value) : undefined;
}

function readTests<Field extends "header" | "queryParameter">(
  list: readonly MatchCondition[],
  field: Field,
  readOne: (condition: NonNullable<MatchCondition[Field]>, findings: Findings) => ValueMatch | undefined,
  code: Code,
  findings: Findings,
): Written<ValueMatch>[] {
  const tests: Written<ValueMatch>[] = [];
  for (const [index, entry] of list.entries()) {
    const here = findings.at(index, field);
    const written = entry[field];
    const test = written && readOne(written, here);
    if (!test) continue;
    const conflict = tests.map((earlier) => conflictBetween(earlier.condition, test)).find(Boolean);
    if (conflict) here.error(code, `is ${conflict}; remove one of them`);
    else tests.push({ at: here.path, condition: test });
  }
  return tests;
}

/** A node's conditions together with all that it inherits. */
export interface Joined {
  readonly matches: readonly [Match, ...Match[]];
  readonly isValid: boolean;
}

/** Inherited conditions always apply, so an own condition that conflicts with them is left out. */
export function joinConditions(inherited: Match, own: Conditions, node: Findings): Joined {
  const findings = new Findings([]);
  const headers = joinTests(inherited.headers, own.headers, HEADER_FAULT, findings);
  const query = joinTests(inherited.query, own.query, QUERY_FAULT, findings);
  const [first = inherited.path, ...others] = own.paths.flatMap(
    (path) => joinPath(inherited, path, findings) ?? [],
  );
  const matchOn = (path: PathMatch): Match => ({ ...inherited, path, headers, query });
  node.problems.push(...findings.problems);
  return {
    matches: [matchOn(first), ...others.map(matchOn)],
    isValid: own.isValid && !findings.problems.some(isError),
  };
}

/** A delegated prefix is plain text, even in front of a regex. */
function asRegexPrefix({ path, requiredPrefix = "" }: Match): string {
  if (!hasRegexSyntax(requiredPrefix)) return path.value;
  return RE2JS.quote(requiredPrefix) + path.value.slice(requiredPrefix.length);
}

function joinPath(inherited: Match, own: Written<PathMatch>, findings: Findings): PathMatch | undefined {
  const { kind, value: written } = own.condition;
  const prefix = kind === "regex" ? asRegexPrefix(inherited) : inherited.path.value;
  const value = `${prefix}${written}`.replace(/\/{2,}/g, "/");
  const fault = kind === "regex" && value !== written ? regexFault(value) : undefined;
  if (!fault) return { kind, value };
  return findings
    .at(...own.at)
    .error(pathFaults.route, `after the inherited prefix ${quote(prefix)}, ${fault}`);
}

function joinTests(
  inherited: readonly ValueMatch[],
  own: readonly Written<ValueMatch>[],
  code: Code,
  findings: Findings,
): readonly ValueMatch[] {
  if (own.length === 0) return inherited;
  const fitting = own.flatMap(({ at, condition }) => {
    const conflict = inherited.map((test) => conflictBetween(test, condition)).find(Boolean);
    if (!conflict) return [condition];
    return findings.at(...at).error(code, `is ${conflict}, which is inherited; remove it here`) ?? [];
  });
  return sortTests([...inherited, ...fitting]);
}
