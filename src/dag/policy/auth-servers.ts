/* What the policies that carry an authorization server in the route have in common. */
import type { Limits } from "../../config/index.ts";
import type { AuthServer, Policy, Timeout, Upstream } from "../../model/index.ts";
import {
  quote,
  RESERVED_HEADER_PREFIX,
  SPELLING_LIMITS,
  UNSETTABLE_REQUEST_HEADERS,
  withDashes,
} from "../../model/index.ts";
import { digest } from "../../proto/resource.ts";
import type { Findings } from "../findings.ts";
import { boundTimeout } from "../limits.ts";
import { isToken } from "../text.ts";
import type { PolicyDescriptor } from "./descriptor.ts";
import { clientRequirement } from "./layer.ts";

export const INVALID_AUTH = "AuthError/AuthPolicyNotValid";

/** Each server must admit the request, the outermost first. */
export function authServers(
  name: string,
  fields: PolicyDescriptor<unknown>["fields"],
): PolicyDescriptor<readonly AuthServer[]> {
  return {
    name,
    fields,
    controlsAccess: true,
    combine: (outer, inner) => [...outer, ...inner],
    pausingFilters: (servers) => servers.length,
    // A digest, because a header for the server may hold a credential.
    requirements: (servers) => servers.map((server) => clientRequirement(name, digestOf(server))),
    upstreams: (servers) => servers.map(({ upstream, failOpen }) => ({ upstream, isRequired: !failOpen })),
    describe: (servers) => servers.map(describeServer).join(", and "),
  };
}

/** A Gateway's policy is on thousands of routes. */
const digests = new WeakMap<AuthServer, string>();

/** Of all that decides whom it admits. That is equal for two namespaces that ask one URL in the same way. */
function digestOf(server: AuthServer): string {
  const { upstream, call, failOpen, headersToServer, body } = server;
  const where = [upstream.dns?.host ?? upstream.endpoints, upstream.port, upstream.tls?.validation];
  const known = digests.get(server) ?? digest(JSON.stringify([where, call, failOpen, headersToServer, body]));
  digests.set(server, known);
  return known;
}

function describeServer({ upstream: { dns, namespace, service, port }, signIn }: AuthServer): string {
  const server = dns ? `${dns.host}:${port}` : `Service ${namespace}/${service}:${port}`;
  return `${server} must admit the request${signIn ? ", or the client is sent to sign in" : ""}`;
}

/** The calls get a cluster of their own, whose script completes them. One that reached no server is tried once more. */
export function callsTo(upstream: Upstream, { bounds }: Limits): Pick<AuthServer, "upstream" | "retries"> {
  return { upstream: { ...upstream, forwardAuth: true }, retries: Math.min(1, bounds.retries?.max ?? 1) };
}

/** For the servers that are a Gateway's backends: an ExtensionService, and the Service of an ExternalAuth filter. */
export function withClientKeyPair(policy: Policy, clientKeyPair: string | undefined): Policy {
  const { authorization, externalAuth } = policy;
  if (!authorization && !externalAuth) return policy;
  const presenting = (server: AuthServer): AuthServer => {
    const { upstream } = server;
    return upstream.tls
      ? { ...server, upstream: { ...upstream, tls: { ...upstream.tls, clientKeyPair } } }
      : server;
  };
  return {
    ...policy,
    ...(authorization && { authorization: authorization.map(presenting) }),
    ...(externalAuth && { externalAuth: externalAuth.map(presenting) }),
  };
}

/** Long enough for a server that first refreshes a token at its provider. */
const DEFAULT_TIMEOUT = 10_000;
/** Envoy keeps this timeout in 32 bits. */
const LONGEST_TIMEOUT = 24 * 3_600_000;

export function checkTimeout(
  written: Timeout,
  limits: Limits,
  findings: Findings,
  byDefault: number = DEFAULT_TIMEOUT,
): number {
  const bounded = boundTimeout(written, "authorization", limits, findings, byDefault);
  return Math.min(bounded ?? byDefault, LONGEST_TIMEOUT);
}

/** Returns the name in lower case. */
export function readHeaderName(written: string, findings: Findings): string | undefined {
  if (isToken(written) && written.length <= SPELLING_LIMITS.nameLength) return written.toLowerCase();
  return findings.error("AuthError/AuthBadAllowedHeader", `${quote(written)} is not a header name`);
}

/** For a header that a policy or its server would set. */
export function readSettableName(written: string, findings: Findings): string | undefined {
  const name = readHeaderName(written, findings);
  if (!name || !isEnvoys(withDashes(name))) return name;
  return findings.error(
    "AuthError/AuthBadAllowedHeader",
    `${quote(written)} is a header that only Envoy may set`,
  );
}

function isEnvoys(name: string): boolean {
  return (
    [...UNSETTABLE_REQUEST_HEADERS, "host", "expect", "x-forwarded-client-cert"].includes(name) ||
    ["x-envoy-", RESERVED_HEADER_PREFIX].some((prefix) => name.startsWith(prefix))
  );
}

type NameReader = typeof readHeaderName;

export function readNames(written: readonly string[], read: NameReader, findings: Findings): string[] {
  return [...new Set(written.flatMap((name, index) => read(name, findings.at(index)) ?? []))];
}

const MOST_NAMES = 64;

/** The headers that only the server may set. Each of their spellings is removed from a request, so those must be few enough. */
export function readReservedNames(written: readonly string[], findings: Findings): string[] {
  const names = [...new Set(written.flatMap((name) => readSettableName(name, findings) ?? []))];
  const separators = names.map((name) => name.split(/[-_]/).length - 1);
  const spellings = separators.reduce((sum, count) => sum + 2 ** count, 0);
  if (names.length > MOST_NAMES)
    findings.error("AuthError/AuthBadAllowedHeader", `has more than ${MOST_NAMES} names`);
  else if (
    spellings > SPELLING_LIMITS.spellings ||
    separators.some((count) => count > SPELLING_LIMITS.separators)
  )
    findings.error(
      "AuthError/AuthBadAllowedHeader",
      "has too many dashes and underscores for each spelling to be removed from a request; list fewer or shorter names",
    );
  return names;
}
