/* Evaluates a CRD's `x-kubernetes-validations`. The CEL library is loaded, and a rule is parsed, on first use. */
import { createRequire } from "node:module";
import { isIP } from "node:net";
import type { Environment, ParseResult } from "@marcbachmann/cel-js";
import { fieldsOf, isFields } from "../../api/lenient.ts";
import type { FieldPath } from "../../model/index.ts";
import { compilePattern, type Violation, violationOf } from "./constraints.ts";
import { dnsName } from "./names.ts";
import type { CelRule, Schema } from "./schema.ts";

const programs = new Map<string, ParseResult>();
let environment: Environment | undefined;

/** Standard CEL, with those of Kubernetes' own functions that the shipped schemas call. */
function createEnvironment(): Environment {
  const cel: typeof import("@marcbachmann/cel-js") = createRequire(import.meta.url)("@marcbachmann/cel-js");
  return (
    new cel.Environment({ enableOptionalTypes: true })
      .registerVariable("self", "dyn")
      .registerFunction("string.matchesRE2(string): bool", (text, pattern) =>
        compilePattern(pattern).test(text),
      )
      .registerFunction("isIP(string): bool", (text) => isIP(text) > 0)
      // `format.dns1123Subdomain().validate(text)` is an optional that holds the error, if there is one.
      .registerConstant("format", "map", {})
      .registerFunction("map.dns1123Subdomain(): map", () => dnsName)
      .registerFunction("map.validate(string): optional<string>", (schema, text) =>
        cel.Optional.of(violationOf(text, schema)?.message),
      )
  );
}

/**
 * Works around two gaps in the library. Its `matches` takes JavaScript's regular expressions, which backtrack,
 * where CEL's takes RE2. And its `has` rejects an index, as in `has(self[0].path)`.
 */
function adapt(rule: string): string {
  return rule
    .replaceAll(".matches(", ".matchesRE2(")
    .replace(/\bhas\(([\w.]+\[\d+\])\.(\w+)\)/g, "('$2' in $1)");
}

export function compileRule(rule: string): ParseResult {
  environment ??= createEnvironment();
  const program = programs.get(rule) ?? environment.parse(adapt(rule));
  programs.set(rule, program);
  return program;
}

/** As in the API server, reading an absent field breaks the rule. Any other error is a fault of ours, and is thrown. */
export function satisfies(self: unknown, rule: string): boolean {
  try {
    return compileRule(rule)({ self }) === true;
  } catch (cause) {
    if (fieldsOf(cause).code === "no_such_key") return false;
    throw cause;
  }
}

/** The value as Kubernetes gives it to CEL. */
export function celValue(value: unknown, schema: Schema = {}): unknown {
  if (Array.isArray(value)) return value.map((item) => celValue(item, schema.items));
  if (!isFields(value)) return schema.type === "integer" ? BigInt(value as number) : value;
  const { properties, additionalProperties } = schema;
  const fields = new Map<string, unknown>();
  for (const [name, member] of Object.entries(value))
    fields.set(name, celValue(member, properties?.[name] ?? additionalProperties));
  // `namespace` is a reserved word in CEL. Rules write it both plainly and escaped.
  const namespace = properties && fields.get("namespace");
  return namespace === undefined ? fields : fields.set("__namespace__", namespace);
}

/** A transition rule compares an object with its stored version, which a file does not have. */
export function rulesOf(schema: Schema): CelRule[] {
  return schema["x-kubernetes-validations"]?.filter(({ rule }) => !rule.includes("oldSelf")) ?? [];
}

/** `value` must already satisfy the rest of its schema, whose `maxItems` and `maxLength` bound what a rule costs. */
export function brokenRules(value: unknown, schema: Schema): (Violation & { within: FieldPath })[] {
  const rules = rulesOf(schema);
  if (rules.length === 0) return [];
  const self = celValue(value, schema);
  return rules
    .filter(({ rule }) => !satisfies(self, rule))
    .map(({ rule, message }) => ({
      message,
      within: rule.startsWith("self.all(") ? [firstBadEntry(self, rule)] : [],
    }));
}

/**
 * The API server names only the list or the map. This returns the index or key at fault: the last
 * of the shortest run of entries, from the start, that breaks the rule.
 */
function firstBadEntry(self: unknown, rule: string): string | number {
  const entries = [...(self as unknown[] | Map<string, unknown>).entries()];
  let [good, bad] = [0, entries.length];
  while (bad - good > 1) {
    const length = (good + bad) >> 1;
    const start = Array.isArray(self)
      ? self.slice(0, length)
      : new Map<unknown, unknown>(entries.slice(0, length));
    if (satisfies(start, rule)) good = length;
    else bad = length;
  }
  return entries[good]?.[0] ?? 0;
}
