import { z } from "zod";
import { parseAllowedUrl } from "../allowed-urls.ts";
import type { Feature, LimitedTimeout } from "../limits.ts";
import { key, type Section, section, timeSpan, uint32 } from "./fields.ts";

const NO_RANGE = { path: ["min"], error: "is above max" };

function isRange({ min = 0, max = Infinity }: { min?: number; max?: number }): boolean {
  return min <= max;
}

type Span = typeof timeSpan;

function span(subject: string, advice: string): Section<{ min: Span; max: Span }> {
  const bounds = section({
    min: timeSpan.refine((value) => value !== Infinity, "cannot be infinity"),
    max: timeSpan,
  });
  return key(bounds.refine(isRange, NO_RANGE), `A \`min\` and a \`max\` for ${subject}.`, advice, "no limit");
}

const optionalCount = uint32.optional();

function most(subject: string, advice: string): Section<{ max: typeof optionalCount }> {
  return key(section({ max: optionalCount }), `A \`max\` for ${subject}.`, advice, "no limit");
}

const choice = z.enum(["allow", "deny"]).optional();

const allowedUrl = z
  .string()
  .refine(
    parseAllowedUrl,
    "must be a URL such as https://auth.example.com/check, with no user, query or fragment",
  );

const limitKeys = {
  timeouts: section({
    response: span(
      "a route's response timeout",
      "Any `max` forbids `infinity`, and ends gRPC streams too. 5m suits APIs.",
    ),
    idle: span("a route's idle timeout", "A `max` of 1h keeps dead streams from piling up."),
    idleConnection: span(
      "how long unused connections to a backend stay",
      "A `max` of 1h bounds Envoy's sockets.",
    ),
    perTry: span("the timeout of one attempt", "A `min` of 50ms prevents storms of retries."),
    authorization: span("a host's authorization check", "A `max` of 5s bounds the requests that wait."),
    jwks: span("the fetch of a JWKS", "A `max` of 5s bounds the requests that wait."),
    healthCheck: span(
      "a health probe's timeout",
      "A route whose first probe is slow is Ready only after this time.",
    ),
    healthCheckInterval: span(
      "the time between health probes",
      "Every Envoy probes every endpoint, on its main thread. A `min` of 5s keeps that small.",
    ),
    jwksCache: span(
      "how long a fetched JWKS is kept",
      "A `min` of 1m prevents a fetch for each request. The `max` is how long a withdrawn key may still work.",
    ),
  } satisfies Record<LimitedTimeout, unknown>),
  retries: key(
    section({ min: uint32.optional(), max: uint32.optional() }).refine(isRange, NO_RANGE),
    "A `min` and a `max` for the count in a retry policy, and for the default retries. A `max` of 0 switches all off.",
    "Each retry multiplies the load on a failing backend. A `max` of 3 is plenty.",
    "no limit",
  ),
  authorizationBodyBytes: most(
    "`withRequestBody.maxRequestBytes` of a host's authorization",
    "Envoy buffers that much for each request in progress. 65536 suits signatures.",
  ),
  circuitBreakers: most(
    "each circuit breaker that a Service's annotation or an ExtensionService sets",
    "They decide how many of Envoy's sockets and waiting requests one backend may take. Envoy's default is 1024.",
  ),
  internalRedirects: most(
    "`maxInternalRedirects`, which is never clamped below 1",
    "Each one runs the request through Envoy again. 3 is plenty.",
  ),
  mirrors: most(
    "the mirrors that get a copy of one request",
    "Envoy buffers and sends each copy. 1 is enough for a trial, and 0 forbids mirrors.",
  ),
  gatewayReplicas: most(
    "the `replicas`, or the bounds of `autoscaling`, that a Gateway's own parameters ask for",
    "Each Envoy is a stream that every controller may have to serve. Its class's parameters are not limited.",
  ),
  allowedURLs: key(
    z.array(allowedUrl).default([]),
    "The URLs that a policy may make Envoy call, besides those of its namespace's Services. An entry allows its scheme, host and port, and its path with all below it. A host may start with `*.`. A namespace's list adds to this one.",
    "A tenant can read what such a server answers. List whole paths, such as `https://sso.example.com/oauth2/auth`.",
    "none",
  ),
  features: section({
    permitInsecure: key(
      choice,
      "`allow` or `deny` plain HTTP on a host that has TLS. Denied, it is redirected.",
      "ACME solvers work either way. Deny it where all must be encrypted.",
      "allow",
    ),
    externalName: key(
      choice,
      "`allow` or `deny` Services of type ExternalName. Denied, the backend is lost.",
      "They reach whatever Envoy can, so allow them by namespace.",
      "as `enableExternalNameService`",
    ),
    disableAuthorization: key(
      choice,
      "`allow` or `deny` switching off authorization or JWT. Denied, the access control still applies.",
      "Login pages need it. Deny it if `globalExtAuth` must see every request.",
      "allow",
    ),
    disableAccessLog: key(
      choice,
      "`allow` or `deny` leaving a route out of the access logs. Denied, its requests are logged.",
      "Health checks fill logs. Deny it if the log must show every request.",
      "allow",
    ),
    internalRedirect: key(
      choice,
      "`allow` or `deny` `internalRedirectPolicy`. Denied, the client gets the redirect.",
      "A redirect is only followed within its namespace. Deny it if one request must not become several.",
      "allow",
    ),
    crossNamespaceInclude: key(
      choice,
      "`allow` or `deny` including another namespace's HTTPProxy. Denied, the include answers 502.",
      "An include needs no consent, and serves the child without its usual host's access controls. `allowChildren` works either way.",
      "allow",
    ),
    lua: key(
      choice,
      "`allow` or `deny` `luaPolicy`. Denied, the route answers 503.",
      "A script has Envoy's privileges. Allow it only to those who may administer Envoy.",
      "deny",
    ),
    crossNamespaceExtensionService: key(
      choice,
      "`allow` or `deny` naming another namespace's ExtensionService. Denied, the routes that it protects answer 503.",
      "Allowed, any root can send its traffic to any team's server. `globalExtAuth` works either way.",
      "allow",
    ),
    remoteJWKS: key(
      choice,
      "`allow` or `deny` `remoteJWKS`. Denied, the routes that need the provider answer 503.",
      "Its URL makes Envoy send a GET to whatever it can reach. `localJWKS` works either way.",
      "allow",
    ),
  } satisfies Record<Feature, unknown>),
};

export type LimitKeys = z.output<z.ZodObject<typeof limitKeys>>;

export const limits = section({
  ...limitKeys,
  namespaces: key(
    z.record(z.string().regex(/^[a-z0-9][-a-z0-9]*$/), z.strictObject(limitKeys)).default({}),
    "By a namespace's name, any of the keys above for its objects. A `min` and its `max` are replaced together.",
    "Be strict above, and make the exceptions here.",
    "none",
  ),
});
