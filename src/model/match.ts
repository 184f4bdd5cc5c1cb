import { compareText } from "./object.ts";

export interface PathMatch {
  /** `segments` is Envoy's path-separated prefix. Its value has no trailing slash. */
  readonly kind: "exact" | "regex" | "prefix" | "segments";
  readonly value: string;
  /** An exact match that no object wrote. It ranks just after a prefix of its value, so it outranks no written route for that path. */
  readonly ranksAsPrefix?: true;
  /** For a regex of ingress-nginx's, the text that was written. It ranks among the prefixes, by that text's length. */
  readonly written?: string;
}

/** A test of one header or query parameter. */
export interface ValueMatch {
  readonly name: string;
  readonly kind: "exact" | "regex" | "prefix" | "suffix" | "contains" | "present";
  readonly value: string;
  readonly invert: boolean;
  readonly ignoreCase: boolean;
  readonly missingAsEmpty: boolean;
}

/** The requests that a node matches. `headers` and `query` are in the order of `sortTests`. */
export interface Match {
  readonly path: PathMatch;
  readonly headers: readonly ValueMatch[];
  readonly query: readonly ValueMatch[];
  /** What was delegated: a literal prefix that every path must have, whatever a child's regex or rewrite adds. */
  readonly requiredPrefix?: string;
  /** Literal prefixes that the path must not have. */
  readonly excludedPrefixes?: readonly string[];
  /** Tests that the request must fail. Like `excludedPrefixes`, they do not change its rank. */
  readonly excludedHeaders?: readonly ValueMatch[];
}

export const everyRequest: Match = { path: { kind: "prefix", value: "/" }, headers: [], query: [] };

const pathOrder: Readonly<Record<PathMatch["kind"], number>> = { exact: 0, regex: 1, prefix: 2, segments: 2 };
const testOrder: readonly ValueMatch["kind"][] = [
  "exact",
  "regex",
  "prefix",
  "suffix",
  "contains",
  "present",
];

/** Negative when `a` is tried first. Zero only for matches with the same conditions. */
export function compareMatches(a: Match, b: Match): number {
  return (
    comparePaths(a.path, b.path) ||
    compareText(b.path.written ?? b.path.value, a.path.written ?? a.path.value) ||
    compareText(b.path.kind, a.path.kind) ||
    compareTestCounts(a, b) ||
    compareTestLists(a.headers, b.headers) ||
    compareTestLists(a.query, b.query)
  );
}

/** Like `compareMatches`, but zero for any two that are equally specific. */
export function compareSpecificity(a: Match, b: Match): number {
  return comparePaths(a.path, b.path) || compareTestCounts(a, b);
}

function comparePaths(a: PathMatch, b: PathMatch): number {
  return orderOf(a) - orderOf(b) || lengthOf(b) - lengthOf(a);
}

/** nginx counts a prefix with the slash that ends it. */
function lengthOf({ value, written }: PathMatch): number {
  return written === undefined ? value.length : written.length - 1;
}

function orderOf({ kind, ranksAsPrefix, written }: PathMatch): number {
  return pathOrder[ranksAsPrefix || written ? "prefix" : kind];
}

function compareTestCounts(a: Match, b: Match): number {
  return (
    Number(testsMethod(b)) - Number(testsMethod(a)) ||
    b.headers.length - a.headers.length ||
    b.query.length - a.query.length
  );
}

/** Sorts and removes repeats, so that the order in which conditions were written does not matter. */
export function sortTests(tests: readonly ValueMatch[]): ValueMatch[] {
  const sorted = tests.toSorted(compareTests);
  return sorted.filter((test, index) => {
    const previous = sorted[index - 1];
    return !previous || compareTests(previous, test) !== 0;
  });
}

function testsMethod(match: Match): boolean {
  return match.headers.some((header) => header.name === ":method");
}

function compareTestLists(a: readonly ValueMatch[], b: readonly ValueMatch[]): number {
  for (const [index, test] of a.entries()) {
    const order = compareTests(test, b[index] ?? test);
    if (order !== 0) return order;
  }
  return 0;
}

function compareTests(a: ValueMatch, b: ValueMatch): number {
  return (
    compareText(a.name, b.name) ||
    testOrder.indexOf(a.kind) - testOrder.indexOf(b.kind) ||
    compareText(a.value, b.value) ||
    Number(a.invert) - Number(b.invert) ||
    Number(a.ignoreCase) - Number(b.ignoreCase) ||
    Number(a.missingAsEmpty) - Number(b.missingAsEmpty)
  );
}

/** For people: `prefix /blog, header x-beta exact "1"`. */
export function describeMatch(match: Match): string {
  return [
    `${match.path.kind} ${match.path.value}`,
    ...match.headers.map((test) => describeTest("header", test)),
    ...match.query.map((test) => describeTest("query", test)),
  ].join(", ");
}

export function describeTest(subject: string, test: ValueMatch): string {
  const operator = `${test.invert ? "not" : ""}${test.kind}`;
  const value = test.kind === "present" ? "" : ` ${JSON.stringify(test.value)}`;
  return `${subject} ${test.name} ${operator}${value}`;
}

export function matchingRegex(name: string, value: string): ValueMatch {
  return { name, kind: "regex", value, invert: false, ignoreCase: false, missingAsEmpty: false };
}
