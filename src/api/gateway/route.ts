import { z } from "zod";
import { sessionPersistence } from "../route-policy/session-persistence.ts";
import { objectReference, parentRef, serviceReference } from "./references.ts";

export const ROUTE_KINDS = ["HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute"] as const;
export type RouteKind = (typeof ROUTE_KINDS)[number];

const texts = z.array(z.string()).default([]);
const headers = z.array(z.object({ name: z.string(), value: z.string() })).default([]);

const headerModifier = z.object({ set: headers, add: headers, remove: texts });
export type HeaderModifierSpec = z.infer<typeof headerModifier>;

const pathModifier = z.object({
  type: z.string(),
  replaceFullPath: z.string().optional(),
  replacePrefixMatch: z.string().optional(),
});
export type PathModifierSpec = z.infer<typeof pathModifier>;

const filter = z.object({
  type: z.string(),
  requestHeaderModifier: headerModifier.optional(),
  responseHeaderModifier: headerModifier.optional(),
  requestMirror: z
    .object({
      backendRef: serviceReference,
      percent: z.number().optional(),
      fraction: z.object({ numerator: z.number(), denominator: z.number().default(100) }).optional(),
    })
    .optional(),
  requestRedirect: z
    .object({
      scheme: z.string().optional(),
      hostname: z.string().optional(),
      port: z.number().optional(),
      path: pathModifier.optional(),
      statusCode: z.number().default(302),
    })
    .optional(),
  urlRewrite: z.object({ hostname: z.string().optional(), path: pathModifier.optional() }).optional(),
  cors: z
    .object({
      allowOrigins: texts,
      allowMethods: texts,
      allowHeaders: texts,
      exposeHeaders: texts,
      allowCredentials: z.boolean().default(false),
      maxAge: z.number().default(5),
    })
    .optional(),
  externalAuth: z
    .object({
      protocol: z.string(),
      backendRef: serviceReference,
      grpc: z.object({ allowedHeaders: texts }).optional(),
      http: z
        .object({ path: z.string().optional(), allowedHeaders: texts, allowedResponseHeaders: texts })
        .optional(),
      forwardBody: z.object({ maxSize: z.number().optional() }).optional(),
    })
    .optional(),
  extensionRef: objectReference.optional(),
});
export type FilterSpec = z.infer<typeof filter>;

const valueMatch = z.object({ type: z.string().default("Exact"), name: z.string(), value: z.string() });
export type ValueMatchSpec = z.infer<typeof valueMatch>;

const callMatch = z.object({
  type: z.string().default("Exact"),
  service: z.string().optional(),
  method: z.string().optional(),
});
export type CallMatchSpec = z.infer<typeof callMatch>;

const match = z.object({
  path: z.object({ type: z.string().default("PathPrefix"), value: z.string().default("/") }).optional(),
  /** A method's name in an HTTPRoute; a service and method in a GRPCRoute. */
  method: z.union([z.string(), callMatch]).optional(),
  headers: z.array(valueMatch).optional(),
  queryParams: z.array(valueMatch).optional(),
});
export type RuleMatchSpec = z.infer<typeof match>;

const backendRef = serviceReference.extend({
  weight: z.number().default(1),
  filters: z.array(filter).optional(),
});
export type BackendRefSpec = z.infer<typeof backendRef>;

const rule = z.object({
  name: z.string().optional(),
  matches: z.array(match).optional(),
  filters: z.array(filter).optional(),
  backendRefs: z.array(backendRef).default([]),
  timeouts: z.object({ request: z.string().optional(), backendRequest: z.string().optional() }).optional(),
  retry: z
    .object({
      codes: z.array(z.number()).default([]),
      attempts: z.number().default(1),
      backoff: z.string().optional(),
    })
    .optional(),
  sessionPersistence: sessionPersistence
    .extend({
      sessionName: z.string().optional(),
      cookieConfig: z.object({ lifetimeType: z.string().optional() }).optional(),
    })
    .optional(),
});
export type RuleSpec = z.infer<typeof rule>;

/** The spec of all five route kinds; each uses some of the fields. Fall Back records store it, so never remove a field. */
export const gatewayRouteSpec = z.object({
  parentRefs: z.array(parentRef).default([]),
  useDefaultGateways: z.string().optional(),
  hostnames: texts,
  rules: z.array(rule).default([]),
});
export type GatewayRouteSpec = z.infer<typeof gatewayRouteSpec>;
