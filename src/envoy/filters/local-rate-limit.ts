import type { Host, LocalRateLimit } from "../../model/index.ts";
import type { Message } from "../../proto/index.ts";
import { any, duration, wrap } from "../../proto/index.ts";
import { asUint32 } from "../common.ts";
import type { Filter } from "./filter.ts";
import { perRoute } from "./filter.ts";
import { headerFields } from "./headers.ts";

const NAME = "envoy.filters.http.local_ratelimit";
const CONFIG = "envoy.extensions.filters.http.local_ratelimit.v3.LocalRateLimit";
const ALWAYS = { default_value: { numerator: 100, denominator: "HUNDRED" } } as const;

export const localRateLimit: Filter<"localRateLimit"> = {
  policy: "localRateLimit",
  httpFilters: () => [{ name: NAME, disabled: true, typed_config: any(CONFIG, { stat_prefix: "http" }) }],
  routeFields: ({ localRateLimit: limit }, { host }) =>
    limit && perRoute(NAME, any(CONFIG, config(limit, host))),
};

function config(
  { requests, periodSeconds, capacity, status, headers }: LocalRateLimit,
  host: Pick<Host, "name">,
): Message<typeof CONFIG> {
  return {
    stat_prefix: `vhost.${host.name}`,
    token_bucket: {
      max_tokens: capacity,
      tokens_per_fill: wrap(asUint32(requests)),
      fill_interval: duration(periodSeconds * 1000),
    },
    status: { code: status as Message<"envoy.type.v3.HttpStatus">["code"] },
    response_headers_to_add: headerFields({ response: { set: headers, remove: [] } }).response_headers_to_add,
    filter_enabled: ALWAYS,
    filter_enforced: ALWAYS,
  };
}
