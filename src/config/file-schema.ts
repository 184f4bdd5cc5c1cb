/* The configuration file. Its keys are Contour's where Contour has one. docs/configuration.md is made from this. */
import { z } from "zod";
import { parseDuration } from "../api/duration.ts";
import { CIPHERS, isCipherEntry } from "./ciphers.ts";
import { isLogField } from "./log-fields.ts";
import { ACCESS_LOG_LEVELS, defaultSettings, ON_INVALID_CHOICES, READY_MODES } from "./settings.ts";

const { envoy, gateway, ready, routing, status } = defaultSettings;

function section<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodPrefault<z.ZodObject<Shape, z.core.$strict>> {
  const object = z.strictObject(shape);
  return object.prefault({} as z.input<typeof object>);
}

function flag(description: string): z.ZodDefault<z.ZodBoolean> {
  return z.boolean().default(false).describe(description);
}

const DURATION_HELP = "must be a duration such as 30s or 1m30s";

function isDuration(text: string): boolean {
  return (parseDuration(text) ?? -1) >= 0;
}

// YAML reads a bare 0 as a number, and it is the one duration that needs no unit.
const durationText = z.preprocess((value) => (value === 0 ? "0" : value), z.string(DURATION_HELP));

/** Milliseconds. `0s` and nothing give the default; `shown` is that default in words. */
function timeout(
  fallback: number | undefined,
  shown: string,
  description: string,
): z.ZodType<number | undefined> {
  return durationText
    .refine(
      (text) => ["", "infinity", "infinite"].includes(text) || isDuration(text),
      `${DURATION_HELP}, or infinity`,
    )
    .optional()
    .transform((text = "") =>
      text.startsWith("infinit") ? Infinity : Math.ceil(parseDuration(text) ?? 0) || fallback,
    )
    .meta({ description, shownDefault: shown });
}

function wait(fallback: number, description: string): z.ZodType<number> {
  const isInRange = (text: string): boolean => {
    const milliseconds = parseDuration(text) ?? 0;
    return milliseconds >= 1000 && milliseconds <= 3_600_000;
  };
  return durationText
    .refine(isInRange, "must be a duration from 1s to 1h")
    .optional()
    .transform((text = "") => parseDuration(text) ?? fallback)
    .meta({ description, shownDefault: `${fallback / 1000}s` });
}

// Unquoted, YAML reads these as numbers.
const tlsVersion = z.preprocess(
  (value) => (typeof value === "number" ? String(value) : value),
  z.enum(["1.2", "1.3"]),
);

const tls = section({
  "minimum-protocol-version": tlsVersion
    .default(envoy.tls.minimumVersion)
    .describe("The oldest TLS that a host may offer: `1.2` or `1.3`."),
  "maximum-protocol-version": tlsVersion
    .default(envoy.tls.maximumVersion)
    .describe("The newest TLS that a host may offer."),
  "cipher-suites": z
    .array(z.string().refine(isCipherEntry, `must be one of ${CIPHERS.join(", ")}, or several as [A|B]`))
    .optional()
    .meta({
      description: "The ciphers for TLS 1.2, under BoringSSL's names.",
      shownDefault: "ECDHE with AES-GCM or ChaCha20",
    }),
}).refine((range) => range["minimum-protocol-version"] <= range["maximum-protocol-version"], {
  path: ["minimum-protocol-version"],
  error: "is above maximum-protocol-version",
});

const timeouts = section({
  "request-timeout": timeout(undefined, "infinity", "How long a client may take to send a whole request."),
  "connection-idle-timeout": timeout(
    envoy.timeouts.connectionIdle,
    "60s",
    "Closes a client's connection after this long with no request.",
  ),
  "stream-idle-timeout": timeout(undefined, "5m", "Ends a request after this long with no bytes either way."),
  "max-connection-duration": timeout(undefined, "infinity", "Drains a client's connection at this age."),
  "delayed-close-timeout": timeout(undefined, "1s", "How long Envoy waits for a client to close first."),
  "connection-shutdown-grace-period": timeout(
    undefined,
    "5s",
    "The time between the two GOAWAY frames that drain an HTTP/2 connection.",
  ),
  "connect-timeout": timeout(
    envoy.timeouts.connect,
    "2s",
    "How long connecting to a backend may take.",
  ).refine((value) => value !== Infinity, "cannot be switched off"),
});

const readiness = section({
  default: z
    .enum(READY_MODES)
    .default(ready.mode)
    .describe("For objects without the `bulkhead.dev/ready` annotation: `Full`, `IgnoreEndpoints` or `Off`."),
  "unconfirmed-after": wait(
    ready.unconfirmedAfter,
    "When `Pending` turns to `Unconfirmed` and names who is late.",
  ),
  "vanished-wait": wait(
    ready.vanishedWait,
    "How long an Envoy or a replica that has vanished is waited for.",
  ),
  "warming-timeout": wait(ready.warmingTimeout, "When a cluster that is still warming counts as refused."),
});

const gateways = section({
  controllerName: z
    .string()
    .regex(/^[a-z0-9][-.a-z0-9]*\/\S+$/, "must be a domain and a path, such as example.com/edge")
    .default(gateway.controllerName)
    .describe("GatewayClasses with this `controllerName` are ours."),
  gatewayRef: section({
    namespace: z.string().optional().describe("The namespace of that Gateway."),
    name: z
      .string()
      .optional()
      .describe("A Gateway that the Envoys of HTTPProxies serve, and that gets none of its own."),
  }).refine(({ namespace, name }) => !namespace === !name, "needs both namespace and name"),
});

export const configFile = z.strictObject({
  debug: flag("Logs in detail."),
  incluster: flag("Uses the Pod's service account."),
  kubeconfig: z.string().optional().meta({
    description: "The path of a kubeconfig.",
    shownDefault: "`$KUBECONFIG`, `~/.kube/config`, the service account",
  }),
  kubernetesClientQPS: z
    .number()
    .min(0)
    .optional()
    .describe("Limits API requests a second. Watches do not count."),
  kubernetesClientBurst: z
    .int()
    .min(0)
    .optional()
    .describe("How many API requests may go at once under that limit."),
  "ingress-status-address": z
    .string()
    .optional()
    .describe(
      "Addresses for `status.loadBalancer`, with commas between. Without it, those of Envoy's Service.",
    ),
  "envoy-service-name": z
    .string()
    .min(1)
    .default(status.envoyService.name)
    .describe("The name of that Service."),
  "envoy-service-namespace": z
    .string()
    .optional()
    .meta({ description: "Its namespace.", shownDefault: "our own" }),
  "accesslog-format": z
    .enum(["envoy", "json"])
    .default("envoy")
    .describe("`envoy`, which is lines of text, or `json`."),
  "accesslog-level": z
    .enum(ACCESS_LOG_LEVELS)
    .default(envoy.accessLogLevel)
    .describe("`info` logs all, `error` from status 300, `critical` from 500, and `disabled` nothing."),
  "json-fields": z
    .array(z.string().refine(isLogField, "must be a field's name in lower case, or name=%FORMAT%"))
    .optional()
    .describe("The fields of a JSON line: `name=%FORMAT%`, or a name such as `method` or `response_flags`."),
  "accesslog-format-string": z
    .string()
    .refine((format) => format === "" || format.endsWith("\n"), "must end in a newline")
    .optional()
    .describe("An Envoy format string for lines of text."),
  disablePermitInsecure: flag("Redirects to HTTPS even where a route has `permitInsecure`."),
  disableAllowChunkedLength: flag("Refuses a request that has both `Content-Length` and chunked encoding."),
  disableMergeSlashes: flag("Leaves `//` in a request's path."),
  server: section({}),
  tls,
  timeouts,
  network: section({
    "num-trusted-hops": z
      .int()
      .min(0)
      .max(2 ** 32 - 1)
      .default(envoy.trustedHops)
      .describe("How many proxies in front of Envoy may add to `X-Forwarded-For`."),
    "admin-port": z
      .int()
      .min(0)
      .max(65_535)
      .default(envoy.adminPort)
      .describe("Where Envoy serves its read-only admin pages, on loopback. 0 for nowhere."),
    "strip-trailing-host-dot": flag("Reads the Host `example.com.` as `example.com`."),
  }),
  gateway: gateways,
  ready: readiness,
  "on-invalid": z
    .enum(ON_INVALID_CHOICES)
    .default(routing.onInvalid)
    .describe("For objects without the `bulkhead.dev/on-invalid` annotation: `Drop` or `FallBack`."),
});

export type ConfigFile = z.output<typeof configFile>;

/** Contour's keys that we do not act on. Empty, they ask for nothing and pass; set, they are an error. */
export const unbuiltKeys: readonly string[] = [
  "cluster",
  "compression",
  "default-http-versions",
  "enableExternalNameService",
  "featureFlags",
  "globalExtAuth",
  "listener",
  "metrics",
  "omEnforcedHealthListener",
  "policy",
  "rateLimitService",
  "serverHeaderTransformation",
  "tls.envoy-client-certificate",
  "tls.fallback-certificate",
  "tracing",
];
