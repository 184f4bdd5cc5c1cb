import type {
  ClientCertificate,
  ExtAuth,
  GlobalRateLimit,
  IpFilter,
  JwtRequirement,
  LocalRateLimit,
  RealIp,
} from "./access-control.ts";
import type { DirectResponse } from "./action.ts";
import type { ErrorPage } from "./error-pages.ts";
import type { AnyOf, AuthServer } from "./forward-auth.ts";
import type { PathMatch, ValueMatch } from "./match.ts";
import type { ApiKeyAuth, BasicAuth } from "./passwords.ts";
import type { SessionPersistence } from "./session.ts";
import type { JwtVerification, Oidc, OidcSession } from "./sign-in.ts";
import type { HealthCheck, LoadBalancing, OutlierDetection, Timeout, Upstream } from "./upstream.ts";

/**
 * Everything that is done to a request besides its route's action, whichever API asked for it.
 * Each key needs a descriptor in dag/policy and a filter in envoy/filters, or the build fails.
 */
export interface Policy {
  readonly extAuth?: ExtAuth | undefined;
  /** The administrator's authorization server. */
  readonly globalExtAuth?: ExtAuth | undefined;
  readonly jwt?: JwtRequirement | undefined;
  readonly apiKeyAuth?: readonly ApiKeyAuth[] | undefined;
  readonly basicAuth?: readonly BasicAuth[] | undefined;
  /** Those of RoutePolicies. Each must pass. */
  readonly jwtVerifications?: readonly JwtVerification[] | undefined;
  /** A route with more than one answers 5xx. */
  readonly oidc?: readonly Oidc[] | undefined;
  readonly oidcSession?: OidcSession | undefined;
  /** On a host that several namespaces share, if any has sign-in. */
  readonly hidesSessionCookies?: true | undefined;
  /** A RoutePolicy's `authorization`. In this list and the next two, each server must admit the request. */
  readonly authorization?: readonly AuthServer[] | undefined;
  readonly forwardAuth?: readonly AuthServer[] | undefined;
  /** Gateway API's filter. */
  readonly externalAuth?: readonly AuthServer[] | undefined;
  readonly anyOf?: AnyOf | undefined;
  readonly clientCertificate?: ClientCertificate | undefined;
  readonly ipFilter?: IpFilter | undefined;
  readonly refusedPaths?: readonly RefusedPath[] | undefined;
  readonly localRateLimit?: LocalRateLimit | undefined;
  readonly globalRateLimit?: GlobalRateLimit | undefined;
  readonly lua?: LuaScripts | undefined;
  /** The Lua scripts of RoutePolicies. All run, the outermost first. */
  readonly scripts?: readonly string[] | undefined;
  readonly realIp?: RealIp | undefined;
  readonly tracing?: Tracing | undefined;
  readonly accessLog?: { readonly isDisabled: boolean } | undefined;
  readonly responseRewrites?: ResponseRewrites | undefined;
  readonly bodyLimit?: BodyLimit | undefined;
  readonly errorPages?: readonly ErrorPage[] | undefined;
  readonly cors?: Cors | undefined;
  readonly forwardedHeaders?: ForwardedHeaders | undefined;
  /** The value of Strict-Transport-Security. */
  readonly hsts?: { readonly value: string; readonly onlyOn: "https" } | undefined;
  /** Added to a response unless it is an error, as by nginx's `add_header`. */
  readonly successHeaders?: readonly Header[] | undefined;
  readonly uncompressed?: true | undefined;
  readonly headers?: HeaderPolicy | undefined;
  readonly rewrite?: PathRewrite | undefined;
  readonly timeouts?: Timeouts | undefined;
  readonly retry?: Retry | undefined;
  readonly websockets?: Websockets | undefined;
  readonly mirrors?: readonly Mirror[] | undefined;
  readonly loadBalancer?: LoadBalancer | undefined;
  readonly healthCheck?: HealthCheck | undefined;
  readonly outlierDetection?: Partial<OutlierDetection> | undefined;
  readonly sessionPersistence?: SessionPersistence | undefined;
  readonly cookieRewrites?: readonly CookieRewrite[] | undefined;
  readonly internalRedirect?: InternalRedirect | undefined;
  /** The merge makes it the route's action. */
  readonly directResponse?: DirectResponse | undefined;
  readonly stripsTrailingSlash?: true | undefined;
}

export type PolicyKey = keyof Policy;
export type PolicyValue<Key extends PolicyKey> = NonNullable<Policy[Key]>;

export const NO_POLICY: Policy = {};

export type Scheme = "http" | "https";

/** Leaves out the policies that are only for the other scheme. */
export function policyOn(scheme: Scheme, policy: Policy): Policy {
  const entries = Object.entries(policy);
  const applying = entries.filter(([, value]) => (value?.onlyOn ?? scheme) === scheme);
  return applying.length === entries.length ? policy : Object.fromEntries(applying);
}

/** A server that Envoy calls for a policy, such as a mirror or an authorization server. */
export interface PolicyUpstream {
  readonly upstream: Upstream;
  /** Requests fail while it has no endpoint. */
  readonly isRequired: boolean;
}

/** A header's value: plain text, and variables that Envoy fills in. */
export type HeaderValue = readonly ({ readonly text: string } | { readonly variable: string })[];

export interface Header {
  readonly name: string;
  readonly value: HeaderValue;
  /** Set for a header that backends trust: the namespace of its author, whose Services alone may get it. */
  readonly onlyTo?: string;
}

export interface HeaderEdits {
  readonly set: readonly Header[];
  /** Appended to any value that the header already has. */
  readonly add?: readonly Header[];
  readonly remove: readonly string[];
}

export interface HeaderPolicy {
  readonly request?: HeaderEdits | undefined;
  readonly response?: HeaderEdits | undefined;
  /** The Host that the backend sees. */
  readonly host?: string | undefined;
  /** The request header whose value becomes that Host. */
  readonly hostFromHeader?: string | undefined;
  /** Until the merge: the headers that some of the route's backends edit themselves. */
  readonly editedByBackends?: { readonly request: readonly string[]; readonly response: readonly string[] };
  /** During the merge: the outer layers' edits of those. On the route, Envoy would apply them over a backend's. */
  readonly underBackends?: HeaderPolicy;
}

/** The request headers by which ingress-nginx tells a backend about the client. */
export interface ForwardedHeaders {
  /** The host and port that a proxy in front has sent are passed on. */
  readonly trustsProxy: boolean;
  /** X-Forwarded-For keeps what came, and is not replaced by the client's address. */
  readonly appendsAddress: boolean;
  /** Headers with an underscore in their name are dropped. */
  readonly dropsUnderscores: boolean;
}

export interface PathRewrite {
  /** Replaces the matched prefix. */
  readonly newPrefix?: string | undefined;
  /** Replaces the whole path. */
  readonly path?: string | undefined;
  readonly regex?: RegexRewrite | undefined;
  /** Until the merge, which picks the one for the route's match. */
  readonly replacements?: readonly PrefixReplacement[];
}

/** An empty `prefix` applies to whatever prefix the route ends up with. */
export interface PrefixReplacement {
  readonly prefix: string;
  readonly replacement: string;
}

/** Replaces a path that matches `pattern` as a whole. Any other path stays as it is. */
export interface RegexRewrite {
  readonly pattern: string;
  /** Plain text, and the numbers of the pattern's groups. */
  readonly replacement: readonly (string | number)[];
}

/** Requests that match a route and get 403, because its backend may read their path as one that the route does not offer. */
export interface RefusedPath {
  readonly reason: "dot-segment" | "protected-path" | "blocked";
  /** The path must match all of these, and none of `except`. */
  readonly regexes: readonly string[];
  readonly except: readonly PathMatch[];
  readonly headers: readonly ValueMatch[];
  readonly onlyOn: Scheme | undefined;
}

export interface BodyLimit {
  /** Zero for no limit. */
  readonly bytes: number;
  /** The route did not ask for it, so a RoutePolicy's replaces it. */
  readonly isDefault?: true;
  /** Set for an Envoy that cannot count a body as it streams: what happens to one that has no Content-Length. */
  readonly withoutLength?: "buffer" | "pass";
}

export interface Timeouts {
  readonly response: Timeout;
  readonly idle: Timeout;
  /** Those of the two that nobody wrote, and that an outer layer may therefore set. */
  readonly defaults?: readonly ("response" | "idle")[];
  readonly idleConnection?: Timeout;
  readonly connect?: Timeout;
}

/** `byDefault` allows them unless an outer layer says otherwise. */
export type Websockets = true | "byDefault" | "off";

/** Envoy's retry conditions under which the backend has not processed the request. */
export const BEFORE_REQUEST: readonly string[] = [
  "connect-failure",
  "refused-stream",
  "reset-before-request",
];

/** Replaces the default retry. */
export interface Retry {
  readonly count: number;
  readonly on: readonly string[];
  /** Further conditions, for the methods other than POST, PATCH and LOCK. */
  readonly onIfIdempotent?: readonly string[] | undefined;
  /** Nobody wrote any of it, so an outer layer replaces it. */
  readonly isDefault?: boolean;
  /** Nobody wrote `on`, so an outer layer may set it. */
  readonly hasDefaultConditions?: boolean;
  readonly statusCodes: readonly number[];
  readonly perTryTimeout: Timeout;
  /** The base interval, in milliseconds. */
  readonly backoff?: number | undefined;
  /** As by default, a GET, HEAD or OPTIONS is also retried after a reset. */
  readonly repeatsSafeMethods?: boolean;
  /** `perTryTimeout` lasts until the response's last byte, and not its first. */
  readonly timesWholeResponse?: boolean;
}

/** Gets a copy of some requests. Its responses are discarded. */
export interface Mirror {
  readonly upstream: Upstream;
  /** From 0 to 1. */
  readonly share: number;
  /** Otherwise Envoy adds `-shadow` to the copy's Host. */
  readonly keepsHost?: true;
  /** The copy's Host, in place of either. */
  readonly host?: string;
}

export interface Cors {
  readonly allowOrigins: readonly ({ readonly exact: string } | { readonly regex: string })[];
  readonly allowMethods: readonly string[];
  readonly allowHeaders: readonly string[];
  readonly exposeHeaders: readonly string[];
  readonly allowCredentials: boolean;
  readonly maxAgeSeconds: number | undefined;
  readonly allowPrivateNetwork?: boolean | undefined;
  /** A preflight from an origin that is not allowed goes on to the backend. */
  readonly forwardNotMatchingPreflights?: boolean | undefined;
}

/** With nothing set, round robin. */
export interface LoadBalancer {
  readonly strategy?: LoadBalancing["strategy"];
  readonly hashPolicies?: readonly HashPolicy[];
}

export interface HashPolicy {
  /** Envoy sets a `cookie` that a request lacks, and not a `sentCookie`. A `path` has no query. */
  readonly kind: "cookie" | "sentCookie" | "header" | "path" | "query" | "address";
  readonly name: string;
  /** If it yields a hash, the later ones are skipped. */
  readonly terminal: boolean;
}

export interface Tracing {
  /** As configured if absent. */
  readonly samplingPercent?: number | undefined;
  readonly operation?: HeaderValue | undefined;
}

export interface Replacement {
  readonly from: string;
  readonly to: string;
}

export type ResponseRewrites = {
  readonly [Part in "location" | "cookieDomain" | "cookiePath"]?: Replacement | undefined;
};

export interface CookieRewrite {
  readonly name: string;
  readonly path?: string;
  readonly domain?: string;
  readonly sameSite?: string;
  readonly secure?: boolean;
}

/** Which of a backend's redirects Envoy follows itself. */
export interface InternalRedirect {
  readonly maxRedirects: number | undefined;
  readonly statusCodes: readonly number[];
  readonly crossScheme: "Always" | "Never" | "SafeOnly";
  readonly denyRepeatedRoute: boolean;
}

/** Both run, the host's first. */
export interface LuaScripts {
  readonly host?: string;
  readonly route?: string;
}
