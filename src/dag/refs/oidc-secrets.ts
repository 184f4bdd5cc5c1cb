/* The client secret of a sign-in, and the keys of its cookies. */
import { createHmac } from "node:crypto";
import { objectKey, type Secret } from "../../api/index.ts";
import type { Graph, Source } from "../../incremental/index.ts";
import type { Inputs } from "../inputs/index.ts";

const SHORTEST_COOKIE_SECRET = 32;

/** `echo` and editors leave a line break at the end, and some a BOM at the start. */
function entryOf({ data }: Secret, key: "client-secret" | "cookie-secret"): string | undefined {
  return data[key]?.trim();
}

/** Why the Secret cannot be used, if it cannot. */
export function oidcSecretFault(secret: Secret | undefined): string | undefined {
  if (!secret) return "does not exist";
  if (secret.isAssumed) return undefined;
  if (!entryOf(secret, "client-secret")) return "has no client-secret";
  const isShort = (entryOf(secret, "cookie-secret")?.length ?? Infinity) < SHORTEST_COOKIE_SECRET;
  return isShort ? `has a cookie-secret of under ${SHORTEST_COOKIE_SECRET} characters` : undefined;
}

/**
 * Every replica derives the same key. The Secret's UID is random, so neither a weak client secret nor another
 * namespace's copy of it gives the key away.
 */
function cookieKey(secret: Secret, sessionId: string): string {
  const seed = entryOf(secret, "cookie-secret") ?? `${secret.uid} ${entryOf(secret, "client-secret")}`;
  return createHmac("sha256", seed).update(sessionId).digest("base64url");
}

/** By the keys of `secretsOfSession`. */
export function defineOidcSecrets(graph: Graph, inputs: Inputs): Source<string> {
  return graph.derive((read, key) => {
    const [namespace = "", name = "", , sessionId] = key.split("/");
    const secret = read(inputs.secrets, objectKey(namespace, name));
    if (!secret || oidcSecretFault(secret)) return undefined;
    return sessionId ? cookieKey(secret, sessionId) : entryOf(secret, "client-secret");
  });
}
