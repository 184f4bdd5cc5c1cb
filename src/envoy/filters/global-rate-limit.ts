import { type DescriptorEntry, extensionCluster } from "../../model/index.ts";
import { any, duration, type Message, wrap } from "../../proto/index.ts";
import { type EnvoySettings, grpcService, LEFT_TO_THE_CLUSTER } from "../common.ts";
import { headerMatcher } from "../routes/match.ts";
import type { Filter, HttpFilter } from "./filter.ts";

type RateLimit = Message<"envoy.config.route.v3.RateLimit">;

export const globalRateLimit: Filter<"globalRateLimit"> = {
  policy: "globalRateLimit",
  isAvailable: ({ settings }) => Boolean(settings.extensionServices.rateLimit),
  httpFilters: ({ settings }) => rateLimitFilters(settings),
  routeFields: ({ globalRateLimit: limit }) =>
    limit && {
      route: { rate_limits: limit.descriptors.map((entries) => ({ actions: entries.map(action) })) },
    },
};

/** Always on, since it does nothing on a route without descriptors. */
function rateLimitFilters({ extensionServices: { rateLimit } }: EnvoySettings): HttpFilter[] {
  if (!rateLimit) return [];
  const typed_config = any("envoy.extensions.filters.http.ratelimit.v3.RateLimit", {
    domain: rateLimit.domain,
    timeout: duration(LEFT_TO_THE_CLUSTER),
    failure_mode_deny: !rateLimit.failOpen,
    enable_x_ratelimit_headers: rateLimit.enableXRateLimitHeaders ? "DRAFT_VERSION_03" : "OFF",
    rate_limited_as_resource_exhausted: rateLimit.enableResourceExhaustedCode,
    rate_limit_service: {
      grpc_service: grpcService(extensionCluster(rateLimit.service, "ratelimit")),
      transport_api_version: "V3",
    },
  });
  return [{ name: "envoy.filters.http.ratelimit", typed_config }];
}

function action(entry: DescriptorEntry): NonNullable<RateLimit["actions"]>[number] {
  switch (entry.kind) {
    case "constant":
      return { generic_key: { descriptor_key: entry.key, descriptor_value: entry.value } };
    case "header":
      return { request_headers: { descriptor_key: entry.key, header_name: entry.header } };
    case "match":
      return {
        header_value_match: {
          descriptor_value: entry.value,
          expect_match: wrap(entry.expectsMatch),
          headers: entry.tests.map(headerMatcher),
        },
      };
    case "address":
      return { remote_address: {} };
  }
}
