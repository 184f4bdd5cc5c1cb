/** Milliseconds. `Infinity` switches a timeout off, and `undefined` leaves Envoy's default. */
export type Timeout = number | undefined;

/** Used in place of a CA bundle's key, for the CAs that Envoy's machine trusts. */
export const SYSTEM_CA = "system";

/** The certificate must be signed by the CA, and have one of the names or URIs. */
export interface UpstreamValidation {
  readonly ca: string;
  /** A digest of the bundle's content. It changes the cluster, so that no pooled connection outlives a replaced CA. */
  readonly caVersion?: string | undefined;
  readonly subjectNames: readonly string[];
  readonly subjectUris?: readonly string[];
}

export interface UpstreamTls {
  readonly sni: string | undefined;
  /** If absent, any certificate is accepted. */
  readonly validation: UpstreamValidation | undefined;
  /** The key, in `Model.keyPairs`, of the client certificate that Envoy presents. */
  readonly clientKeyPair?: string | undefined;
  /** Each list narrows the configured one, unless that would leave nothing. */
  readonly parameters?:
    | { readonly versions: readonly string[]; readonly cipherSuites: readonly string[] }
    | undefined;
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
  /** Absent for a TCP health check. Each range of statuses excludes its end. */
  readonly http?:
    | {
        readonly path: string;
        readonly host: string;
        readonly statuses: readonly { readonly start: number; readonly end: number }[];
      }
    | undefined;
}

/** An Envoy that loses its controller while a cluster waits for its first probes acknowledges no cluster until they end. */
export const LONGEST_PROBE = 30_000;

/** The timeout that Envoy gets. The cluster's name depends on the one that was written. */
export function probeTimeout({ timeout }: Pick<HealthCheck, "timeout">): number {
  return Math.min(timeout, LONGEST_PROBE);
}

/** With nothing set, round robin. */
export interface LoadBalancing {
  readonly strategy?: "least-request" | "random" | "hash" | undefined;
  /** The Service asks for this hash, so no route has to. */
  readonly hashesClientIp?: true | undefined;
  readonly slowStart?: SlowStart | undefined;
  readonly healthCheck?: HealthCheck | undefined;
  readonly outlierDetection?: OutlierDetection | undefined;
}

/** Times are in milliseconds. */
export interface OutlierDetection {
  readonly ejectOn: "5xx" | "gateway-error";
  readonly consecutiveErrors: number;
  readonly baseEjectionTime: number;
  readonly maxEjectionTime: number;
  readonly maxEjectionPercent: number;
}

/** A name that Envoy resolves itself. */
export interface DnsName {
  readonly host: string;
  /** If absent, the configured family is used. */
  readonly family?: "auto" | "v4" | "v6" | undefined;
  readonly healthPort?: number | undefined;
}

/** Used in place of the key of endpoints, for an upstream that has a `DnsName`. */
export const FOUND_BY_DNS = "dns";

/** A Service port, and how to talk to it. */
export interface Upstream {
  readonly namespace: string;
  readonly service: string;
  readonly port: number;
  /** A key of `Model.endpoints`. */
  readonly endpoints: string;
  readonly http2: boolean;
  readonly tls: UpstreamTls | undefined;
  readonly idleTimeout: Timeout;
  /** If absent, the configured one is used. */
  readonly connectTimeout?: Timeout;
  readonly limits: CircuitBreakers | undefined;
  readonly balancing?: LoadBalancing | undefined;
  /** Its Service asks for nearby endpoints. This is no part of the cluster. */
  readonly prefersNearby?: true;
  readonly dns?: DnsName | undefined;
  /** Part of the cluster's name, for a caller that must never use an earlier version while the new one warms. */
  readonly revision?: string | undefined;
  /** Set for the server of one JWKS, which its `revision` stands for. */
  readonly cachesJwksForSeconds?: number | undefined;
  /** Each connection starts with a PROXY protocol header of version 1. Only for a TCP proxy. */
  readonly sendsProxyProtocol?: true;
  /** Only the checks of an `AuthServer` use its cluster, which has a script for them. */
  readonly forwardAuth?: true;
  /** Set for an ExtensionService. Listeners refer to its cluster, which must therefore keep its name. */
  readonly extension?: { readonly cluster: string; readonly longestCall?: Timeout } | undefined;
}

/** The uses of an ExtensionService in the configuration that have a timeout, and so a cluster of their own. */
export type Role = "authorization" | "ratelimit";

/** `key` is the ExtensionService's `namespace/name`. */
export function extensionCluster(key: string, role?: Role): string {
  return role ? `extension/${key}/${role}` : `extension/${key}`;
}
