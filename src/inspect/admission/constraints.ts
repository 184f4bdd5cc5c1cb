/* What is wrong with one value, apart from what it holds. A text is never quoted, since it may be a Secret's. */
import { RE2JS } from "re2js";
import { isFields } from "../../api/lenient.ts";
import { didYouMean } from "../../config/nearest.ts";
import type { Schema } from "./schema.ts";

export interface Violation {
  readonly message: string;
  readonly suggestion?: string | undefined;
}

const TYPES: Readonly<
  Record<NonNullable<Schema["type"]>, readonly [name: string, (value: unknown) => boolean]>
> = {
  object: ["an object", isFields],
  array: ["a list", Array.isArray],
  string: ["text", (value) => typeof value === "string"],
  integer: ["a whole number", Number.isInteger],
  number: ["a number", (value) => typeof value === "number"],
  boolean: ["true or false", (value) => typeof value === "boolean"],
};

export function violationOf(value: unknown, schema: Schema): Violation | undefined {
  const violation =
    wrongType(value, schema) ??
    wrongChoice(value, schema) ??
    wrongText(value, schema) ??
    wrongSize(value, schema);
  const isTemplate = typeof value === "string" && /\{\{|\$\{|\$\(/.test(value);
  return violation && isTemplate
    ? { ...violation, suggestion: "it looks like a template that has not been rendered" }
    : violation;
}

function wrongType(value: unknown, schema: Schema): Violation | undefined {
  if (schema["x-kubernetes-int-or-string"] && typeof value !== "string" && !Number.isInteger(value))
    return { message: "must be a whole number or text" };
  if (!schema.type) return undefined;
  const [name, fits] = TYPES[schema.type];
  return fits(value) ? undefined : { message: `must be ${name}`, suggestion: typeHint(value, schema.type) };
}

function typeHint(value: unknown, wanted: string): string | undefined {
  if (wanted === "string" && typeof value === "boolean")
    return "put it in quotes: a bare yes, no, on, off, y or n is true or false";
  if (wanted === "string" && typeof value === "number") return "put it in quotes";
  if (wanted === "array" && value !== null) return 'start each item with "- "';
  return typeof value === "string" && /^(-?\d+|true|false)$/.test(value) ? "remove its quotes" : undefined;
}

function wrongChoice(value: unknown, { enum: choices }: Schema): Violation | undefined {
  if (!choices || choices.includes(value)) return undefined;
  return {
    message: `must be one of ${choices.join(", ")}`,
    suggestion: didYouMean(String(value), choices.map(String)),
  };
}

const compiled = new Map<string, RE2JS>();

function fitsPattern(text: string, pattern: string): boolean {
  const regex = compiled.get(pattern) ?? RE2JS.compile(pattern);
  compiled.set(pattern, regex);
  return regex.test(text);
}

function wrongText(
  value: unknown,
  { pattern, expected = `text that matches ${pattern}`, format }: Schema,
): Violation | undefined {
  if (typeof value !== "string") return undefined;
  if (format === "byte" && !isBase64(value.replace(/[\r\n]/g, "")))
    return { message: "must be base64", suggestion: "put plain text under stringData" };
  if (!pattern || fitsPattern(value, pattern)) return undefined;
  return {
    message: `must be ${expected}`,
    suggestion: fitsPattern(value.toLowerCase(), pattern) ? "write it in lower case" : undefined,
  };
}

function isBase64(text: string): boolean {
  return text.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(text);
}

function wrongSize(value: unknown, schema: Schema): Violation | undefined {
  if (typeof value === "number") {
    const largest = schema.type === "integer" ? 2 ** 63 : Infinity;
    // 2^63 - 1 has no number of its own here, and is rounded up.
    return outside(value, schema.minimum ?? -largest, schema.maximum ?? largest - 1, "be", "");
  }
  if (typeof value === "string")
    return outside([...value].length, schema.minLength, schema.maxLength, "have", " characters");
  if (Array.isArray(value)) return outside(value.length, schema.minItems, schema.maxItems, "have", " items");
  return isFields(value)
    ? outside(Object.keys(value).length, 0, schema.maxProperties, "have", " entries")
    : undefined;
}

function outside(
  size: number,
  least = 0,
  most = Infinity,
  verb: string,
  unit: string,
): Violation | undefined {
  if (size < least)
    return { message: unit && least === 1 ? "must not be empty" : `must ${verb} at least ${least}${unit}` };
  return size > most ? { message: `must ${verb} at most ${most}${unit}` } : undefined;
}
