/* Checks one value, but not its fields or items. No message quotes the value, since it may be from a Secret. */
import { isIP } from "node:net";
import { RE2JS } from "re2js";
import { fieldsOf, isFields } from "../../api/lenient.ts";
import { didYouMean } from "../../config/nearest.ts";
import { describePattern } from "./names.ts";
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
    wrongEnum(value, schema) ??
    wrongText(value, schema) ??
    wrongSize(value, schema) ??
    wrongAlternative(value, schema);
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

function wrongEnum(value: unknown, { enum: choices }: Schema): Violation | undefined {
  if (!choices || choices.includes(value)) return undefined;
  return {
    message: `must be one of ${choices.join(", ")}`,
    suggestion: didYouMean(String(value), choices.map(String)),
  };
}

const compiled = new Map<string, RE2JS>();

export function compilePattern(pattern: string): RE2JS {
  const regex = compiled.get(pattern) ?? RE2JS.compile(pattern);
  compiled.set(pattern, regex);
  return regex;
}

function wrongText(value: unknown, { pattern, expected, format }: Schema): Violation | undefined {
  if (typeof value !== "string") return undefined;
  if (format === "byte" && !isBase64(value.replace(/[\r\n]/g, "")))
    return { message: "must be base64", suggestion: "put plain text under stringData" };
  if (format?.startsWith("ipv") && format !== `ipv${ipVersion(value)}`)
    return { message: `must be an ${format.replace("ip", "IP")} address` };
  if (!pattern || compilePattern(pattern).test(value)) return undefined;
  return {
    message: `must be ${expected ?? describePattern(pattern)}`,
    suggestion: compilePattern(pattern).test(value.toLowerCase()) ? "write it in lower case" : undefined,
  };
}

/** Unlike Node, the API server accepts leading zeros in IPv4, and no zone in IPv6. */
function ipVersion(text: string): number {
  return text.includes("%") ? 0 : isIP(text.includes(":") ? text : text.replace(/\b0+(?=\d)/g, ""));
}

function isBase64(text: string): boolean {
  return text.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(text);
}

function wrongSize(value: unknown, schema: Schema): Violation | undefined {
  if (typeof value === "number") {
    const largest = schema.type === "integer" ? 2 ** 63 : Infinity;
    // A JavaScript number cannot hold 2^63 - 1, which is rounded up to 2^63.
    return outside(value, schema.minimum ?? -largest, schema.maximum ?? largest - 1, "be", "");
  }
  if (typeof value === "string")
    return outside([...value].length, schema.minLength, schema.maxLength, "have", " characters");
  if (Array.isArray(value)) return outside(value.length, schema.minItems, schema.maxItems, "have", " items");
  return isFields(value)
    ? outside(Object.keys(value).length, 0, schema.maxProperties, "have", " entries")
    : undefined;
}

function wrongAlternative(value: unknown, { anyOf, oneOf, not }: Schema): Violation | undefined {
  if (not && !mismatch(value, not)) return { message: "has a value that is not allowed here" };
  const messages = (oneOf ?? anyOf)?.map((alternative) => mismatch(value, alternative));
  if (!messages) return undefined;
  const matches = messages.filter((message) => !message).length;
  if (matches === 0) return { message: oneOf ? String(messages[0]) : messages.join(", or ") };
  return oneOf && matches > 1 ? { message: "must match only one of its alternatives" } : undefined;
}

/** Why a value does not match one alternative. An alternative constrains only the fields that it names. */
function mismatch(value: unknown, alternative: Schema): string | undefined {
  for (const [name, schema] of Object.entries(alternative.properties ?? {})) {
    const member = fieldsOf(value)[name];
    const message = member !== undefined && mismatch(member, schema);
    if (message) return `has a ${name} that ${message}`;
  }
  return violationOf(value, alternative)?.message;
}

function outside(size: number, min = 0, max = Infinity, verb: string, unit: string): Violation | undefined {
  if (size < min)
    return { message: unit && min === 1 ? "must not be empty" : `must ${verb} at least ${min}${unit}` };
  return size > max ? { message: `must ${verb} at most ${max}${unit}` } : undefined;
}
