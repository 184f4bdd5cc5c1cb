import type { JwtProvider } from "../../model/index.ts";
import { any, duration, type Message } from "../../proto/index.ts";
import { clusterName } from "../clusters/cluster.ts";
import { timeout } from "../common.ts";
import type { Filter } from "./filter.ts";
import { perRoute } from "./filter.ts";

const NAME = "envoy.filters.http.jwt_authn";

/** The prefix keeps a provider named `__proto__` from vanishing as an object's key. */
function keyOf(name: string): string {
  return `provider:${name}`;
}

export const jwt: Filter<"jwt"> = {
  policy: "jwt",
  isAvailable: ({ jwtProviders }) => Boolean(jwtProviders),
  httpFilters({ jwtProviders = [] }) {
    const typed_config = any("envoy.extensions.filters.http.jwt_authn.v3.JwtAuthentication", {
      providers: Object.fromEntries(jwtProviders.map((one) => [keyOf(one.name), provider(one)])),
      requirement_map: Object.fromEntries(
        jwtProviders.map(({ name }) => [keyOf(name), { provider_name: keyOf(name) }]),
      ),
    });
    return [{ name: NAME, disabled: true, typed_config }];
  },
  routeFields: ({ jwt: required }) =>
    required &&
    perRoute(
      NAME,
      any("envoy.extensions.filters.http.jwt_authn.v3.PerRouteConfig", {
        requirement_name: keyOf(required.provider),
      }),
    ),
};

export function provider({
  issuer,
  audiences,
  forward,
  jwks,
}: JwtProvider): Message<"envoy.extensions.filters.http.jwt_authn.v3.JwtProvider"> {
  const claims = { issuer, audiences: [...audiences], forward };
  if (typeof jwks === "string") return { ...claims, local_jwks: { inline_string: jwks } };
  const http_uri = { uri: jwks.uri, cluster: clusterName(jwks.upstream), timeout: duration(jwks.timeout) };
  return { ...claims, remote_jwks: { http_uri, cache_duration: timeout(jwks.cacheDuration) } };
}
