import { configMapKey, objectKey, type RoutePolicy } from "../../api/index.ts";
import type { Policy, PolicyKey, PolicyValue } from "../../model/index.ts";
import type { Context } from "../context.ts";
import type { Findings } from "../findings.ts";
import { secretKeys } from "../refs/secrets.ts";
import { accessLog } from "./access-log.ts";
import { anyOf } from "./any-of.ts";
import { apiKeyAuth } from "./api-key-auth.ts";
import { authorization } from "./authorization.ts";
import { basicAuth } from "./basic-auth.ts";
import { bodyLimit } from "./body-limit.ts";
import { clientCertificate } from "./client-certificate.ts";
import { cookieRewrites } from "./cookie-rewrites.ts";
import { cors } from "./cors.ts";
import type { Level, PolicyDescriptor, PolicySpec } from "./descriptor.ts";
import { directResponse } from "./direct-response.ts";
import { errorPages } from "./error-pages.ts";
import { extAuth, globalExtAuth } from "./ext-auth.ts";
import { externalAuth, forwardAuth } from "./forward-auth.ts";
import { forwardedHeaders, hsts, successHeaders, uncompressed } from "./forwarded-headers.ts";
import { globalRateLimit } from "./global-rate-limit.ts";
import { headers } from "./headers.ts";
import { healthCheck } from "./health-checks.ts";
import { internalRedirect } from "./internal-redirect.ts";
import { ipFilter } from "./ip-filter.ts";
import { jwt } from "./jwt.ts";
import { jwtVerifications } from "./jwt-verification.ts";
import type { PolicyLayer } from "./layer.ts";
import { attempt } from "./layer.ts";
import { loadBalancer } from "./load-balancing.ts";
import { localRateLimit } from "./local-rate-limit.ts";
import { lua, scripts } from "./lua.ts";
import { mirrors } from "./mirrors.ts";
import { hidesSessionCookies, oidc, oidcSession } from "./oidc.ts";
import { outlierDetection } from "./outlier-detection.ts";
import { realIp } from "./real-ip.ts";
import { refusedPaths } from "./refused-paths.ts";
import { responseRewrites } from "./response-rewrites.ts";
import { retry } from "./retry.ts";
import { rewrite } from "./rewrite.ts";
import { sessionPersistence } from "./session-persistence.ts";
import { timeouts } from "./timeouts.ts";
import { tracing } from "./tracing.ts";
import { stripsTrailingSlash } from "./trailing-slash.ts";
import { websockets } from "./websockets.ts";

/** The order is that in which an object's problems are reported. Envoy's is in envoy/filters. */
export const policies: { readonly [Key in PolicyKey]: PolicyDescriptor<PolicyValue<Key>> } = {
  basicAuth,
  apiKeyAuth,
  extAuth,
  globalExtAuth,
  jwt,
  jwtVerifications,
  oidc,
  oidcSession,
  hidesSessionCookies,
  authorization,
  forwardAuth,
  externalAuth,
  anyOf,
  clientCertificate,
  ipFilter,
  refusedPaths,
  localRateLimit,
  globalRateLimit,
  lua,
  scripts,
  tracing,
  realIp,
  accessLog,
  responseRewrites,
  bodyLimit,
  errorPages,
  cors,
  forwardedHeaders,
  hsts,
  successHeaders,
  uncompressed,
  headers,
  rewrite,
  timeouts,
  retry,
  websockets,
  mirrors,
  loadBalancer,
  healthCheck,
  outlierDetection,
  sessionPersistence,
  cookieRewrites,
  internalRedirect,
  directResponse,
  stripsTrailingSlash,
};

export const POLICY_KEYS = Object.keys(policies) as readonly PolicyKey[];

const descriptors: readonly PolicyDescriptor<unknown>[] = Object.values(policies);

function fieldsOf(isWanted: (policy: PolicyDescriptor<unknown>) => unknown): readonly (keyof PolicySpec)[] {
  return [...new Set(descriptors.filter(isWanted).flatMap(({ fields }) => fields))];
}

export const ACCESS_CONTROL_FIELDS = fieldsOf(({ controlsAccess }) => controlsAccess);
export const FORWARDING_FIELDS = fieldsOf(({ needsBackends }) => needsBackends);
export const POLICY_FIELDS = fieldsOf(() => true);

/** An empty list sets nothing. */
export function isSet(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : Boolean(value);
}

/** Reads each policy that has a `read`. `owner` names the object or the route, for messages. */
export function readPolicies(
  spec: PolicySpec,
  level: Level,
  owner: string,
  context: Context,
  findings: Findings,
): PolicyLayer {
  const written = POLICY_KEYS.filter(
    (key) => policies[key].read && policies[key].fields.some((field) => spec[field] !== undefined),
  );
  for (const key of written) policies[key].warnIfIgnored?.(spec, context.settings, findings);
  return Object.fromEntries(
    written.map((key) => [
      key,
      attempt(findings, owner, (own) => policies[key].read?.(spec, context, own, level)),
    ]),
  );
}

export function secretsOfPolicies(spec: PolicySpec, namespace: string): (string | undefined)[] {
  return descriptors.flatMap(({ secrets }) => secrets?.(spec, namespace) ?? []);
}

/** The keys of the Secrets and ConfigMaps that compiling a RoutePolicy may read. */
export function secretsOfRoutePolicy(
  { metadata: { namespace }, spec }: RoutePolicy,
  wanted = descriptors,
): string[] {
  const names = new Set(wanted.flatMap(({ configMaps }) => configMaps?.(spec) ?? []));
  return [
    ...secretKeys(
      wanted.flatMap(({ secrets }) => secrets?.(spec, namespace) ?? []),
      namespace,
    ),
    ...[...names].flatMap((name) => (name ? configMapKey(objectKey(namespace, name)) : [])),
  ];
}

export function regexesOfPolicies(spec: PolicySpec): string[] {
  return descriptors.flatMap(({ regexes }) => regexes?.(spec) ?? []);
}

export function partsCopiedToRoutes(spec: PolicySpec): unknown[] {
  return descriptors.flatMap(({ copiedToRoutes }) => (copiedToRoutes ? [copiedToRoutes(spec)] : []));
}

export function describePolicy<Key extends PolicyKey>(key: Key, policy: Policy): string | undefined {
  const value = policy[key];
  return value && policies[key].describe(value);
}

/** For a route that has no backends. */
export function withoutForwarding(layer: PolicyLayer): PolicyLayer {
  const keys = POLICY_KEYS.filter((key) => key in layer && !policies[key].needsBackends);
  return Object.fromEntries(keys.map((key) => [key, layer[key]]));
}
