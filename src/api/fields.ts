/*
 * The pieces that the schemas are made of.
 *
 * Patterns and bounds are given through `.meta()`, so they reach the CRD and zod does not enforce them:
 * the patterns are in Go's dialect (the one for durations takes exponential time in JavaScript), and
 * the API server stores integers beyond JavaScript's safe range. zod checks types and fills defaults.
 */
import { z } from "zod";

interface IntegerConstraints {
  readonly format?: "int32" | "int64";
  readonly minimum?: number;
  readonly maximum?: number;
}

interface TextConstraints {
  readonly pattern?: string;
  readonly minLength?: number;
  readonly maxLength?: number;
}

export function integer(constraints: IntegerConstraints = {}): z.ZodNumber {
  return z
    .number()
    .refine(Number.isInteger, "must be a whole number")
    .meta({ type: "integer", ...constraints });
}

export function int32(bounds: Omit<IntegerConstraints, "format"> = {}): z.ZodNumber {
  return integer({ format: "int32", ...bounds });
}

export function int64(bounds: Omit<IntegerConstraints, "format"> = {}): z.ZodNumber {
  return integer({ format: "int64", ...bounds });
}

export function text(constraints: TextConstraints): z.ZodString {
  return z.string().meta({ ...constraints });
}

/** An optional boolean that is false when absent. */
export function flag(description: string): z.ZodOptional<z.ZodBoolean> {
  return z.boolean().optional().describe(description);
}

export function optionalText(description: string): z.ZodOptional<z.ZodString> {
  return z.string().optional().describe(description);
}

export function optionalList<Item extends z.ZodType>(
  item: Item,
  description: string,
): z.ZodOptional<z.ZodArray<Item>> {
  return z.array(item).optional().describe(description);
}

export function nonEmptyList<Item extends z.ZodType>(item: Item): z.ZodArray<Item> {
  return z.array(item).meta({ minItems: 1 });
}

export const nonEmptyText = text({ minLength: 1 });

export const portNumber = integer({ minimum: 1, maximum: 65535 });

export const DNS_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
export const DNS_NAME = `${DNS_LABEL}(\\.${DNS_LABEL})*`;

const DURATION_UNITS = ["h", "m", "s", "ms", "us", "µs", "ns"];
const DURATION = `(${DURATION_UNITS.map((unit) => `(\\d*(\\.\\d*)?${unit})`).join("|")})+`;

/** A duration such as `1m30s`, or one of the given words. */
export function durationOr(...words: string[]): z.ZodString {
  return text({ pattern: `^(${[DURATION, ...words].join("|")})$` });
}

export const duration = durationOr();

export const timeout = durationOr("infinity", "infinite");
