/* The values of the policies that can refuse a request. */

import type { ValueMatch } from "./match.ts";
import type { Header, HeaderValue, PolicyUpstream, Scheme } from "./policy.ts";
import type { Timeout, Upstream } from "./upstream.ts";

/** How many of the filters that a route carries may pause a request, as one does to ask a server. */
export const MAX_PAUSING_FILTERS = 4;

export interface CidrRange {
  readonly address: string;
  readonly length: number;
  /** Tests the client's address as trusted proxies report it, and not the connection's. */
  readonly isRemote: boolean;
  /** Tests the address that the route's `realIp` finds, and neither of those. */
  readonly isRealIp?: true;
}

/** Finds the client's address for one route: the last in a header that is not a trusted proxy's. */
export interface RealIp {
  readonly header: string;
  /** An IPv6 range among them is `::/0`. */
  readonly trusted: readonly CidrRange[];
}

/** It has that address from before the access controls on. */
export const REAL_IP_HEADER = "x-real-ip";

export interface IpFilter {
  readonly action: "ALLOW" | "DENY";
  readonly ranges: readonly CidrRange[];
  /** Further lists, each of which the client must pass too. */
  readonly and?: readonly IpFilter[];
}

/** Denies nobody. On a route, it overrides the IP filter of the host. */
export const ALLOW_ANY_IP: IpFilter = { action: "DENY", ranges: [] };

export interface TokenBucket {
  readonly requests: number;
  readonly periodSeconds: number;
  readonly capacity: number;
}

/** What a route asks of the client's certificate. */
export interface ClientCertificate {
  /** The `trust` of the filter chain's client validation. No other chain's verdict counts. */
  readonly trust: string;
  /** `optional` admits a client without one, and `unverified` also one whose certificate is not valid. */
  readonly mode: "required" | "optional" | "unverified";
  /** Matches the whole subject. */
  readonly subjectRegex: string | undefined;
  /** Where a refused client is redirected. Without it, it gets 400. */
  readonly errorPage: HeaderValue | undefined;
  /** The backend gets the whole certificate. */
  readonly isForwarded: boolean;
}

/** A token bucket in each Envoy, or one there for each client. */
export interface LocalRateLimit extends TokenBucket {
  readonly status: number;
  readonly headers: readonly Header[];
  readonly perClient?: PerClient;
}

export interface PerClient {
  /** If absent, clients are told apart by their addresses. */
  readonly header?: string | undefined;
  readonly exempt: readonly CidrRange[];
  /** A second bucket for each client, whose period is a multiple of the first one's. */
  readonly also?: TokenBucket | undefined;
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

export interface GlobalRateLimit {
  readonly service: PolicyUpstream;
  /** What the rate limit service is sent about a request. */
  readonly descriptors: readonly (readonly DescriptorEntry[])[];
}

/** A route's use of an authorization server. The server's settings are in the filter chain. */
export interface ExtAuth {
  readonly server: PolicyUpstream;
  /** Envoy's context extensions, sorted by key. */
  readonly context: readonly (readonly [string, string])[];
  readonly onlyOn?: Scheme | undefined;
}

/** A route's use of a JWT provider. The provider's settings are in the filter chain. */
export interface JwtRequirement {
  readonly provider: string;
  /** Absent for a local JWKS. */
  readonly jwksServer: Upstream | undefined;
  /** The token stays in the request. */
  readonly isForwarded?: true;
  readonly onlyOn?: Scheme | undefined;
}

/** What a TLS host's routes may require, and Envoy 1.38 accepts only in the filter chain. */
export interface ChainPolicy {
  readonly extAuthServer?: ExtAuthServer | undefined;
  readonly jwtProviders?: readonly JwtProvider[] | undefined;
}

export interface HeaderNameMatch {
  readonly kind: "exact" | "prefix" | "suffix" | "contains";
  readonly value: string;
}

export interface ExtAuthSettings {
  readonly failOpen: boolean;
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
        readonly allowedHeaders: readonly HeaderNameMatch[];
        readonly allowedUpstreamHeaders: readonly HeaderNameMatch[];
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
  readonly cacheDuration: number | undefined;
}

export interface JwtProvider {
  readonly name: string;
  readonly issuer: string | undefined;
  readonly audiences: readonly string[];
  readonly forward: boolean;
  /** A string is a local JWKS. */
  readonly jwks: RemoteJwks | string;
}
