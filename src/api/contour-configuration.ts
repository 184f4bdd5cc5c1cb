/* A ContourConfiguration has the settings of the configuration file and of some flags, under other names. */
import { z } from "zod";
import { conditions } from "./conditions.ts";
import { describeSetting, GROUPS } from "./contour-configuration-descriptions.ts";
import { int32, integer } from "./fields.ts";
import { authorization } from "./httpproxy/authorization.ts";
import { globalRateLimit } from "./httpproxy/rate-limit.ts";

/** A field's path, the setting that it maps to (a key of the file, or a `--flag`), and its type. */
type Row = readonly [field: string, meaning: string, type: z.ZodType];

const [text, toggle, list] = [z.string(), z.boolean(), z.array(z.string())];
const [number, count] = [integer(), int32()];
const named = z.object({ namespace: text.describe("Its namespace."), name: text.describe("Its name.") });
const headers = z.object({
  set: z.record(text, text).optional().describe("The headers to set, as values by name."),
  remove: list.optional().describe("The names of headers to remove."),
});
const tag = z.object({
  tagName: text.describe("Its name."),
  literal: text.optional().describe("Its value."),
  requestHeaderName: text.optional().describe("The header that gives its value."),
});

function under(field: string, meaning: string, rows: readonly Row[]): Row[] {
  return rows.map((row) => [`${field}.${row[0]}`, meaning + row[1], row[2]]);
}

/** For fields that have the same name in the configuration file. */
function alike(shape: Readonly<Record<string, z.ZodType>>): Row[] {
  return Object.entries(shape).map(([name, type]) => [name, name, type]);
}

/** For fields whose key is their name with dashes. */
function dashed(shape: Readonly<Record<string, z.ZodType>>): Row[] {
  return Object.entries(shape).map(([name, type]) => [
    name,
    name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`),
    type,
  ]);
}

const endpoint = alike({ address: text, port: number });
const protocol = dashed({ minimumProtocolVersion: text, maximumProtocolVersion: text, cipherSuites: list });
const buffering = dashed({ maxRequestsPerConnection: count, "per-connection-buffer-limit-bytes": count });
const metrics: Row[] = [
  ...endpoint,
  ["tls.caFile", "ca-certificate-path", text],
  ["tls.certFile", "server-certificate-path", text],
  ["tls.keyFile", "server-key-path", text],
];
const { extensionRef, ...authorizationFields } = authorization.shape;

const envoyRows: Row[] = [
  ["clientCertificate", "tls.envoy-client-certificate", named],
  ["defaultHTTPVersions", "default-http-versions", list],
  ["service.name", "envoy-service-name", text],
  ["service.namespace", "envoy-service-namespace", text],
  ...under("http", "--envoy-service-http-", endpoint),
  ...under("https", "--envoy-service-https-", endpoint),
  ["http.accessLog", "--envoy-http-access-log", text],
  ["https.accessLog", "--envoy-https-access-log", text],
  ...under("health", "--stats-", endpoint),
  ...under("omEnforcedHealth", "omEnforcedHealthListener.", endpoint),
  ...under("metrics", "metrics.envoy.", metrics),
  ...under("logging", "", [
    ["accessLogFormat", "accesslog-format", text],
    ["accessLogFormatString", "accesslog-format-string", text],
    ["accessLogJSONFields", "json-fields", list],
    ["accessLogLevel", "accesslog-level", text],
  ]),
  ...under(
    "network",
    "network.",
    dashed({ adminPort: number, numTrustedHops: count, stripTrailingHostDot: toggle }),
  ),
  ...under(
    "timeouts",
    "timeouts.",
    dashed({
      connectTimeout: text,
      connectionIdleTimeout: text,
      connectionShutdownGracePeriod: text,
      delayedCloseTimeout: text,
      maxConnectionDuration: text,
      requestTimeout: text,
      streamIdleTimeout: text,
    }),
  ),
  ...under("cluster", "cluster.", [
    ...buffering,
    ...dashed({ dnsLookupFamily: text }),
    ...under("upstreamTLS", "upstream-tls.", protocol),
    ...under(
      "circuitBreakers",
      "circuit-breakers.",
      dashed({
        maxConnections: count,
        maxPendingRequests: count,
        maxRequests: count,
        maxRetries: count,
        perHostMaxConnections: count,
      }),
    ),
  ]),
  ...under("listener", "", [
    ...alike({
      "compression.algorithm": text,
      disableAllowChunkedLength: toggle,
      disableMergeSlashes: toggle,
      serverHeaderTransformation: text,
    }),
    ...under("tls", "tls.", protocol),
    ["useProxyProtocol", "--use-proxy-protocol", toggle],
  ]),
  ...under("listener", "listener.", [
    ...buffering,
    ...dashed({
      connectionBalancer: text,
      maxConnectionsPerListener: count,
      "socketOptions.tos": count,
      "socketOptions.trafficClass": count,
    }),
    ["httpMaxConcurrentStreams", "http2-max-concurrent-streams", count],
    ["maxRequestsPerIOCycle", "max-requests-per-io-cycle", count],
  ]),
];

export const configurationRows: readonly Row[] = [
  ...under("xdsServer", "--xds-", endpoint),
  ...under("xdsServer.tls", "--", [
    ["caFile", "contour-cafile", text],
    ["certFile", "contour-cert-file", text],
    ["keyFile", "contour-key-file", text],
    ["insecure", "insecure", toggle],
  ]),
  ...under("debug", "--debug-http-", endpoint),
  ...under("health", "--health-", endpoint),
  ...under("metrics", "metrics.contour.", metrics),
  ["ingress.classNames", "--ingress-class-name", list],
  ["ingress.statusAddress", "ingress-status-address", text],
  ["httpproxy.rootNamespaces", "--root-namespaces", list],
  ["httpproxy.disablePermitInsecure", "disablePermitInsecure", toggle],
  ["httpproxy.fallbackCertificate", "tls.fallback-certificate", named],
  ...alike({ "gateway.gatewayRef": named, enableExternalNameService: toggle, featureFlags: list }),
  ...under("policy", "policy.", [
    ...alike({ applyToIngress: toggle }),
    ...dashed({ requestHeaders: headers, responseHeaders: headers }),
  ]),
  ...under("globalExtAuth", "globalExtAuth.", [
    ["extensionRef", "extensionService", extensionRef],
    ...alike(authorizationFields),
  ]),
  ...under(
    "rateLimitService",
    "rateLimitService.",
    alike({
      extensionService: named,
      domain: text,
      failOpen: toggle,
      enableXRateLimitHeaders: toggle,
      enableResourceExhaustedCode: toggle,
      defaultGlobalRateLimitPolicy: globalRateLimit,
    }),
  ),
  ...under(
    "tracing",
    "tracing.",
    alike({
      extensionService: named,
      serviceName: text,
      includePodDetail: toggle,
      overallSampling: text,
      maxPathTagLength: count,
      customTags: z.array(tag),
    }),
  ),
  ...under("accessLogService", "accessLogService.", alike({ extensionService: named, logName: text })),
  ...under("envoy", "", envoyRows),
  ...alike({
    limits: z.object({}).meta({ "x-kubernetes-preserve-unknown-fields": true }),
    ready: z.record(text, text),
  }),
  ...dashed({ onInvalid: text }),
];

function schemaOf(rows: readonly Row[], prefix = ""): z.ZodObject {
  const names = new Set(rows.map(([field]) => field.replace(/\..*/, "")));
  const memberOf = (name: string): z.ZodType => {
    const [, meaning, type] = rows.find(([field]) => field === name) ?? [];
    if (type) return type.optional().describe(describeSetting(meaning ?? ""));
    const below = rows.filter(([field]) => field.startsWith(`${name}.`));
    const members = below.map(([field, ...rest]): Row => [field.slice(name.length + 1), ...rest]);
    return schemaOf(members, `${prefix}${name}.`)
      .optional()
      .describe(GROUPS[prefix + name] ?? "");
  };
  return z.object(Object.fromEntries([...names].map((name) => [name, memberOf(name)])));
}

export const contourConfigurationSpec = schemaOf(configurationRows).describe(
  "The settings of the controller and of its Envoys.",
);

export const contourConfigurationStatus = z
  .object({ conditions: conditions.optional().describe("Left to other controllers.") })
  .describe("Bulkhead writes nothing here. A fault stops its start, and is in its log.");
