/* The part of OpenAPI that the API server judges an object by, and short ways to write it. */
import type { Fields } from "../../api/lenient.ts";

/** Gives what is wrong with an object that has the right schema and its defaults. */
export type Rule = (value: Fields) => string | false | undefined;

export interface Schema {
  /** Without one, anything goes. */
  readonly type?: "object" | "array" | "string" | "integer" | "number" | "boolean";
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly additionalProperties?: Schema;
  readonly required?: readonly string[];
  readonly items?: Schema;
  readonly enum?: readonly unknown[];
  readonly default?: unknown;
  readonly format?: string;
  readonly pattern?: string;
  /** What the pattern asks for, in words. */
  readonly expected?: string;
  readonly minimum?: number;
  readonly maximum?: number;
  readonly minLength?: number;
  readonly maxLength?: number;
  readonly minItems?: number;
  readonly maxItems?: number;
  readonly maxProperties?: number;
  /** For the keys of a map. */
  readonly keys?: Schema;
  /** The fields that tell a list's items apart, or none where the whole item does. Items without the first are exempt. */
  readonly uniqueBy?: readonly string[];
  readonly rules?: readonly Rule[];
  readonly "x-kubernetes-int-or-string"?: boolean;
  readonly "x-kubernetes-preserve-unknown-fields"?: boolean;
}

export const anything: Schema = {};
export const anyText: Schema = { type: "string" };
export const boolean: Schema = { type: "boolean" };
export const intOrString: Schema = { "x-kubernetes-int-or-string": true };

/** A name that ends in `!` is required. */
export function object(fields: Readonly<Record<string, Schema>>, ...rules: Rule[]): Schema {
  const bare = (name: string): string => name.replace(/!$/, "");
  return {
    type: "object",
    properties: Object.fromEntries(Object.entries(fields).map(([name, schema]) => [bare(name), schema])),
    required: Object.keys(fields)
      .filter((name) => name.endsWith("!"))
      .map(bare),
    rules,
  };
}

/** Fields that exist, and that nothing here looks into. */
export function unchecked(names: string): Record<string, Schema> {
  return Object.fromEntries(names.split(" ").map((name) => [name, anything]));
}

export function list(items: Schema, maxItems?: number, more: Schema = {}): Schema {
  return { type: "array", items, maxItems, ...more };
}
export function map(values: Schema, more: Schema = {}): Schema {
  return { type: "object", additionalProperties: values, ...more };
}
export function text(
  minLength: number | undefined,
  maxLength: number,
  pattern?: string,
  expected?: string,
): Schema {
  return { type: "string", minLength, maxLength, pattern, expected };
}
export function integer(minimum?: number, maximum?: number): Schema {
  return { type: "integer", minimum, maximum };
}
export function enumOf(words: string): Schema {
  return { type: "string", enum: words.split(" ") };
}
export function withDefault(schema: Schema, fallback: unknown): Schema {
  return { ...schema, default: fallback };
}

export function orEmpty(schema: Schema): Schema {
  return { ...schema, minLength: undefined, pattern: `^$|${schema.pattern}` };
}

export function exactlyOne(...names: string[]): Rule {
  return (value) =>
    names.filter((name) => value[name] !== undefined).length !== 1 &&
    `needs exactly one of ${names.join(" and ")}`;
}

/** Each value of the field `by` goes with the field that it names in `settings`, and with no other of them. */
export function union(by: string, settings: Readonly<Record<string, string>>): Rule {
  return (value) => {
    for (const [chosen, field] of Object.entries(settings)) {
      const isSet = value[field] !== undefined;
      if (isSet !== (value[by] === chosen))
        return isSet
          ? `has ${field}, which needs ${by}: ${chosen}`
          : `has ${by}: ${chosen}, which needs ${field}`;
    }
    return undefined;
  };
}
