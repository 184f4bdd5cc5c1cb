import { z } from "zod";
import { conditions } from "./conditions.ts";
import { fieldsOf, itemsOf } from "./lenient.ts";
import { readMeta } from "./meta.ts";

const certificateDelegation = z.object({
  secretName: z.string().describe("A Secret in this namespace. Others refer to it as `namespace/name`."),
  targetNamespaces: z
    .array(z.string())
    .describe("The namespaces that may use it. A list that holds only `*` means all of them."),
});
export type CertificateDelegation = z.infer<typeof certificateDelegation>;

export const delegationSpec = z
  .object({ delegations: z.array(certificateDelegation).describe("Which Secret is lent, and to whom.") })
  .describe("The grants that this namespace makes.");

export const delegationStatus = z
  .object({ conditions: conditions.optional().describe("Left to other controllers.") })
  .describe("Bulkhead writes nothing here. A missing grant shows on the object that needs it.");

export interface Delegation {
  readonly namespace: string;
  readonly delegations: readonly CertificateDelegation[];
}

/** An entry that cannot be read grants nothing, and does not affect the other entries. */
export function readDelegation(raw: unknown): Delegation {
  const entries = itemsOf(fieldsOf(fieldsOf(raw).spec).delegations);
  return {
    namespace: readMeta(raw).namespace,
    delegations: entries.flatMap((entry) => certificateDelegation.safeParse(entry).data ?? []),
  };
}
