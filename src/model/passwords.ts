/* Basic auth and API keys, and what the controller and the sidecar must agree on. */

export interface BasicAuth {
  /** The Secret's `namespace/name`. */
  readonly secret: string;
  /** A `File` has htpasswd lines under the key `auth`. In a `Map`, each entry is a user's name and hash. */
  readonly layout: "File" | "Map";
  /** Lines of `user:hash`, each usable and each for another user. */
  readonly users: string;
  /** Envoy cannot do this check itself. */
  readonly needsSidecar: boolean;
  readonly realm: string;
  /** The request header that gets the user's name. */
  readonly userHeader?: string | undefined;
}

export interface ApiKeySource {
  readonly kind: "header" | "query" | "cookie";
  readonly name: string;
}

export interface ApiKeyAuth {
  /** The Secret's `namespace/name`. */
  readonly secret: string;
  /** No two have the same key. */
  readonly credentials: readonly { readonly client: string; readonly key: string }[];
  /** The first that a request has is used. */
  readonly sources: readonly ApiKeySource[];
  /** The request header that gets the client's name. */
  readonly clientHeader?: string | undefined;
}

/** What Envoy sends the sidecar with each request, so that the sidecar needs no controller and keeps no state. */
export type PasswordCheck = Record<"users" | "realm" | "userHeader" | "namespace" | "object", string>;

export type HashKind = "bcrypt" | "md5" | "sha1";

const HASH_FORMATS: Readonly<Record<HashKind, RegExp>> = {
  bcrypt: /^\$2[aby]\$(0[4-9]|[12]\d|3[01])\$[./A-Za-z0-9]{53}$/,
  md5: /^\$(apr)?1\$[!-#%-~]{0,8}\$[./A-Za-z0-9]{22}$/,
  sha1: /^\{SHA\}[+/A-Za-z0-9]{27}=$/,
};

/** Undefined for a hash that we cannot check. */
export function hashKind(hash: string): HashKind | undefined {
  return (Object.keys(HASH_FORMATS) as HashKind[]).find((kind) => HASH_FORMATS[kind].test(hash));
}

/** Each step doubles the time, and a hash cannot be interrupted. One of this cost takes about a third of a second. */
export const MAX_BCRYPT_COST = 12;

/** A hash's bcrypt cost. The other kinds count as bcrypt's lowest. */
export function costOf(hash: string): number {
  return hashKind(hash) === "bcrypt" ? Number(hash.slice(4, 6)) : 4;
}
