/*
 * The settings that the leader publishes in a ConfigMap, so that `status`, `wait`, `explain` and `check` need no flags.
 * Any user of the cluster may read them. They keep the form of flags and a configuration file, which other releases read too.
 */
import { z } from "zod";
import { type Fields, fieldsOf, isFields, textOf } from "../api/lenient.ts";
import type { ConfigFile } from "./schema/index.ts";
import { UNCLASSED_INGRESS_CHOICES } from "./settings.ts";

/** On the ConfigMap. */
export const SETTINGS_LABEL = "bulkhead.dev/settings";
/** On the Lease: whether any of the Envoys that HTTPProxies and Ingresses share is connected. */
export const HAS_SHARED_ENVOYS = "bulkhead.dev/has-shared-envoys";

/** The name of the ConfigMap, and of the Lease that the leader renews beside it. */
export function settingsName(leaderLease: string): string {
  return `${leaderLease}-settings`;
}

/** How often that Lease is renewed within its duration. */
export const RENEWALS_PER_LEASE = 3;

const names = z.array(z.string());

/** The flags of `serve` that affect how it reads an object. Parsing drops all others. */
const publishedFlags = z
  .object({
    ingressClassName: names,
    defaultClasses: z.boolean(),
    unclassedIngresses: z.enum(UNCLASSED_INGRESS_CHOICES),
    rootNamespaces: names,
    watchNamespaces: names,
    disableFeature: names,
    gatewayControllerName: z.string(),
    envoyServiceHttpPort: z.int(),
    envoyServiceHttpsPort: z.int(),
    statsPort: z.int(),
    useProxyProtocol: z.boolean(),
  })
  .partial();

export interface PublicSettings {
  readonly flags: z.output<typeof publishedFlags>;
  /** The content of a configuration file. */
  readonly file: Fields;
}

const HEADER_TESTS = ["exact", "notexact", "contains", "notcontains", "regex"].map(
  (test) => `requestHeaderValueMatch.headers.*.${test}`,
);

/** A list names the values to hide, by their paths. `*` is every key or item. */
type Visibility = "public" | "private" | readonly string[];

/** Only what changes a route or an answer is public. Free text that goes to a server may be a token, so it is hidden. */
const VISIBILITY: Readonly<Record<keyof ConfigFile, Visibility>> = {
  debug: "private",
  incluster: "private",
  kubeconfig: "private",
  kubernetesClientQPS: "private",
  kubernetesClientBurst: "private",
  "ingress-status-address": "private",
  "envoy-service-name": "private",
  "envoy-service-namespace": "private",
  "accesslog-format": "private",
  "accesslog-level": "private",
  "json-fields": "private",
  "accesslog-format-string": "private",
  featureFlags: "private",
  server: "private",
  metrics: "private",
  omEnforcedHealthListener: "private",
  disablePermitInsecure: "public",
  disableAllowChunkedLength: "public",
  disableMergeSlashes: "public",
  disablePathSpellingCheck: "public",
  enableExternalNameService: "public",
  compression: "public",
  serverHeaderTransformation: "public",
  "default-http-versions": "public",
  tls: "public",
  timeouts: "public",
  network: "public",
  listener: "public",
  cluster: "public",
  accessLogService: "public",
  limits: "public",
  hosts: "public",
  ingressNginx: "public",
  ready: "public",
  "on-invalid": "public",
  gateway: ["parameters.serviceAnnotations.*"],
  policy: ["*.set.*"],
  globalExtAuth: ["authPolicy.context.*", "httpSettings.pathPrefix"],
  tracing: ["customTags.*.literal"],
  rateLimitService: ["genericKey.value", "requestHeaderValueMatch.value", ...HEADER_TESTS].map(
    (path) => `defaultGlobalRateLimitPolicy.descriptors.*.entries.*.${path}`,
  ),
};

/** `content` is the configuration file as it was written. */
export function publicSettings(flags: object, content: unknown): PublicSettings {
  const file = Object.entries(VISIBILITY).flatMap(([key, visibility]) => {
    const value = fieldsOf(content)[key];
    if (value === undefined || visibility === "private") return [];
    const paths = visibility === "public" ? [] : visibility;
    return [[key, paths.reduce((rest: unknown, path) => hide(rest, path.split(".")), value)]];
  });
  return { flags: publishedFlags.parse(flags), file: Object.fromEntries(file) };
}

function hide(value: unknown, [step, ...rest]: readonly string[]): unknown {
  if (step === undefined) return placeholderFor(value);
  if (Array.isArray(value)) return value.map((item) => hide(item, rest));
  if (!isFields(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, member]) => [
      key,
      step === "*" || step === key ? hide(member, rest) : member,
    ]),
  );
}

/** It is valid wherever the value was. */
function placeholderFor(value: unknown): string {
  return value === "" ? "" : `${String(value).startsWith("/") ? "/" : ""}hidden`;
}

export interface Published extends PublicSettings {
  /** The controller's release. */
  readonly version: string;
  /** What `--unclassed-ingresses=auto` chose. */
  readonly leftToOthers: string | undefined;
}

export function publishedAsData({ version, flags, file, leftToOthers }: Published): Fields {
  return {
    version,
    leftToOthers,
    "flags.json": JSON.stringify(flags, undefined, 2),
    "config.json": JSON.stringify(file, undefined, 2),
  };
}

/** Returns undefined if the ConfigMap is damaged. */
export function readPublished(configMap: unknown): Published | undefined {
  const data = fieldsOf(fieldsOf(configMap).data);
  try {
    return {
      version: textOf(data.version) ?? "",
      leftToOthers: textOf(data.leftToOthers),
      flags: publishedFlags.parse(JSON.parse(String(data["flags.json"]))),
      file: fieldsOf(JSON.parse(String(data["config.json"]))),
    };
  } catch {
    return undefined;
  }
}
