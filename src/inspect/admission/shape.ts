/* The part of OpenAPI that the API server judges an object by, and short ways to write it. */
import type { Fields } from "../../api/lenient.ts";

/** Gives what is wrong with an object that has the right shape and its defaults. */
export type Rule = (value: Fields) => string | false | undefined;

export interface Shape {
  /** Without one, anything goes. */
  readonly type?: "object" | "array" | "string" | "integer" | "number" | "boolean";
  readonly properties?: Readonly<Record<string, Shape>>;
  readonly additionalProperties?: Shape;
  readonly required?: readonly string[];
  readonly items?: Shape;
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
  readonly keys?: Shape;
  /** The fields that tell a list's items apart, or none where the whole item does. Items without the first are exempt. */
  readonly uniqueBy?: readonly string[];
  readonly rules?: readonly Rule[];
  readonly "x-kubernetes-int-or-string"?: boolean;
  readonly "x-kubernetes-preserve-unknown-fields"?: boolean;
}

export const anything: Shape = {};
export const anyText: Shape = { type: "string" };
export const truth: Shape = { type: "boolean" };
export const numberOrName: Shape = { "x-kubernetes-int-or-string": true };

/** A name that ends in `!` is required. */
export function object(fields: Readonly<Record<string, Shape>>, ...rules: Rule[]): Shape {
  const bare = (name: string): string => name.replace(/!$/, "");
  return {
    type: "object",
    properties: Object.fromEntries(Object.entries(fields).map(([name, shape]) => [bare(name), shape])),
    required: Object.keys(fields)
      .filter((name) => name.endsWith("!"))
      .map(bare),
    rules,
  };
}

/** Fields that exist, and that nothing here looks into. */
export function unchecked(names: string): Record<string, Shape> {
  return Object.fromEntries(names.split(" ").map((name) => [name, anything]));
}

export function list(items: Shape, maxItems?: number, more: Shape = {}): Shape {
  return { type: "array", items, maxItems, ...more };
}
export function map(values: Shape, more: Shape = {}): Shape {
  return { type: "object", additionalProperties: values, ...more };
}
export function text(
  minLength: number | undefined,
  maxLength: number,
  pattern?: string,
  expected?: string,
): Shape {
  return { type: "string", minLength, maxLength, pattern, expected };
}
export function integer(minimum?: number, maximum?: number): Shape {
  return { type: "integer", minimum, maximum };
}
export function choice(words: string): Shape {
  return { type: "string", enum: words.split(" ") };
}
export function or(shape: Shape, fallback: unknown): Shape {
  return { ...shape, default: fallback };
}

export function orEmpty(shape: Shape): Shape {
  return { ...shape, minLength: undefined, pattern: `^$|${shape.pattern}` };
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
