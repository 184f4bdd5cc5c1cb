/** Milliseconds. `Infinity` switches a timeout off, and `undefined` leaves Envoy's default. */
export type Timeout = number | undefined;

/** A header's value: plain text, and variables that Envoy fills in. */
export type HeaderValue = readonly ({ readonly text: string } | { readonly variable: string })[];

export interface HeaderEdits {
  readonly set: readonly { readonly name: string; readonly value: HeaderValue }[];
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

export interface UpstreamTls {
  readonly sni: string | undefined;
  /** Absent: any certificate is taken. */
  readonly validation: { readonly authority: string; readonly subjectNames: readonly string[] } | undefined;
}

export interface ConnectionLimits {
  readonly connections?: number;
  readonly connectionsPerEndpoint?: number;
  readonly pendingRequests?: number;
  readonly requests?: number;
  readonly retries?: number;
}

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
  readonly limits: ConnectionLimits | undefined;
}

export interface Backend {
  readonly upstream: Upstream;
  /** Above zero. */
  readonly weight: number;
  readonly headers: HeaderPolicy;
}

export interface Retry {
  readonly count: number;
  readonly on: readonly string[];
  readonly statusCodes: readonly number[];
  readonly perTryTimeout: Timeout;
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
  readonly newPrefix?: string;
}

export interface Redirect {
  readonly kind: "redirect";
  readonly status: number;
  readonly scheme: string | undefined;
  readonly host: string | undefined;
  readonly port: number | undefined;
  readonly path: string | undefined;
  readonly newPrefix: string | undefined;
}

export interface Respond {
  readonly kind: "respond";
  readonly status: number;
  readonly body?: string | undefined;
}

export type Action = Forward | Redirect | Respond;

export const unavailable: Respond = { kind: "respond", status: 503 };
export const badGateway: Respond = { kind: "respond", status: 502 };

export function backendsOf(action: Action): readonly Backend[] {
  return action.kind === "forward" ? action.backends : [];
}

/** Carries a plain request to its route table inside Envoy, so no object may test or edit it. */
export const SHARD_HEADER = "x-bulkhead-shard";
