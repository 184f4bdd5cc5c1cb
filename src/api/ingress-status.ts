/*
 * An Ingress's status has room only for addresses, so the rest stands in annotations. They are flat strings, because the
 * health checks of Argo CD and Flux cannot parse JSON. `readMeta` leaves their prefix out, so writing them rebuilds nothing.
 */
import { createHash } from "node:crypto";
import { z } from "zod";
import { subCondition } from "./conditions.ts";
import { fieldsOf } from "./lenient.ts";
import { type Annotations, type ObjectMeta, readMeta } from "./meta.ts";

export const STATUS_PREFIX = "status.bulkhead.dev/";

const READY = `${STATUS_PREFIX}ready`;
const REASON = `${STATUS_PREFIX}reason`;
const MESSAGE = `${STATUS_PREFIX}message`;
const GENERATION = `${STATUS_PREFIX}observed-generation`;
const DETAILS = `${STATUS_PREFIX}details`;

const ready = subCondition.omit({ type: true });
const problems = z.array(subCondition.omit({ status: true })).default([]);

const details = z.object({
  /** The field manager of the installation that wrote it. */
  controller: z.string(),
  digest: z.string(),
  routes: z.object({ serving: z.number(), total: z.number() }),
  /** Such as `RoutePolicy shop/sign-in, shop/limits (invalid)`. */
  policies: z.string().optional(),
  errors: problems,
  warnings: problems,
});

export interface IngressStatus extends Omit<z.infer<typeof details>, "digest"> {
  /** Absent with `bulkhead.dev/ready: Off`. */
  readonly ready: z.infer<typeof ready> | undefined;
}

export interface ShownIngressStatus extends IngressStatus {
  /** It is about this very object, with its present spec and annotations. */
  readonly isCurrent: boolean;
}

/** Takes the whole object. Returns undefined if it has no status of ours. */
export function readIngressStatus(raw: unknown): ShownIngressStatus | undefined {
  return parseIngressStatus(readStatusAnnotations(raw), readMeta(raw));
}

/** Takes the whole object. Returns undefined if there are none, as on every other kind. */
export function readStatusAnnotations(raw: unknown): Annotations | undefined {
  const entries = Object.entries(fieldsOf(fieldsOf(fieldsOf(raw).metadata).annotations)).filter(
    (entry): entry is [string, string] => entry[0].startsWith(STATUS_PREFIX) && typeof entry[1] === "string",
  );
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Anyone who may edit the Ingress can edit these too, so they may hold anything. */
export function parseIngressStatus(
  shown: Annotations | undefined,
  metadata: ObjectMeta,
): ShownIngressStatus | undefined {
  const parsed = shown && details.safeParse(parseJson(shown[DETAILS])).data;
  if (!parsed) return undefined;
  const { digest, ...rest } = parsed;
  return {
    isCurrent: shown[GENERATION] === String(metadata.generation) && digest === digestOf(metadata),
    ready: ready.safeParse({ status: shown[READY], reason: shown[REASON], message: shown[MESSAGE] }).data,
    ...rest,
  };
}

export function asStatusAnnotations(
  { ready: condition, controller, routes, policies, errors, warnings }: IngressStatus,
  metadata: ObjectMeta,
): Annotations {
  return {
    ...(condition && { [READY]: condition.status, [REASON]: condition.reason, [MESSAGE]: condition.message }),
    [GENERATION]: String(metadata.generation),
    [DETAILS]: JSON.stringify({
      routes,
      policies,
      errors: errors.length > 0 ? errors : undefined,
      warnings: warnings.length > 0 ? warnings : undefined,
      controller,
      digest: digestOf(metadata),
    }),
  };
}

/** Annotations do not move the generation. The UID tells a copy of an Ingress from the original. */
function digestOf({ uid, annotations }: ObjectMeta): string {
  const sorted = Object.entries(annotations).sort(([a], [b]) => (a < b ? -1 : 1));
  return createHash("sha256")
    .update(JSON.stringify([uid, sorted]))
    .digest("hex")
    .slice(0, 16);
}

function parseJson(text = ""): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
