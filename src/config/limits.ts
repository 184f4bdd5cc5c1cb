/* The administrator's limits on what objects may ask for. */
import type { AllowedUrl } from "./allowed-urls.ts";

export const LIMITED_TIMEOUTS = [
  "response",
  "idle",
  "idleConnection",
  "perTry",
  "authorization",
  "jwks",
  "healthCheck",
  "healthCheckInterval",
  "jwksCache",
] as const;
export type LimitedTimeout = (typeof LIMITED_TIMEOUTS)[number];

/** The numbers that have only a `max`. */
export const LIMITED_COUNTS = [
  "authorizationBodyBytes",
  "circuitBreakers",
  "internalRedirects",
  "mirrors",
  "gatewayReplicas",
] as const;
export type LimitedCount = (typeof LIMITED_COUNTS)[number];

export const FEATURES = [
  "permitInsecure",
  "externalName",
  "disableAuthorization",
  "disableAccessLog",
  "internalRedirect",
  "lua",
  "crossNamespaceExtensionService",
  "remoteJWKS",
  "crossNamespaceInclude",
] as const;
export type Feature = (typeof FEATURES)[number];

/** Milliseconds, or a count. */
export interface Bounds {
  readonly min: number;
  readonly max: number;
}

export interface Limits {
  readonly bounds: Readonly<Partial<Record<LimitedTimeout | LimitedCount | "retries", Bounds>>>;
  readonly features: Readonly<Record<Feature, boolean>>;
  readonly allowedUrls: readonly AllowedUrl[];
}

export interface LimitSettings {
  readonly everywhere: Limits;
  /** Each entry is complete: what a namespace does not override comes from `everywhere`. */
  readonly byNamespace: ReadonlyMap<string, Limits>;
}

export function limitsIn({ everywhere, byNamespace }: LimitSettings, namespace: string): Limits {
  return byNamespace.get(namespace) ?? everywhere;
}
