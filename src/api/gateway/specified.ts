import type { z } from "zod";
import { fieldsOf } from "../lenient.ts";
import { type ObjectMeta, readMeta } from "../meta.ts";

export interface Specified<Spec> {
  readonly metadata: ObjectMeta;
  readonly spec: Spec;
  /** The object is being deleted and waits for a finalizer. Create nothing new for it. */
  readonly isDeleting?: boolean;
}

/** Throws if the spec does not match the schema, since the API server has already validated it. */
export function readSpecified<Spec>(schema: z.ZodType<Spec>, raw: unknown): Specified<Spec> {
  const { metadata, spec = {} } = fieldsOf(raw);
  const isDeleting = fieldsOf(metadata).deletionTimestamp !== undefined;
  return { metadata: readMeta(raw), spec: schema.parse(spec), ...(isDeleting && { isDeleting }) };
}
