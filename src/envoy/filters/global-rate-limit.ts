import {
  type Descriptor,
  type DescriptorEntry,
  extensionCluster,
  type LocalRateLimit,
} from "../../model/index.ts";
import { any, duration, type Message, wrap } from "../../proto/index.ts";
import { asUint32, type EnvoySettings, grpcService, LEFT_TO_THE_CLUSTER } from "../common.ts";
import { headerMatcher } from "../routes/match.ts";
import { headerFields } from "./headers.ts";
import type { HttpFilter, PerRoute } from "./index.ts";

const LOCAL = "envoy.filters.http.local_ratelimit";
const LOCAL_CONFIG = "envoy.extensions.filters.http.local_ratelimit.v3.LocalRateLimit";
const ALWAYS = { default_value: { numerator: 100, denominator: "HUNDRED" } } as const;

type RateLimit = Message<"envoy.config.route.v3.RateLimit">;
type Status = Message<"envoy.type.v3.HttpStatus">;

export function localLimitFilter(): HttpFilter {
  return { name: LOCAL, disabled: true, typed_config: any(LOCAL_CONFIG, { stat_prefix: "http" }) };
}

export function localLimitPerRoute(limit: LocalRateLimit | undefined, hostName: string): PerRoute {
  if (!limit) return {};
  const { requests, periodSeconds, capacity, status, headers } = limit;
  return {
    [LOCAL]: any(LOCAL_CONFIG, {
      stat_prefix: `vhost.${hostName}`,
      token_bucket: {
        max_tokens: capacity,
        tokens_per_fill: wrap(asUint32(requests)),
        fill_interval: duration(periodSeconds * 1000),
      },
      status: { code: status as Status["code"] },
      response_headers_to_add: headerFields({ response: { set: headers, remove: [] } })
        .response_headers_to_add,
      filter_enabled: ALWAYS,
      filter_enforced: ALWAYS,
    }),
  };
}

/** Always on, since it does nothing on a route without descriptors. */
export function globalLimitFilters({ extensionServices: { rateLimit } }: EnvoySettings): HttpFilter[] {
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

export function rateLimit(descriptor: Descriptor): RateLimit {
  return { actions: descriptor.map(action) };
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
