import { z } from "zod";
import { conditions } from "./conditions.ts";
import { nonEmptyList, text } from "./fields.ts";
import { type LabelSelector, labelSelector } from "./label-selector.ts";
import { fieldsOf, itemsOf } from "./lenient.ts";
import { type ObjectMeta, readMeta } from "./meta.ts";

const LABEL = "[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?";

export const hostGrantSpec = z
  .object({
    hostnames: nonEmptyList(
      text({ maxLength: 254, pattern: `^(\\*|(\\*\\.)?${LABEL}(\\.${LABEL})*\\.?)$` }),
    ).describe(
      "The host names to grant. A wildcard covers any depth. `*` alone covers every name, and rules without a host.",
    ),
    namespaces: z
      .array(z.string())
      .optional()
      .describe("The namespaces that may use the host names. `*` stands for all."),
    namespaceSelector: labelSelector
      .optional()
      .describe("Namespaces with these labels may use the host names too."),
  })
  .describe(
    "Which namespaces may use which host names. The most specific hostname among all grants decides, and grants of the same hostname add up.",
  );

export const hostGrantStatus = z
  .object({
    conditions: conditions.optional().describe("`Accepted` is False if a part of the grant is invalid."),
  })
  .describe("Whether the object is accepted and in effect. Bulkhead writes this.");

export interface HostGrant {
  readonly metadata: ObjectMeta;
  readonly spec: {
    readonly hostnames: readonly string[];
    readonly namespaces: readonly string[];
    /** Null if it cannot be read. */
    readonly namespaceSelector?: LabelSelector | null;
  };
}

/** Reads each field alone, so that a grant with an unreadable field still keeps others off its hostnames. */
export function readHostGrant(raw: unknown): HostGrant {
  const { hostnames, namespaces, namespaceSelector: selector } = fieldsOf(fieldsOf(raw).spec);
  return {
    metadata: readMeta(raw),
    spec: {
      hostnames: itemsOf(hostnames).map(String),
      namespaces: itemsOf(namespaces).map(String),
      ...(selector !== undefined && { namespaceSelector: labelSelector.safeParse(selector).data ?? null }),
    },
  };
}
