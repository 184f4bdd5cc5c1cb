import type { z } from "zod";
import { fieldsOf, isFields, itemsOf, textOf } from "../lenient.ts";
import { type ObjectMeta, readMeta } from "../meta.ts";
import { parentReference } from "./attachment.ts";
import { type HTTPProxySpec, httpProxySpec } from "./spec.ts";
import type { VirtualHostSpec } from "./virtual-host.ts";

/** A field whose value does not match the schema. */
export interface Unreadable {
  /** The path from the object's root, so it starts with "spec". */
  readonly at: readonly (string | number)[];
  readonly message: string;
}

export interface HTTPProxy {
  readonly metadata: ObjectMeta;
  /** If any field is unreadable, the spec has only its class, its fqdn or parents, and `tls: {}` if it had TLS. */
  readonly spec: HTTPProxySpec;
  readonly unreadable: readonly Unreadable[];
}

/** No field of the schema is this deep. Deeper values are unknown fields, whose nesting has no limit. */
const DEEPEST_FIELD = 16;

const TYPE_NAMES: Readonly<Record<string, string>> = {
  array: "a list",
  boolean: "true or false",
  number: "a number",
  object: "an object",
  record: "an object",
  string: "a string",
};

export function readHTTPProxy(raw: unknown): HTTPProxy {
  const metadata = readMeta(raw);
  const written = fieldsOf(raw).spec ?? undefined;
  const { spec, unreadable } = parseSpec(httpProxySpec, written);
  return { metadata, spec: spec ?? identityOf(withoutNulls(written, DEEPEST_FIELD)), unreadable };
}

/** The spec is absent if any field is unreadable. */
export function parseSpec<Spec>(
  schema: z.ZodType<Spec>,
  written: unknown,
): { spec?: Spec; unreadable: readonly Unreadable[] } {
  const rawSpec = hasNulls(written, DEEPEST_FIELD) ? withoutNulls(written, DEEPEST_FIELD) : written;
  const parsed = schema.safeParse(rawSpec, { error: explain });
  if (parsed.success) return { spec: parsed.data, unreadable: [] };
  return { unreadable: parsed.error.issues.map(toUnreadable) };
}

/** About 10 ms of parsing. */
const ITEMS_PER_STEP = 1500;

/** As `readHTTPProxy`, but it yields between parts of a long list of routes or includes. */
export function* readHTTPProxyInSteps(raw: unknown): Generator<void, HTTPProxy, void> {
  const spec = fieldsOf(fieldsOf(raw).spec);
  const long = (["routes", "includes"] as const).filter(
    (field) => itemsOf(spec[field]).length > ITEMS_PER_STEP,
  );
  if (long.length === 0) return readHTTPProxy(raw);
  const emptied = Object.fromEntries(long.map((field) => [field, []]));
  const parts = [readHTTPProxy({ ...fieldsOf(raw), spec: { ...spec, ...emptied } })];
  for (const field of long) {
    const items = itemsOf(spec[field]);
    for (let start = 0; start < items.length; start += ITEMS_PER_STEP) {
      yield;
      parts.push(readHTTPProxy({ spec: { [field]: items.slice(start, start + ITEMS_PER_STEP) } }));
    }
  }
  const [first] = parts;
  // Only the whole spec gives an unreadable field its right path.
  if (!first || parts.some(({ unreadable }) => unreadable.length > 0)) return readHTTPProxy(raw);
  const joined = long.map((field) => [
    field,
    parts.flatMap((part): readonly unknown[] => part.spec[field] ?? []),
  ]);
  return { ...first, spec: { ...first.spec, ...Object.fromEntries(joined) } };
}

/** What comes from the API server has none, and copying a large spec takes longer than parsing it. */
function hasNulls(value: unknown, depth: number): boolean {
  if (value === null) return true;
  return (
    depth > 0 && typeof value === "object" && Object.values(value).some((field) => hasNulls(field, depth - 1))
  );
}

/** Drops null fields, as the API server does. A list keeps its null items, so that indexes stay the same. */
function withoutNulls(value: unknown, depth: number): unknown {
  if (depth === 0) return value;
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item, depth - 1));
  if (!isFields(value)) return value;
  const present = Object.entries(value).filter(([, field]) => field !== null);
  return Object.fromEntries(present.map(([name, field]) => [name, withoutNulls(field, depth - 1)]));
}

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return "is required";
  if (issue.code === "invalid_type") return `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
  if (issue.code === "invalid_value") return `must be one of ${issue.values.join(", ")}`;
  return undefined;
}

function toUnreadable({ path, message }: z.core.$ZodIssue): Unreadable {
  return { at: ["spec", ...path.map((step) => (typeof step === "number" ? step : String(step)))], message };
}

/** The fields that an unreadable object needs to keep its host, so that no other object gets its requests. */
function identityOf(rawSpec: unknown): HTTPProxySpec {
  const spec = fieldsOf(rawSpec);
  const ingressClassName = textOf(spec.ingressClassName);
  return {
    ...(ingressClassName && { ingressClassName }),
    ...(spec.virtualhost !== undefined && { virtualhost: hostIdentityOf(spec.virtualhost) }),
  };
}

function hostIdentityOf(rawHost: unknown): VirtualHostSpec {
  const host = fieldsOf(rawHost);
  const fqdn = textOf(host.fqdn);
  const from = parentReference.array().safeParse(host.from).data;
  return { ...(fqdn && { fqdn }), ...(from && { from }), ...(host.tls !== undefined && { tls: {} }) };
}
