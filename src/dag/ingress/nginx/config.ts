/* The settings in ingress-nginx's ConfigMap that change what a request gets, with its defaults. */
import { splitList } from "../../../config/index.ts";
import type { ClusterContext } from "../../context.ts";
import { parseFlag, parseInteger } from "./reader.ts";

type Entries = Readonly<Record<string, string>>;

export interface NginxConfig {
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

export const ANNOTATION_DEFAULTS: readonly string[] = [
  ...["proxy-body-size", "proxy-connect-timeout", "proxy-read-timeout", "proxy-send-timeout"],
  ...["proxy-next-upstream", "proxy-next-upstream-tries", "proxy-next-upstream-timeout"],
  ...["proxy-cookie-domain", "proxy-cookie-path", "proxy-redirect-from", "proxy-redirect-to"],
  ...["ssl-redirect", "force-ssl-redirect", "preserve-trailing-slash", "use-port-in-redirects"],
  ...["relative-redirects", "whitelist-source-range", "denylist-source-range"],
  ...["custom-http-errors", "disable-proxy-intercept-errors", "load-balance", "service-upstream"],
];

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
  return {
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

export function nginxConfigIn(_context: ClusterContext): NginxConfig {
  return DEFAULT_CONFIG;
}
