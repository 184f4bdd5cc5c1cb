/* What the API server does to a value: it prunes unknown fields, fills in defaults, and validates. */
import { type Fields, fieldsOf, isFields } from "../../api/lenient.ts";
import { didYouMean } from "../../config/nearest.ts";
import type { FieldPath } from "../../model/index.ts";
import { brokenRules } from "./cel.ts";
import { type Violation, violationOf } from "./constraints.ts";
import type { Schema } from "./schema.ts";

export interface FieldError extends Violation {
  readonly at: FieldPath;
  /** The field is unknown, and is only dropped. Any other error makes the API server refuse the whole object. */
  readonly isPruned?: boolean;
}

/** Returns the value as it would be stored, and adds to `errors`. `parent` is the schema of the enclosing object. */
export function validate(
  value: unknown,
  schema: Schema,
  at: FieldPath,
  errors: FieldError[],
  parent: Schema = {},
): unknown {
  const earlier = errors.length;
  const { items, maxItems = Infinity, type, rules = [] } = schema;
  let stored = value;
  if (items && Array.isArray(value)) {
    // Items past the limit are not validated, so that a huge list is refused quickly.
    const list = value
      .slice(0, maxItems)
      .map((item, index) => validate(item, items, [...at, index], errors, parent));
    reportDuplicates(list, schema, at, errors);
    stored = list.concat(value.slice(maxItems));
  } else if (type === "object" && isFields(value) && !schema["x-kubernetes-preserve-unknown-fields"])
    stored = validateFields(value, schema, at, errors, parent);
  const violation = violationOf(stored, schema);
  if (violation) errors.splice(earlier, 0, { at, ...violation });

  // Rules rely on the types and sizes of everything below them.
  if (errors.slice(earlier).some(({ isPruned }) => !isPruned)) return stored;
  for (const message of rules.map((rule) => rule(fieldsOf(stored))))
    if (message) errors.push({ at, message });
  for (const { within, message } of brokenRules(stored, schema))
    errors.push({ at: [...at, ...within], message });
  return stored;
}

function validateFields(
  value: Fields,
  schema: Schema,
  at: FieldPath,
  errors: FieldError[],
  parent: Schema,
): Fields {
  const { properties = {}, required = [] } = schema;
  const stored = new Map<string, unknown>();
  for (const [name, member] of Object.entries(value)) {
    const known = Object.hasOwn(properties, name) ? properties[name] : schema.additionalProperties;
    const badKey = schema.keys && violationOf(name, schema.keys);
    if (badKey) errors.push({ ...badKey, at: [...at, name], message: `has a name that ${badKey.message}` });
    if (!known)
      errors.push({
        at: [...at, name],
        message: "is not a known field",
        suggestion: hintForUnknown(name, schema, parent),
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
  return Object.fromEntries(stored);
}

/** An unknown field is misspelt, or indented too much or too little. */
function hintForUnknown(name: string, { properties = {} }: Schema, parent: Schema): string | undefined {
  const has = (schema: Schema): boolean => Object.hasOwn((schema.items ?? schema).properties ?? {}, name);
  const owner = Object.entries(properties).find(([, member]) => has(member))?.[0];
  const misplaced = has(parent) ? "it belongs one level up" : owner && `it belongs under ${owner}`;
  return didYouMean(name, Object.keys(properties)) ?? misplaced;
}

/** In a list of type `map`, an item that lacks the first key is skipped. */
function reportDuplicates(
  items: readonly unknown[],
  schema: Schema,
  at: FieldPath,
  errors: FieldError[],
): void {
  const keys = schema["x-kubernetes-list-map-keys"];
  if (!keys && schema["x-kubernetes-list-type"] !== "set") return;
  const seen = new Set<string>();
  for (const [index, item] of items.entries()) {
    const identity = keys?.map((key) => fieldsOf(item)[key]) ?? [item];
    if (identity[0] === undefined) continue;
    const text = JSON.stringify(identity);
    if (seen.has(text))
      errors.push({
        at: [...at, index],
        message: `repeats ${keys ? `the ${keys[0]} of ` : ""}an earlier item`,
      });
    seen.add(text);
  }
}
