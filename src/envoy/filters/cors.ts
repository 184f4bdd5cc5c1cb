import type { Cors } from "../../model/index.ts";
import { any, wrap } from "../../proto/index.ts";
import type { HttpFilter, PerRoute } from "./index.ts";

const NAME = "envoy.filters.http.cors";

export function cors(): HttpFilter {
  return { name: NAME, disabled: true, typed_config: any("envoy.extensions.filters.http.cors.v3.Cors", {}) };
}

export function corsPerRoute(policy: Cors | undefined): PerRoute {
  if (!policy) return {};
  return {
    [NAME]: any("envoy.extensions.filters.http.cors.v3.CorsPolicy", {
      allow_origin_string_match: policy.origins.map((origin) =>
        "regex" in origin ? { safe_regex: origin } : { ...origin, ignore_case: true },
      ),
      allow_methods: policy.methods.join(),
      allow_headers: policy.headers.join(),
      expose_headers: policy.exposedHeaders.join(),
      max_age: policy.maxAgeSeconds?.toString(),
      allow_credentials: wrap(policy.allowsCredentials),
      allow_private_network_access: policy.allowsPrivateNetwork ? wrap(true) : undefined,
      forward_not_matching_preflights: wrap(policy.forwardsStrangers ?? false),
    }),
  };
}
