/* The settings in ingress-nginx's ConfigMap that change what a request gets, with its defaults. */
import { configMapKey, type Secret } from "../../../api/index.ts";
import { type Settings, splitList } from "../../../config/index.ts";
import { memoize } from "../../../incremental/index.ts";
import { error, type Problem } from "../../../model/index.ts";
import type { ClusterContext } from "../../context.ts";
import { Findings } from "../../findings.ts";
import { whyNoConfigMap } from "../../refs/config-maps.ts";
import { type AccessConfig, readAccessConfig } from "./config-access.ts";
import { HEADER_KEYS } from "./config-headers.ts";
import { ANNOTATION_DEFAULTS, problemsOfKeys } from "./config-keys.ts";
import { parseFlag, parseInteger, UNENFORCEABLE } from "./reader.ts";

type Entries = Readonly<Record<string, string>>;

export interface NginxConfig extends AccessConfig {
  /** With an error, every Ingress of the classes answers 503. */
  readonly problems: readonly Problem[];
  /** Whether it sets or hides any. */
  readonly hasHeaders: boolean;
  /** Every entry as written, for a family that reads keys of its own, such as `global-auth-url`. */
  readonly entries: Entries;
  /** The entries that are defaults for the annotations of the same names. */
  readonly defaults: Entries;
  /** The value of Strict-Transport-Security, unless it is off. */
  readonly hsts: string | undefined;
  readonly redirectCode: number;
  /** Prefixes of an Ingress's paths, not of a request's. */
  readonly noTlsRedirectLocations: readonly string[];
  readonly noAuthLocations: readonly string[];
  readonly useForwardedHeaders: boolean;
  readonly computeFullForwardedFor: boolean;
  readonly allowsUnderscores: boolean;
  readonly compresses: boolean;
  /** What `custom-headers` may set, in lower case. */
  readonly allowedResponseHeaders: readonly string[];
}

const ACME = "/.well-known/acme-challenge";

export function readNginxConfig(entries: Entries): NginxConfig {
  const flag = (key: string, byDefault = false): boolean =>
    parseFlag(entries[key]?.trim() ?? "") ?? byDefault;
  const integer = (key: string): number | undefined => parseInteger(entries[key]?.trim() ?? "");
  const hsts = [
    `max-age=${integer("hsts-max-age") ?? 31_536_000}`,
    ...(flag("hsts-include-subdomains", true) ? ["includeSubDomains"] : []),
    ...(flag("hsts-preload") ? ["preload"] : []),
  ];
  const findings = new Findings(["data"]);
  return {
    ...readAccessConfig(entries, findings),
    problems: findings.problems,
    hasHeaders: HEADER_KEYS.some((key) => entries[key]),
    entries,
    defaults: Object.fromEntries(
      Object.entries(entries).filter(([key]) => ANNOTATION_DEFAULTS.includes(key)),
    ),
    hsts: flag("hsts", true) ? hsts.join("; ") : undefined,
    redirectCode: [301, 302, 307].find((code) => code === integer("http-redirect-code")) ?? 308,
    noTlsRedirectLocations: splitList(entries["no-tls-redirect-locations"] ?? ACME),
    noAuthLocations: splitList(entries["no-auth-locations"] ?? ACME),
    useForwardedHeaders: flag("use-forwarded-headers"),
    computeFullForwardedFor: flag("compute-full-forwarded-for"),
    allowsUnderscores: flag("enable-underscores-in-headers"),
    compresses: flag("use-gzip") || flag("enable-brotli"),
    allowedResponseHeaders: splitList(entries["global-allowed-response-headers"]?.toLowerCase() ?? ""),
  };
}

const DEFAULT_CONFIG = readNginxConfig({});

const configsUnder = memoize((settings: Settings) =>
  memoize(({ data }: Secret): NginxConfig => {
    const config = readNginxConfig(data);
    return { ...config, problems: [...config.problems, ...problemsOfKeys(data, settings)] };
  }),
);

/** One that is missing might have had an allow list, so that is an error. */
export function nginxConfigIn(context: ClusterContext): NginxConfig {
  const { read, inputs, settings } = context;
  const { configMap } = settings.routing.ingressNginx;
  if (configMap === undefined) return DEFAULT_CONFIG;
  const stored = read(inputs.secrets, configMapKey(configMap));
  if (stored) return configsUnder(settings)(stored);
  return { ...DEFAULT_CONFIG, problems: [error(UNENFORCEABLE, [], whyNoConfigMap(context))] };
}
