import { configMapKey } from "../../../../api/index.ts";
import type { AuthServer } from "../../../../model/index.ts";
import { describeProblem, isError } from "../../../../model/index.ts";
import { deniedBy } from "../../../limits.ts";
import { IGNORED } from "../../parser.ts";
import { headersConfigMap } from "../auth/headers.ts";
import { type Place, readAuthServer } from "../auth/server.ts";
import type { Family, NginxContext } from "../family.ts";
import { ACCESS_CONTROL, exact, NGINX_PREFIX, noEffect, rough } from "../family.ts";
import { AnnotationReader, parseFlag, UNENFORCEABLE } from "../reader.ts";

const NO_CACHE = "No verdict is cached, so the server is asked about every request.";
const KEPT_OPEN = "Connections to the server are always kept open.";

const rows: Family["rows"] = {
  "auth-url": exact(
    "That server must admit each request. Any but a Service of this namespace must be in [`limits.allowedURLs`](../reference/limits.md#urls). Of the variables in its host, only `$host` and constants work.",
    ACCESS_CONTROL,
  ),
  "auth-method": exact("The method of the check, in place of GET. CONNECT gives 503.", ACCESS_CONTROL),
  "auth-signin": exact(
    "Turns the server's 401 into a redirect. With no `auth-url`, the paths answer 503.",
    ACCESS_CONTROL,
  ),
  "auth-signin-redirect-param": exact("The parameter for the request's URL there, in place of `rd`."),
  "auth-response-headers": exact(
    "Headers of the approval for the backend. A client's own are removed.",
    ACCESS_CONTROL,
  ),
  "auth-request-redirect": exact("The value of `X-Auth-Request-Redirect`.", ACCESS_CONTROL),
  "auth-proxy-set-headers": exact(
    "A ConfigMap of this namespace with more headers for the server.",
    ACCESS_CONTROL,
  ),
  "auth-always-set-cookie": rough(
    "The server's `Set-Cookie` reaches the client with its refusals too.",
    "An approval's cookie is sent with a backend's errors too, even without this.",
    { isOn: (value) => parseFlag(value) !== true },
  ),
  "auth-snippet": rough(
    "Its `proxy_set_header` and `proxy_method` apply to the check. It needs `ingressNginx.allowSnippets`.",
    "Directives that tune buffers, caches and timeouts are ignored, and any other gives 503.",
    ACCESS_CONTROL,
  ),
  "auth-cache-key": rough("It is accepted.", NO_CACHE),
  "auth-cache-duration": rough("It is accepted.", NO_CACHE, ACCESS_CONTROL),
  "auth-keepalive": noEffect(KEPT_OPEN),
  "auth-keepalive-requests": noEffect(KEPT_OPEN),
  "auth-keepalive-timeout": noEffect(KEPT_OPEN),
  "auth-keepalive-share-vars": noEffect(KEPT_OPEN),
  "enable-global-auth": exact(
    "`false` leaves out the ConfigMap's `global-auth-url`, as an own `auth-url` does. Neither can where `limits.features.disableAuthorization` is denied.",
  ),
};

export const authUrl: Family = {
  rows,
  references(annotations, namespace) {
    const key = annotations.written("auth-url") && headersConfigMap(annotations, namespace);
    return [key && configMapKey(key)];
  },
  parse(annotations, context) {
    const [hasOwn, hasGlobal] = [
      annotations.written("auth-url") !== undefined,
      usesGlobal(annotations, context),
    ];
    if (!hasOwn) reportUnused(annotations, hasGlobal);
    if (!hasOwn && !hasGlobal) return undefined;
    return {
      editRoute(route, location) {
        if (location.skipsAuth) return route;
        const place = { location, context };
        const servers = [
          hasOwn && readAuthServer(annotations, place, false),
          hasGlobal && readGlobal(annotations, place),
        ];
        return {
          ...route,
          policy: { ...route.policy, forwardAuth: servers.flatMap((server) => server || []) },
        };
      },
    };
  },
};

function hasGlobalAuth({ config }: NginxContext): boolean {
  return Boolean(config.entries["global-auth-url"]?.trim());
}

/** If so, it is the last server of every route, and no annotation gets around it. */
export function isGlobalAuthRequired(context: NginxContext): boolean {
  return hasGlobalAuth(context) && !context.limits.features.disableAuthorization;
}

function usesGlobal(annotations: AnnotationReader, context: NginxContext): boolean {
  const isEnabled = annotations.flag("enable-global-auth", true);
  if (!hasGlobalAuth(context)) return false;
  if (isEnabled && !annotations.written("auth-url")) return true;
  if (!isGlobalAuthRequired(context)) return false;
  annotations
    .at(isEnabled ? "auth-url" : "enable-global-auth")
    .warn("LimitError/FeatureDenied", `leaving out global-auth-url ${deniedBy("disableAuthorization")}`);
  return true;
}

const NEED_AUTH_URL = Object.keys(rows).filter((name) => /^auth-(?!keepalive)/.test(name));

function reportUnused(annotations: AnnotationReader, hasGlobal: boolean): void {
  for (const name of NEED_AUTH_URL.filter((one) => annotations.written(one))) {
    // ingress-nginx would serve it with no check, as when the name of auth-url is misspelt.
    if (name === "auth-signin" && !hasGlobal) annotations.reject(name, "needs an auth-url");
    else annotations.at(name).warn(IGNORED, "does nothing without an auth-url");
  }
}

const ROWS = new Map(Object.entries(rows));

/** Each `global-auth-*` key means what the annotation without `global-` does. */
function readGlobal(annotations: AnnotationReader, place: Place): AuthServer | undefined {
  const { entries } = place.context.config;
  const written = NEED_AUTH_URL.map((name) => [NGINX_PREFIX + name, entries[`global-${name}`] ?? ""]);
  const reader = new AnnotationReader(Object.fromEntries(written), ROWS);
  const server = readAuthServer(reader, place, true);
  for (const problem of reader.findings.problems.filter(isError)) {
    const at = [`global-${String(problem.at.at(-1)).slice(NGINX_PREFIX.length)}`];
    const message = `the administrator must act on ingress-nginx's ConfigMap: ${describeProblem({ ...problem, at })}`;
    annotations.findings.problems.push({
      ...problem,
      code: UNENFORCEABLE,
      at: annotations.findings.path,
      message,
    });
  }
  return server;
}
