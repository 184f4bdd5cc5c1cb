/** Milliseconds. `Infinity` switches a timeout off, and `undefined` leaves Envoy's default. */
export type Timeout = number | undefined;

/** A header's value: plain text, and variables that Envoy fills in. */
export type HeaderValue = readonly ({ readonly text: string } | { readonly variable: string })[];

export interface Header {
  readonly name: string;
  readonly value: HeaderValue;
}

export interface HeaderEdits {
  readonly set: readonly Header[];
  /** Beside any value that the header has. */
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
}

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

export interface CookieRewrite {
  readonly name: string;
  readonly path?: string;
  readonly domain?: string;
  readonly sameSite?: string;
  readonly secure?: boolean;
}

export interface Backend {
  readonly upstream: Upstream;
  /** Above zero. */
  readonly weight: number;
  readonly headers: HeaderPolicy;
  /** In place of its route's. */
  readonly cookies?: readonly CookieRewrite[] | undefined;
}

export interface Retry {
  readonly count: number;
  readonly on: readonly string[];
  readonly statusCodes: readonly number[];
  readonly perTryTimeout: Timeout;
  /** The first pause, in milliseconds. */
  readonly backoff?: number | undefined;
}

/** Gets a copy of some requests, and its answers are thrown away. */
export interface Mirror {
  readonly upstream: Upstream;
  /** From 0 to 1. */
  readonly share: number;
}

export interface Cors {
  /** Each is a whole origin, or a regex for one. */
  readonly origins: readonly ({ readonly exact: string } | { readonly regex: string })[];
  readonly methods: readonly string[];
  readonly headers: readonly string[];
  readonly exposedHeaders: readonly string[];
  readonly allowsCredentials: boolean;
  readonly maxAgeSeconds: number | undefined;
  readonly allowsPrivateNetwork?: boolean | undefined;
  /** A preflight from any other origin goes on to the backend. */
  readonly forwardsStrangers?: boolean | undefined;
}

export interface HashPolicy {
  readonly kind: "cookie" | "header" | "query" | "address";
  readonly name: string;
  /** If it gives a hash, the later ones are skipped. */
  readonly isFinal: boolean;
}

/** Which of a backend's redirects Envoy follows itself. */
export interface InternalRedirect {
  readonly most: number | undefined;
  readonly statuses: readonly number[];
  readonly acrossSchemes: "Always" | "Never" | "SafeOnly";
  readonly stopsAtRepeat: boolean;
}

export interface Forward {
  readonly kind: "forward";
  readonly backends: readonly Backend[];
  /** Whether the author gave any weight above zero, only zeros, or none. The last two share equally. */
  readonly weights: "given" | "zero" | "none";
  readonly headers: HeaderPolicy;
  readonly responseTimeout: Timeout;
  readonly idleTimeout: Timeout;
  readonly retry: Retry | undefined;
  readonly websockets: boolean;
  /** Takes the place of the matched prefix. */
  readonly newPrefix?: string | undefined;
  /** Takes the place of the whole path. */
  readonly path?: string | undefined;
  readonly mirrors?: readonly Mirror[] | undefined;
  readonly cors?: Cors | undefined;
  readonly hashOn?: readonly HashPolicy[] | undefined;
  readonly cookies?: readonly CookieRewrite[] | undefined;
  readonly following?: InternalRedirect | undefined;
}

export interface Redirect {
  readonly kind: "redirect";
  readonly status: number;
  readonly scheme: string | undefined;
  readonly host: string | undefined;
  readonly port: number | undefined;
  readonly path: string | undefined;
  readonly newPrefix: string | undefined;
  readonly responseHeaders?: HeaderEdits | undefined;
}

export interface DirectResponse {
  readonly kind: "respond";
  readonly status: number;
  readonly body?: string | undefined;
}

export type SingleAction = Forward | Redirect | DirectResponse;

/** Draws one of several actions by weight, for backends that differ in more than their headers. */
export interface WeightedAction {
  readonly kind: "draw";
  readonly actions: readonly { readonly weight: number; readonly action: SingleAction }[];
}

export type Action = SingleAction | WeightedAction;

export const unavailable: DirectResponse = { kind: "respond", status: 503 };
export const internalError: DirectResponse = { kind: "respond", status: 500 };
export const badGateway: DirectResponse = { kind: "respond", status: 502 };

export function totalWeight(parts: readonly { readonly weight: number }[]): number {
  return parts.reduce((sum, { weight }) => sum + weight, 0);
}

export function backendsOf(action: Action): readonly Backend[] {
  if (action.kind === "draw") return action.actions.flatMap((lot) => backendsOf(lot.action));
  return action.kind === "forward" ? action.backends : [];
}

/** All that it sends requests to, mirrors too. */
export function upstreamsOf(action: Action): Upstream[] {
  if (action.kind === "draw") return action.actions.flatMap((lot) => upstreamsOf(lot.action));
  if (action.kind !== "forward") return [];
  return [...action.backends, ...(action.mirrors ?? [])].map(({ upstream }) => upstream);
}

/** Carries a plain request to its route table inside Envoy, so no object may test or edit it. */
export const SHARD_HEADER = "x-bulkhead-shard";
