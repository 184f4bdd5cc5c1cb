import { z } from "zod";

const text = z.string().optional();
const count = z.int().optional();
const truth = z.boolean().optional();

const service = z.object({
  name: z.string(),
  port: z.int(),
  weight: count,
  strategy: text,
  healthCheck: z
    .object({
      path: z.string(),
      host: text,
      intervalSeconds: count,
      timeoutSeconds: count,
      unhealthyThresholdCount: count,
      healthyThresholdCount: count,
    })
    .optional(),
  validation: z.object({ caSecret: z.string(), subjectName: z.string() }).optional(),
});
export type OldService = z.infer<typeof service>;

const delegate = z.object({ name: z.string(), namespace: text }).optional();

const route = z.object({
  match: z.string(),
  services: z.array(service).optional(),
  delegate,
  enableWebsockets: truth,
  permitInsecure: truth,
  prefixRewrite: text,
  timeoutPolicy: z.object({ request: text }).optional(),
  retryPolicy: z.object({ count, perTryTimeout: text }).optional(),
});
export type OldRoute = z.infer<typeof route>;

export const ingressRouteSpec = z.object({
  virtualhost: z
    .object({
      fqdn: z.string(),
      tls: z.object({ secretName: text, minimumProtocolVersion: text, passthrough: truth }).optional(),
    })
    .optional(),
  routes: z.array(route).optional(),
  tcpproxy: z.object({ services: z.array(service).optional(), delegate }).optional(),
});
export type IngressRouteSpec = z.infer<typeof ingressRouteSpec>;
