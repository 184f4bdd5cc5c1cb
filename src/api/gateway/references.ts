/*
 * Gateway API's CRDs are not ours, so these schemas do not validate: they keep the fields that we use and
 * fill in the defaults. An enum is read as a string, since a later release may add values.
 */
import { z } from "zod";
import { GATEWAY_GROUP } from "../resources.ts";

export const objectReference = z.object({
  group: z.string().default(""),
  kind: z.string().default(""),
  name: z.string(),
  namespace: z.string().optional(),
});
export type ObjectReference = z.infer<typeof objectReference>;

function reference(group: string, kind: string): typeof objectReference {
  return objectReference.extend({ group: z.string().default(group), kind: z.string().default(kind) });
}

export const secretReference = reference("", "Secret");
export const gatewayReference = reference(GATEWAY_GROUP, "Gateway");

export const serviceReference = reference("", "Service").extend({ port: z.number().optional() });
export type ServiceReference = z.infer<typeof serviceReference>;

export const parentRef = gatewayReference.extend({
  sectionName: z.string().optional(),
  port: z.number().optional(),
});
export type ParentRef = z.infer<typeof parentRef>;

export const textMap = z.record(z.string(), z.string());

export const referenceGrantSpec = z.object({
  from: z.array(z.object({ group: z.string(), kind: z.string(), namespace: z.string() })),
  to: z.array(z.object({ group: z.string(), kind: z.string(), name: z.string().optional() })),
});
