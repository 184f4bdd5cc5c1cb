/* Which keys of ingress-nginx's ConfigMap are served. Any other is reported, and one that may control access refuses. */
import type { Settings } from "../../../config/index.ts";
import { error, type Problem, warning } from "../../../model/index.ts";
import { IGNORED } from "../parser.ts";
import { NGINX_PREFIX, unlessOff } from "./family.ts";
import { parseFlag, UNENFORCEABLE } from "./reader.ts";
import { rowOf } from "./table.ts";

/** They are defaults for the annotations of the same names. */
export const ANNOTATION_DEFAULTS: readonly string[] = [
  ...["proxy-body-size", "proxy-connect-timeout", "proxy-read-timeout", "proxy-send-timeout"],
  ...["proxy-next-upstream", "proxy-next-upstream-tries", "proxy-next-upstream-timeout"],
  ...["proxy-cookie-domain", "proxy-cookie-path", "proxy-redirect-from", "proxy-redirect-to"],
  ...["ssl-redirect", "force-ssl-redirect", "preserve-trailing-slash", "use-port-in-redirects"],
  ...["relative-redirects", "whitelist-source-range", "denylist-source-range"],
  ...["custom-http-errors", "disable-proxy-intercept-errors", "load-balance", "service-upstream"],
];

export const SERVED_KEYS: readonly string[] = [
  ...["hsts", "hsts-max-age", "hsts-include-subdomains", "hsts-preload"],
  ...["http-redirect-code", "no-tls-redirect-locations", "no-auth-locations"],
  ...["use-forwarded-headers", "enable-real-ip", "proxy-real-ip-cidr", "forwarded-for-header"],
  ...["compute-full-forwarded-for", "enable-underscores-in-headers", "use-gzip", "enable-brotli"],
  ...["add-headers", "proxy-set-headers", "hide-headers", "global-allowed-response-headers"],
  ...["block-cidrs", "block-user-agents", "block-referers", "limit-req-status-code"],
  ...[
    "url",
    "method",
    "signin",
    "signin-redirect-param",
    "response-headers",
    "request-redirect",
    "snippet",
    "always-set-cookie",
  ].map((name) => `global-auth-${name}`),
];

/** They tune nginx's processes, memory and caches, or its admission webhook. */
const NO_EFFECT = new RegExp(
  `^(${[
    ...["worker-.*", "max-worker-.*", "enable-multi-accept", "reuse-port", "enable-aio-write"],
    ...[".*-hash-(bucket|max)-size", "lua-shared-dicts", "enable-serial-reloads", "error-log-.*"],
    ...[
      "proxy-(request-)?buffering",
      "proxy-buffer.*",
      "proxy-busy-buffers-size",
      "proxy-max-temp-file-size",
    ],
    ...["client-(body|header)-buffer-size", "ssl-buffer-size", "ssl-session-cache.*", "grpc-buffer-size-kb"],
    ...["upstream-keepalive-.*", "proxy-http-version", "server-tokens", "annotations-risk-level"],
    ...["strict-validate-path-type", "nginx-status-.*", "metrics-.*", "debug-connections"],
  ].join("|")})$`,
);

/** Unless they are off, they may refuse requests in ingress-nginx. */
const MAY_CONTROL_ACCESS =
  /-snippet$|modsecurity|^global-(auth(?!-cache)|rate-limit)|-source-range$|^plugins$/;

/** These concern every class and API on an Envoy, so the ConfigMap of one class does not decide them. */
const OWN_SETTINGS: readonly (readonly [RegExp, string])[] = [
  [/^ssl-protocols$/, "tls.minimum-protocol-version"],
  [/^ssl-ciphers$/, "tls.cipher-suites"],
  [/^use-http2$/, "default-http-versions"],
  [/^keep-alive$/, "timeouts.connection-idle-timeout"],
  [/^keep-alive-requests$/, "listener.max-requests-per-connection"],
  [/^log-format-/, "accesslog-format-string or json-fields"],
  [/^(enable-opentelemetry$|otlp-|otel-)/, "tracing"],
];

/** In the order of the keys. A value is never quoted, since it may hold a credential. */
export function problemsOfKeys(entries: Readonly<Record<string, string>>, settings: Settings): Problem[] {
  return Object.entries(entries).flatMap(([key, text]) => {
    const isSettled = SERVED_KEYS.includes(key) || NO_EFFECT.test(key) || isServedDefault(key);
    if (isSettled || !text.trim() || settings.routing.ingressNginx.ignoredKeys.includes(key)) return [];
    return problemOf(key, text.trim(), settings) ?? [];
  });
}

function isServedDefault(key: string): boolean {
  return ANNOTATION_DEFAULTS.includes(key) && rowOf(NGINX_PREFIX + key)?.[1].support !== "notServed";
}

function problemOf(key: string, value: string, settings: Settings): Problem | undefined {
  const at = ["data", key];
  const unlessAgreed = (ours: boolean, name: string): Problem | undefined =>
    (parseFlag(value) ?? false) === ours
      ? undefined
      : warning(IGNORED, at, `is not read, and ${name} differs`);
  if (key === "use-proxy-protocol")
    return unlessAgreed(settings.envoy.useProxyProtocol, "--use-proxy-protocol");
  if (key === "allow-snippet-annotations")
    return unlessAgreed(settings.routing.ingressNginx.allowSnippets, "ingressNginx.allowSnippets");
  if (MAY_CONTROL_ACCESS.test(key)) {
    const message =
      "may control access, and Bulkhead cannot enforce it; remove it, or list it in ingressNginx.ignoredKeys to serve without it";
    return unlessOff(value) ? error(UNENFORCEABLE, at, message) : undefined;
  }
  const [, own] = OWN_SETTINGS.find(([pattern]) => pattern.test(key)) ?? [];
  return warning(IGNORED, at, own ? `is not read; set ${own} in Bulkhead's configuration` : "is not served");
}
