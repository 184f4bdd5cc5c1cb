/* The part of OpenAPI that the API server validates with, and builders for the built-in kinds, which have no CRD. */
import type { Fields } from "../../api/lenient.ts";

/** A built-in kind's rule. Returns what is wrong with an object whose fields are valid and have their defaults. */
export type Rule = (value: Fields) => string | false | undefined;

export interface CelRule {
  readonly rule: string;
  readonly message: string;
}

export interface Schema {
  /** A schema without a type accepts any value. */
  readonly type?: "object" | "array" | "string" | "integer" | "number" | "boolean";
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly additionalProperties?: Schema;
  readonly required?: readonly string[];
  readonly items?: Schema;
  readonly enum?: readonly unknown[];
  readonly default?: unknown;
  readonly format?: string;
  readonly pattern?: string;
  readonly minimum?: number;
  readonly maximum?: number;
  readonly minLength?: number;
  readonly maxLength?: number;
  readonly minItems?: number;
  readonly maxItems?: number;
  readonly maxProperties?: number;
  readonly anyOf?: readonly Schema[];
  readonly oneOf?: readonly Schema[];
  readonly not?: Schema;
  readonly "x-kubernetes-validations"?: readonly CelRule[];
  readonly "x-kubernetes-list-type"?: string;
  readonly "x-kubernetes-list-map-keys"?: readonly string[];
  readonly "x-kubernetes-int-or-string"?: boolean;
  readonly "x-kubernetes-preserve-unknown-fields"?: boolean;
  // The rest is not OpenAPI, and only the built-in kinds have it.
  /** What `pattern` asks for, in words. */
  readonly expected?: string;
  /** The schema of a map's keys. */
  readonly keys?: Schema;
  readonly rules?: readonly Rule[];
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

/** Known fields whose values are not validated. */
export function unchecked(names: string): Record<string, Schema> {
  return Object.fromEntries(names.split(" ").map((name) => [name, anything]));
}

export function list(items: Schema, more: Schema = {}): Schema {
  return { type: "array", items, ...more };
}
export function map(values: Schema, more: Schema = {}): Schema {
  return { type: "object", additionalProperties: values, ...more };
}
export function text(minLength: number, maxLength: number, pattern?: string, expected?: string): Schema {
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
