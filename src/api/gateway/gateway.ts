import { z } from "zod";
import { labelSelector } from "../label-selector.ts";
import { GATEWAY_GROUP } from "../resources.ts";
import { gatewayReference, objectReference, secretReference, textMap } from "./references.ts";

export const gatewayClassSpec = z.object({
  controllerName: z.string(),
  parametersRef: objectReference.optional(),
});

// Unlike Kubernetes' own selectors, this one's operator is not checked by the API server.
const namespaceChoice = z.object({
  from: z.string().optional(),
  selector: labelSelector.optional().catch(undefined),
});
export type NamespaceChoice = z.infer<typeof namespaceChoice>;

const listener = z.object({
  name: z.string(),
  hostname: z.string().optional(),
  port: z.number(),
  protocol: z.string(),
  tls: z
    .object({
      mode: z.string().default("Terminate"),
      certificateRefs: z.array(secretReference).default([]),
      options: textMap.optional(),
    })
    .optional(),
  allowedRoutes: z
    .object({
      namespaces: namespaceChoice.optional(),
      kinds: z.array(z.object({ group: z.string().default(GATEWAY_GROUP), kind: z.string() })).optional(),
    })
    .optional(),
  filters: z.object({ requests: z.array(z.object({})).optional() }).optional(),
});
export type ListenerSpec = z.infer<typeof listener>;

const frontendTls = z.object({
  validation: z
    .object({ caCertificateRefs: z.array(objectReference), mode: z.string().default("AllowValidOnly") })
    .optional(),
});
export type FrontendTlsSpec = z.infer<typeof frontendTls>;

const address = z.object({
  type: z.string().default("IPAddress"),
  value: z.string().optional(),
  routability: z.string().optional(),
});

export const gatewaySpec = z.object({
  gatewayClassName: z.string(),
  listeners: z.array(listener).default([]),
  addresses: z.array(address).default([]),
  infrastructure: z
    .object({
      labels: textMap.optional(),
      annotations: textMap.optional(),
      parametersRef: objectReference.optional(),
    })
    .optional(),
  allowedListeners: z.object({ namespaces: namespaceChoice.optional() }).optional(),
  defaultScope: z.string().optional(),
  tls: z
    .object({
      backend: z.object({ clientCertificateRef: secretReference.optional() }).optional(),
      frontend: z
        .object({
          default: frontendTls.optional(),
          perPort: z.array(z.object({ port: z.number(), tls: frontendTls })).default([]),
        })
        .optional(),
    })
    .optional(),
});
export type GatewaySpec = z.infer<typeof gatewaySpec>;

export const listenerSetSpec = z.object({
  parentRef: gatewayReference,
  listeners: z.array(listener).default([]),
});
export type ListenerSetSpec = z.infer<typeof listenerSetSpec>;
