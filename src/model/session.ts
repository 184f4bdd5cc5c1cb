import type { Upstream } from "./upstream.ts";

/** Keeps a client on the backend and the endpoint that first answered it. Timeouts are in milliseconds. */
export interface SessionPersistence {
  /** Of the cookie or the header. The merge gives a route its own if this is empty. */
  readonly name: string;
  /** Absent if a header carries the session. */
  readonly cookie?: SessionCookie;
  readonly absoluteTimeout?: number | undefined;
  readonly idleTimeout?: number | undefined;
  /** Set where one route becomes several for Envoy: the backends of them all. */
  readonly backends?: readonly { readonly upstream: Upstream }[];
  /** Set for an Envoy before 1.40, whose routes cannot share a Lua VM. */
  readonly hasOwnVm?: boolean;
}

export interface SessionCookie {
  readonly path: string;
  readonly domain?: string | undefined;
  readonly sameSite?: string | undefined;
  /** If absent, it is Secure on HTTPS. */
  readonly secure?: boolean | undefined;
  /** Both are in seconds from the session's start. */
  readonly maxAge?: number | undefined;
  readonly expires?: number | undefined;
}

/** Each costs one more route in Envoy. A rule of Gateway API can have this many. */
export const MOST_PINNED_BACKENDS = 16;
