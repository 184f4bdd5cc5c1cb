/* The responses that Envoy sends before the router runs, where the request alone decides them. */

import type { EnvoyRoute } from "../../envoy/filters/filter.ts";
import { REFUSED_PATHS_FILTER } from "../../envoy/filters/refused-paths.ts";
import type { RefusedPath } from "../../model/index.ts";
import type { Message } from "../../proto/index.ts";
import { hasJwt } from "./credentials.ts";
import type { Routing } from "./listener.ts";
import { matchesPermission, matchesString } from "./match.ts";
import type { HttpRequest } from "./request.ts";
import { unpack } from "./resources.ts";

type CorsPolicy = Message<"envoy.extensions.filters.http.cors.v3.CorsPolicy">;
export type LocalReply = { readonly status: number; readonly reason: string };

export function localReplyTo(route: EnvoyRoute, routing: Routing): LocalReply | undefined {
  const { request, manager, virtualHost } = routing;
  const upgrades = [...(route.route?.upgrade_configs ?? []), ...(manager.upgrade_configs ?? [])];
  const websockets = upgrades.find(({ upgrade_type }) => upgrade_type === "websocket");
  const allowsWebsockets = websockets && websockets.enabled?.value !== false;
  if (request.headers.get("upgrade")?.toLowerCase() === "websocket" && !allowsWebsockets)
    return { status: 403, reason: "the route does not allow websockets" };
  for (const { name = "" } of manager.http_filters ?? []) {
    const config = route.typed_per_filter_config?.[name] ?? virtualHost?.typed_per_filter_config?.[name];
    const refusal = name === REFUSED_PATHS_FILTER && refusalOfPath(config, request);
    if (refusal) return refusal;
    const cors = unpack("envoy.extensions.filters.http.cors.v3.CorsPolicy", [config]);
    // The CORS filter ignores redirects and direct responses.
    if (cors && route.route && answersPreflight(cors, request))
      return { status: 200, reason: "Envoy answers a CORS preflight itself" };
    const jwt = unpack("envoy.extensions.filters.http.jwt_authn.v3.PerRouteConfig", [config]);
    if (jwt?.requirement_name && !hasJwt(request))
      return { status: 401, reason: "the route needs a JWT, and the request has none" };
  }
  return undefined;
}

const REFUSALS: Readonly<Record<RefusedPath["reason"], string>> = {
  "dot-segment": "the backend could read a dot segment in this path, and leave the route's prefix",
  blocked: "ingress-nginx's ConfigMap blocks this User-Agent or Referer",
  "protected-path": "the backend could read this path as that of a stricter route",
};

function refusalOfPath(config: unknown, request: HttpRequest): LocalReply | undefined {
  const { policies } =
    unpack("envoy.extensions.filters.http.rbac.v3.RBACPerRoute", [config])?.rbac?.rules ?? {};
  const [, reason] =
    Object.entries(REFUSALS).find(([name]) =>
      policies?.[name]?.permissions?.some((permission) => matchesPermission(permission, request)),
    ) ?? [];
  return reason ? { status: 403, reason } : undefined;
}

function answersPreflight(policy: CorsPolicy, { method, headers }: HttpRequest): boolean {
  const origin = headers.get("origin");
  if (!origin || method !== "OPTIONS" || !headers.get("access-control-request-method")) return false;
  const isAllowed = policy.allow_origin_string_match?.some(
    (matcher) => matchesString(matcher, origin) || matchesString(matcher, "*"),
  );
  return isAllowed || policy.forward_not_matching_preflights?.value === false;
}
