/* An authorization server whose settings are carried whole in a route, whichever API named it. */
import type { ExtAuthSettings, HeaderNameMatch, IpFilter } from "./access-control.ts";
import type { BasicAuth } from "./passwords.ts";
import type { Header, HeaderValue } from "./policy.ts";
import type { Upstream } from "./upstream.ts";

/** Joined for each request. A part that `isEncoded` becomes one value of a query, as by `encodeURIComponent`. */
export type UrlTemplate = readonly { readonly value: HeaderValue; readonly isEncoded?: true }[];

/** Envoy's `ext_authz` API. */
export interface GrpcCheck {
  readonly kind: "grpc";
  readonly authority: string;
  /** Sorted by key. */
  readonly context: readonly (readonly [string, string])[];
}

/** The client's own method, Host and path, the last after a prefix. Only 200 admits. */
export interface CopiedRequest {
  readonly kind: "copied";
  readonly pathPrefix: string;
}

/** A request to one URL, with headers that describe the client's. Any 2xx admits. */
export interface Subrequest {
  readonly kind: "subrequest";
  readonly method: string;
  readonly authority: string;
  readonly path: UrlTemplate;
  /** The client's own copies of these never reach the server. */
  readonly setHeaders: readonly Header[];
  /** More of the client's headers that the server must not see. */
  readonly hiddenHeaders: readonly string[];
  /** Otherwise a server that sees all headers still sees none with an underscore, which many read as a dash. */
  readonly showsUnderscores?: true;
  /** The headers of an approval that are added to the response. */
  readonly headersToClient: readonly string[];
  /**
   * If set, only 401 and 403 are refusals, and any other status is an error. The client then gets no body from
   * the server, and only these headers. Otherwise it gets any 3xx or 4xx whole.
   */
  readonly refusalHeaders?: readonly string[] | undefined;
}

export interface AuthServer extends Omit<ExtAuthSettings, "http"> {
  readonly upstream: Upstream;
  readonly call: GrpcCheck | CopiedRequest | Subrequest;
  /** In milliseconds. */
  readonly timeout: number;
  readonly retries: number;
  /** What the client gets if the server fails, or does not answer. */
  readonly statusOnError: 403 | 500 | 503;
  /** The client's headers that the server sees. All, if absent. */
  readonly headersToServer?: readonly HeaderNameMatch[] | undefined;
  /** The headers of an approval over HTTP that the backend gets. All, if absent. */
  readonly headersToBackend?: readonly HeaderNameMatch[] | undefined;
  /** Only the server may set these, so a client's copy is removed even if the approval has none. */
  readonly reservedHeaders: readonly string[];
  /** Where the client is sent in place of the server's 401. */
  readonly signIn?: UrlTemplate | undefined;
}

/** A request passes if it passes one of these. */
export interface AnyOf {
  readonly addresses: IpFilter | undefined;
  readonly password: BasicAuth | undefined;
  readonly server: AuthServer | undefined;
}

/** The route's own requests to a server carry its settings in headers with this prefix. */
export const RESERVED_HEADER_PREFIX = "x-bulkhead-";

/** These bound the work of removing the other spellings of the headers that one answer sets. */
export const SPELLING_LIMITS = { separators: 8, spellings: 1024, nameLength: 120 } as const;

export function exactNames(names: readonly string[]): HeaderNameMatch[] {
  return names.map((value) => ({ kind: "exact", value }));
}
