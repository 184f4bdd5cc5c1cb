import type { Cors } from "../../model/index.ts";
import { any, wrap } from "../../proto/index.ts";
import type { AnyMessage } from "../../proto/values.ts";
import type { Filter } from "./filter.ts";
import { perRoute } from "./filter.ts";

const NAME = "envoy.filters.http.cors";

export const cors: Filter<"cors"> = {
  policy: "cors",
  httpFilters: () => [
    { name: NAME, disabled: true, typed_config: any("envoy.extensions.filters.http.cors.v3.Cors", {}) },
  ],
  routeFields: (policy) => policy.cors && perRoute(NAME, corsPolicy(policy.cors)),
};

function corsPolicy(policy: Cors): AnyMessage {
  return any("envoy.extensions.filters.http.cors.v3.CorsPolicy", {
    allow_origin_string_match: policy.allowOrigins.map((origin) =>
      "regex" in origin ? { safe_regex: origin } : { ...origin, ignore_case: true },
    ),
    allow_methods: policy.allowMethods.join(),
    allow_headers: policy.allowHeaders.join(),
    expose_headers: policy.exposeHeaders.join(),
    max_age: policy.maxAgeSeconds?.toString(),
    allow_credentials: wrap(policy.allowCredentials),
    allow_private_network_access: policy.allowPrivateNetwork ? wrap(true) : undefined,
    forward_not_matching_preflights: wrap(policy.forwardNotMatchingPreflights ?? false),
  });
}
