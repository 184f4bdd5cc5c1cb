import { RE2JS } from "re2js";
import type { Match, ValueMatch } from "../../../model/index.ts";
import { unlessEmpty } from "../converted.ts";
import { setFields } from "./losses.ts";

const PATH_TYPES = {
  exact: "Exact",
  regex: "RegularExpression",
  prefix: "PathPrefix",
  segments: "PathPrefix",
} as const;

/** `isWidened` if a condition is one that an HTTPRoute lacks, and is left out. */
export function writeMatch({ path, headers, query, ...unread }: Match): { spec: object; isWidened: boolean } {
  const method = headers.find(
    ({ name, kind, value, invert }) =>
      name === ":method" && ["exact", "regex"].includes(kind) && /^[A-Z]+$/.test(value) && !invert,
  );
  const [ofHeaders = [], ofQuery = []] = [headers.filter((test) => test !== method), query].map((tests) =>
    tests.map(writeTest),
  );
  return {
    spec: {
      path: { type: PATH_TYPES[path.kind], value: path.value },
      method: method?.value,
      headers: unlessEmpty(ofHeaders.filter(Boolean)),
      queryParams: unlessEmpty(ofQuery.filter(Boolean)),
    },
    isWidened: [...ofHeaders, ...ofQuery].includes(undefined) || setFields(unread).length > 0,
  };
}

/** An HTTPRoute takes one test for each name. */
function writeTest(test: ValueMatch, index: number, all: readonly ValueMatch[]): object | undefined {
  const { name, kind, value, ignoreCase, ...unread } = test;
  const isRepeated = all.findIndex((other) => other.name === name) < index;
  if (isRepeated || name.startsWith(":") || setFields(unread).length > 0) return undefined;
  if (kind === "exact" && !ignoreCase) return { name, value };
  const text = RE2JS.quote(value);
  const regexes = {
    exact: text,
    regex: value,
    prefix: `${text}.*`,
    suffix: `.*${text}`,
    contains: `.*${text}.*`,
    present: ".*",
  };
  return { type: "RegularExpression", name, value: `${ignoreCase ? "(?i)" : ""}${regexes[kind]}` };
}

export function withHeaderTest(match: Match, name: string, kind: ValueMatch["kind"], value: string): Match {
  const test = { name, kind, value, invert: false, ignoreCase: false, missingAsEmpty: false };
  return { ...match, headers: [...match.headers, test] };
}

/** The `*` of an Ingress's host is one label, and that of an HTTPRoute's is any number. */
export function withOneLabel(match: Match, wildcard: string): Match {
  return withHeaderTest(match, "host", "regex", `(?i)[^.]+${RE2JS.quote(wildcard.slice(1))}(:\\d+)?`);
}
