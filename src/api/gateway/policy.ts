import type { z } from "zod";
import { fieldsOf, itemsOf, textOf } from "../lenient.ts";
import { objectKey } from "../meta.ts";
import { readSpecified, type Specified } from "./specified.ts";

/** The most entries that a policy's `status.ancestors` can have, of all controllers together. */
export const MAX_ANCESTORS = 16;

export interface ShownAncestor {
  readonly controllerName: string | undefined;
  /** Its `namespace/name`. */
  readonly key: string;
}

export interface AttachedPolicy<Spec> extends Specified<Spec> {
  readonly shownAncestors: readonly ShownAncestor[];
}

export function readAttachedPolicy<Spec>(schema: z.ZodType<Spec>, raw: unknown): AttachedPolicy<Spec> {
  return { shownAncestors: readShownAncestors(raw), ...readSpecified(schema, raw) };
}

export function readShownAncestors(raw: unknown): ShownAncestor[] {
  return itemsOf(fieldsOf(fieldsOf(raw).status).ancestors).map((entry) => {
    const { controllerName, ancestorRef } = fieldsOf(entry);
    const { namespace, name } = fieldsOf(ancestorRef);
    return {
      controllerName: textOf(controllerName),
      key: objectKey(textOf(namespace) ?? "", textOf(name) ?? ""),
    };
  });
}
