/* What happens to a request before its route's action. */
import type { Header, Timeout, Upstream } from "./action.ts";
import type { ValueMatch } from "./match.ts";

export interface CidrRange {
  readonly address: string;
  readonly length: number;
  /** Tests the client's address as trusted proxies report it, and not the connection's. */
  readonly isRemote: boolean;
}

export interface IpFilter {
  /** Otherwise it turns these away. */
  readonly admits: boolean;
  readonly ranges: readonly CidrRange[];
}

/** A bucket of tokens in each Envoy. */
export interface LocalRateLimit {
  readonly requests: number;
  readonly periodSeconds: number;
  readonly capacity: number;
  readonly status: number;
  readonly headers: readonly Header[];
}

export type DescriptorEntry =
  | { readonly kind: "constant"; readonly key: string | undefined; readonly value: string }
  | { readonly kind: "header"; readonly key: string; readonly header: string }
  | {
      readonly kind: "match";
      readonly value: string;
      readonly tests: readonly ValueMatch[];
      readonly expectsMatch: boolean;
    }
  | { readonly kind: "address" };

/** What the rate limit service is told about a request. */
export type Descriptor = readonly DescriptorEntry[];

/** Tests a header's name. */
export interface HeaderNameMatch {
  readonly kind: "exact" | "prefix" | "suffix" | "contains";
  readonly value: string;
}

/** How an authorization server is asked. */
export interface ExtAuthSettings {
  readonly failsOpen: boolean;
  readonly body?:
    | {
        readonly maxRequestBytes: number;
        readonly allowPartialMessage?: boolean;
        readonly packAsBytes?: boolean;
      }
    | undefined;
  /** Absent for gRPC. */
  readonly http?:
    | {
        readonly pathPrefix: string;
        readonly shownHeaders: readonly HeaderNameMatch[];
        readonly passedHeaders: readonly HeaderNameMatch[];
      }
    | undefined;
}

export interface ExtAuthServer extends ExtAuthSettings {
  readonly upstream: Upstream;
  readonly timeout: Timeout;
}

export interface RemoteJwks {
  readonly uri: string;
  readonly upstream: Upstream;
  readonly timeout: number;
  readonly cacheFor: number | undefined;
}

export interface JwtProvider {
  readonly name: string;
  readonly issuer: string | undefined;
  readonly audiences: readonly string[];
  readonly forwardsToken: boolean;
  /** Text is a key set. */
  readonly keys: RemoteJwks | string;
}

export interface Authorization {
  /** The host's own server is asked, on HTTPS alone. */
  readonly byHost: boolean;
  /** Where the administrator's server is asked. */
  readonly byGlobal: "always" | "plain" | "never";
  readonly context: readonly (readonly [string, string])[];
}

/** A server that a check calls. */
export interface Helper {
  readonly upstream: Upstream;
  /** Requests fail while it has no endpoint. */
  readonly isVital: boolean;
}

/** Those that have state or size worth sharing. They hold for each route that has none of its own. */
export interface HostChecks {
  readonly addresses?: IpFilter | undefined;
  readonly localLimit?: LocalRateLimit | undefined;
}

export interface Checks extends HostChecks {
  /** The name of the issuer whose token is needed, on HTTPS alone. */
  readonly token?: string | undefined;
  readonly authorization?: Authorization | undefined;
  readonly descriptors?: readonly Descriptor[] | undefined;
  readonly hostScript?: string | undefined;
  readonly routeScript?: string | undefined;
  /** The percentage of requests that are traced. */
  readonly sampling?: number | undefined;
  readonly helpers?: readonly Helper[] | undefined;
}

/** Turns nobody away, in place of the host's filter. */
export const OPEN_TO_ALL: IpFilter = { admits: false, ranges: [] };

/** The configured uses of an ExtensionService that have a time limit, and so a cluster of their own. */
export type Role = "authorization" | "ratelimit";

/** `key` is the ExtensionService's `namespace/name`. */
export function extensionCluster(key: string, role?: Role): string {
  return role ? `extension/${key}/${role}` : `extension/${key}`;
}
