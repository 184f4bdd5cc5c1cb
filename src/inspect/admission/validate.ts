/* What the API server does to a value: it prunes, fills in defaults, and objects. */
import { type Fields, fieldsOf, isFields } from "../../api/lenient.ts";
import { didYouMean } from "../../config/nearest.ts";
import type { FieldPath } from "../../model/index.ts";
import { type Violation, violationOf } from "./constraints.ts";
import type { Schema } from "./schema.ts";

export interface FieldError extends Violation {
  readonly at: FieldPath;
  /** Otherwise the whole object is refused. */
  readonly isPruned?: boolean;
}

/** Gives the value as it would be stored, and adds to `errors`. `above` is the schema of the nearest object that holds it. */
export function validate(
  value: unknown,
  schema: Schema,
  at: FieldPath,
  errors: FieldError[],
  above: Schema = {},
): unknown {
  const violation = violationOf(value, schema);
  if (violation) errors.push({ at, ...violation });
  const { items } = schema;
  if (items && Array.isArray(value)) {
    const stored = value.map((item, index) => validate(item, items, [...at, index], errors, above));
    if (schema.uniqueBy) noteRepeats(stored, schema.uniqueBy, at, errors);
    return stored;
  }
  const isOpen = schema.type !== "object" || schema["x-kubernetes-preserve-unknown-fields"];
  return isFields(value) && !isOpen ? validateObject(value, schema, at, errors, above) : value;
}

function validateObject(
  value: Fields,
  schema: Schema,
  at: FieldPath,
  errors: FieldError[],
  above: Schema,
): Fields {
  const { properties = {}, required = [], rules = [] } = schema;
  const earlier = errors.length;
  const stored = new Map<string, unknown>();
  for (const [name, member] of Object.entries(value)) {
    const known = Object.hasOwn(properties, name) ? properties[name] : schema.additionalProperties;
    const badKey = schema.keys && violationOf(name, schema.keys);
    if (badKey) errors.push({ ...badKey, at: [...at, name], message: `has a name that ${badKey.message}` });
    if (!known)
      errors.push({
        at: [...at, name],
        message: "is not a known field",
        suggestion: placeFor(name, schema, above),
        isPruned: true,
      });
    else if (member !== null) stored.set(name, validate(member, known, [...at, name], errors, schema));
  }
  for (const [name, member] of Object.entries(properties)) {
    if (!stored.has(name) && member.default !== undefined)
      stored.set(name, validate(member.default, member, at, []));
  }
  for (const name of required.filter((one) => !stored.has(one)))
    errors.push({ at: [...at, name], message: "is required" });

  const result = Object.fromEntries(stored);
  if (errors.slice(earlier).every(({ isPruned }) => isPruned)) {
    for (const message of rules.map((rule) => rule(result))) if (message) errors.push({ at, message });
  }
  return result;
}

/** An unknown field is misspelt, or indented too much or too little. */
function placeFor(name: string, { properties = {} }: Schema, above: Schema): string | undefined {
  const has = (schema: Schema): boolean => Object.hasOwn((schema.items ?? schema).properties ?? {}, name);
  const owner = Object.entries(properties).find(([, member]) => has(member))?.[0];
  const misplaced = has(above) ? "it belongs one level up" : owner && `it belongs under ${owner}`;
  return didYouMean(name, Object.keys(properties)) ?? misplaced;
}

function noteRepeats(
  items: readonly unknown[],
  fields: readonly string[],
  at: FieldPath,
  errors: FieldError[],
): void {
  const seen = new Set<string>();
  for (const [index, item] of items.entries()) {
    const identity = fields.length > 0 ? fields.map((field) => fieldsOf(item)[field]) : [item];
    if (identity[0] === undefined) continue;
    const key = JSON.stringify(identity);
    if (seen.has(key))
      errors.push({
        at: [...at, index],
        message: `repeats ${fields[0] ? `the ${fields[0]} of ` : ""}an earlier item`,
      });
    seen.add(key);
  }
}
