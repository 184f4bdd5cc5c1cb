import type { JwtProvider } from "../../model/index.ts";
import { any, duration, type Message } from "../../proto/index.ts";
import { clusterName } from "../clusters/cluster.ts";
import { timeout } from "../common.ts";
import type { HttpFilter, PerRoute } from "./index.ts";

const NAME = "envoy.filters.http.jwt_authn";

/** An author's name must not be a bare key of an object, where `__proto__` would vanish. */
function keyOf(name: string): string {
  return `provider:${name}`;
}

export function tokenFilters(issuers: readonly JwtProvider[] | undefined): HttpFilter[] {
  if (!issuers) return [];
  const typed_config = any("envoy.extensions.filters.http.jwt_authn.v3.JwtAuthentication", {
    providers: Object.fromEntries(issuers.map((issuer) => [keyOf(issuer.name), provider(issuer)])),
    requirement_map: Object.fromEntries(
      issuers.map(({ name }) => [keyOf(name), { provider_name: keyOf(name) }]),
    ),
  });
  return [{ name: NAME, disabled: true, typed_config }];
}

export function tokenPerRoute(name: string | undefined): PerRoute {
  return name === undefined
    ? {}
    : {
        [NAME]: any("envoy.extensions.filters.http.jwt_authn.v3.PerRouteConfig", {
          requirement_name: keyOf(name),
        }),
      };
}

function provider({
  issuer,
  audiences,
  forwardsToken,
  keys,
}: JwtProvider): Message<"envoy.extensions.filters.http.jwt_authn.v3.JwtProvider"> {
  const claims = { issuer, audiences: [...audiences], forward: forwardsToken };
  if (typeof keys === "string") return { ...claims, local_jwks: { inline_string: keys } };
  const http_uri = { uri: keys.uri, cluster: clusterName(keys.upstream), timeout: duration(keys.timeout) };
  return { ...claims, remote_jwks: { http_uri, cache_duration: timeout(keys.cacheFor) } };
}
