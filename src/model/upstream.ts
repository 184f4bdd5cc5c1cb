/** Milliseconds. `Infinity` switches a timeout off, and `undefined` leaves Envoy's default. */
export type Timeout = number | undefined;

/** In place of an authority's key: those that Envoy's own machine trusts. */
export const SYSTEM_CA = "system";

/** The certificate must come from the authority, and have one of the names or URIs. */
export interface UpstreamValidation {
  readonly ca: string;
  readonly subjectNames: readonly string[];
  readonly subjectUris?: readonly string[];
}

export interface UpstreamTls {
  readonly sni: string | undefined;
  /** Absent: any certificate is taken. */
  readonly validation: UpstreamValidation | undefined;
  /** The key of the key pair that Envoy shows. */
  readonly clientKeyPair?: string | undefined;
}

export interface CircuitBreakers {
  readonly connections?: number;
  readonly connectionsPerEndpoint?: number;
  readonly pendingRequests?: number;
  readonly requests?: number;
  readonly retries?: number;
}

export interface SlowStart {
  readonly window: number;
  readonly aggression: number;
  readonly leastPercent: number;
}

/** Durations are in milliseconds. */
export interface HealthCheck {
  readonly interval: number;
  readonly timeout: number;
  readonly failures: number;
  readonly successes: number;
  /** Absent for one that only connects. Each range of statuses excludes its end. */
  readonly http?:
    | {
        readonly path: string;
        readonly host: string;
        readonly statuses: readonly { readonly start: number; readonly end: number }[];
      }
    | undefined;
}

/** How an endpoint is chosen. With nothing set, in turn. */
export interface LoadBalancing {
  readonly strategy?: "least-request" | "random" | "hash" | undefined;
  readonly slowStart?: SlowStart | undefined;
  readonly healthCheck?: HealthCheck | undefined;
}

/** A name that Envoy looks up itself. */
export interface DnsName {
  readonly host: string;
  /** Absent for the configured one. */
  readonly family?: "auto" | "v4" | "v6" | undefined;
  readonly healthPort?: number | undefined;
}

/** In place of the key of endpoints, for an upstream that has a `DnsName`. */
export const FOUND_BY_DNS = "dns";

/** A Service port, and how to talk to it. */
export interface Upstream {
  readonly namespace: string;
  readonly service: string;
  readonly port: number;
  /** The key of its endpoints. */
  readonly endpoints: string;
  readonly http2: boolean;
  readonly tls: UpstreamTls | undefined;
  readonly idleTimeout: Timeout;
  readonly limits: CircuitBreakers | undefined;
  readonly balancing?: LoadBalancing | undefined;
  readonly dns?: DnsName | undefined;
  /** For an ExtensionService, whose cluster is named in the listeners and so must keep its name. */
  readonly extension?: { readonly cluster: string; readonly longestCall?: Timeout } | undefined;
}

/** The configured uses of an ExtensionService that have a time limit, and so a cluster of their own. */
export type Role = "authorization" | "ratelimit";

/** `key` is the ExtensionService's `namespace/name`. */
export function extensionCluster(key: string, role?: Role): string {
  return role ? `extension/${key}/${role}` : `extension/${key}`;
}
