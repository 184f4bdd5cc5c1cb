import type { ValueMatch } from "./match.ts";
import type { PathRewrite, Policy } from "./policy.ts";
import type { Upstream } from "./upstream.ts";

export interface Backend extends Pick<Policy, "headers" | "cookieRewrites"> {
  readonly upstream: Upstream;
  /** Above zero, unless its action has `pins`. */
  readonly weight: number;
  /** Under session persistence, its requests are weighted afresh. */
  readonly keepsNoSessions?: true;
}

export interface Forward {
  readonly kind: "forward";
  readonly backends: readonly Backend[];
  /** Whether the author gave any weight above zero, only zeros, or none. The last two share equally. */
  readonly weights: "given" | "zero" | "none";
  /** The first header test that passes picks a backend by its index, whatever the weights. A session comes before these. */
  readonly pins?: readonly { readonly header: ValueMatch; readonly backend: number }[];
}

export interface Redirect extends PathRewrite {
  readonly kind: "redirect";
  readonly status: number;
  readonly scheme: string | undefined;
  readonly host: string | undefined;
  readonly port: number | undefined;
  /** Without `host` and `port`: the scheme's default port, which takes the place of one in the request's Host. */
  readonly defaultPort?: number | undefined;
  /** A final `/` is left out, unless a query follows it. */
  readonly stripsSlash?: true;
}

/** How plain HTTP is redirected, if not by a 301 to the same host, port and path. The request's port is dropped. */
export interface HttpsRedirect {
  readonly status: number;
  /** A final `/` is left out, unless a query follows it. */
  readonly stripsSlash: boolean;
  readonly port: number | undefined;
  /** A request that a trusted proxy received on HTTPS is served, if the route may be served on plain HTTP at all. */
  readonly trustsProxy: boolean;
}

export interface DirectResponse {
  readonly kind: "respond";
  readonly status: number;
  readonly body?: string | undefined;
}

export type SingleAction = Forward | Redirect | DirectResponse;

/** Picks one of several actions by weight, for backends that have filters of their own or do not resolve. */
export interface WeightedAction {
  readonly kind: "weighted";
  /** Each `policy` applies on top of the route's. */
  readonly actions: readonly {
    readonly weight: number;
    readonly action: SingleAction;
    readonly policy: Policy;
  }[];
}

export type Action = SingleAction | WeightedAction;

export const unavailable: DirectResponse = { kind: "respond", status: 503 };
/** For the paths of a host that no object wrote. */
export const NOT_FOUND: DirectResponse = { kind: "respond", status: 404 };
export const internalError: DirectResponse = { kind: "respond", status: 500 };
export const badGateway: DirectResponse = { kind: "respond", status: 502 };

export function totalWeight(parts: readonly { readonly weight: number }[]): number {
  return parts.reduce((sum, { weight }) => sum + weight, 0);
}

export function backendsOf(action: Action): readonly Backend[] {
  if (action.kind === "weighted") return action.actions.flatMap((part) => backendsOf(part.action));
  return action.kind === "forward" ? action.backends : [];
}

/** Envoy selects a request's route table by this header, so no object may match or edit it. */
export const SHARD_HEADER = "x-bulkhead-shard";

/**
 * Teams may share a connection to a backend, and a false length or upgrade would let one request run into the next.
 * The last makes Envoy keep statistics for each of its values, without bound.
 */
export const UNSETTABLE_REQUEST_HEADERS: readonly string[] = [
  ...["content-length", "transfer-encoding", "connection", "upgrade", "te"],
  "x-envoy-upstream-alt-stat-name",
];
