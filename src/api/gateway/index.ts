import type { z } from "zod";
import { fieldsOf } from "../lenient.ts";
import { type ObjectMeta, readMeta } from "../meta.ts";

export * from "./backend-tls.ts";
export * from "./gateway.ts";
export * from "./parameters.ts";
export * from "./references.ts";
export * from "./route.ts";

export interface Specified<Spec> {
  readonly metadata: ObjectMeta;
  readonly spec: Spec;
  /** It waits for a finalizer, and nothing new should be made for it. */
  readonly isDeleting?: boolean;
}

/** The API server has checked the shape, so a misfit throws. */
export function readSpecified<Spec>(schema: z.ZodType<Spec>, raw: unknown): Specified<Spec> {
  const { metadata, spec = {} } = fieldsOf(raw);
  const isDeleting = fieldsOf(metadata).deletionTimestamp !== undefined;
  return { metadata: readMeta(raw), spec: schema.parse(spec), ...(isDeleting && { isDeleting }) };
}
