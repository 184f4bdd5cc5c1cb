import { z } from "zod";
import { objectReference, textMap } from "./references.ts";

export const backendTlsPolicySpec = z.object({
  targetRefs: z.array(objectReference.extend({ sectionName: z.string().optional() })).default([]),
  validation: z.object({
    caCertificateRefs: z.array(objectReference).default([]),
    wellKnownCACertificates: z.string().optional(),
    hostname: z.string(),
    subjectAltNames: z
      .array(z.object({ type: z.string(), hostname: z.string().optional(), uri: z.string().optional() }))
      .default([]),
  }),
  options: textMap.optional(),
});
export type BackendTlsPolicySpec = z.infer<typeof backendTlsPolicySpec>;
