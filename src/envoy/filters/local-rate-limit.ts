import type { Host, LocalRateLimit, PerClient, TokenBucket } from "../../model/index.ts";
import { matchingRegex } from "../../model/index.ts";
import type { Message } from "../../proto/index.ts";
import { any, duration, wrap } from "../../proto/index.ts";
import { asUint32 } from "../common.ts";
import { headerMatcher } from "../routes/match.ts";
import type { Filter } from "./filter.ts";
import { perRoute } from "./filter.ts";
import { headerFields } from "./headers.ts";
import { ipv4Regexes } from "./ipv4-regex.ts";

const NAME = "envoy.filters.http.local_ratelimit";
const CONFIG = "envoy.extensions.filters.http.local_ratelimit.v3.LocalRateLimit";
const ALWAYS = { default_value: { numerator: 100, denominator: "HUNDRED" } } as const;

export const localRateLimit: Filter<"localRateLimit"> = {
  policy: "localRateLimit",
  httpFilters: () => [{ name: NAME, disabled: true, typed_config: any(CONFIG, { stat_prefix: "http" }) }],
  routeFields: ({ localRateLimit: limit }, { host }) =>
    limit && perRoute(NAME, any(CONFIG, config(limit, host))),
};

function config(limit: LocalRateLimit, host: Pick<Host, "name">): Message<typeof CONFIG> {
  const { status, headers, perClient } = limit;
  return {
    stat_prefix: `vhost.${host.name}`,
    token_bucket: tokenBucket(limit),
    status: { code: status as Message<"envoy.type.v3.HttpStatus">["code"] },
    response_headers_to_add: headerFields({ response: { set: headers, remove: [] } }).response_headers_to_add,
    filter_enabled: ALWAYS,
    filter_enforced: ALWAYS,
    ...(perClient && bucketsOfClients(limit, perClient)),
  };
}

function tokenBucket({
  requests,
  periodSeconds,
  capacity,
}: TokenBucket): Message<"envoy.type.v3.TokenBucket"> {
  return {
    max_tokens: capacity,
    tokens_per_fill: wrap(asUint32(requests)),
    fill_interval: duration(periodSeconds * 1000),
  };
}

/** For each route. The client that was seen longest ago is forgotten, and starts again with a full bucket. */
const MOST_CLIENTS = 10_000;
/** Envoy keeps each value, so longer ones share the bucket of the requests that have none. */
const HEADER_VALUE = ".{1,256}";
const UNLIMITED: TokenBucket = { requests: 2 ** 31, periodSeconds: 1, capacity: 2 ** 31 };

/** The route's own bucket then serves only the requests that yield no descriptor. */
function bucketsOfClients(first: TokenBucket, perClient: PerClient): Message<typeof CONFIG> {
  const buckets = [first, perClient.also ?? []].flat();
  const parts = clientDescriptor(perClient);
  return {
    ...(perClient.exempt.length > 0 && { token_bucket: tokenBucket(UNLIMITED) }),
    rate_limits: buckets.map((_bucket, index) => ({
      actions: [{ generic_key: { descriptor_value: String(index) } }, ...parts.map(({ action }) => action)],
    })),
    descriptors: buckets.map((bucket, index) => ({
      entries: [{ key: "generic_key", value: String(index) }, ...parts.map(({ key }) => ({ key }))],
      token_bucket: tokenBucket(bucket),
    })),
    always_consume_default_token_bucket: wrap(false),
    max_dynamic_descriptors: wrap(MOST_CLIENTS),
  };
}

type Action = NonNullable<Message<"envoy.config.route.v3.RateLimit">["actions"]>[number];

/** Each action, with the key of the entry that it makes. */
function clientDescriptor({ header, exempt }: PerClient): { key: string; action: Action }[] {
  if (header) {
    // Beside `exempt`, the header is one that has the client's address.
    const others = ipv4Regexes(exempt.filter(({ address }) => !address.includes(":"))).map((regex) => ({
      ...matchingRegex(header, regex),
      invert: true,
    }));
    const headers = [matchingRegex(header, HEADER_VALUE), ...others].map(headerMatcher);
    return [
      { key: "header_match", action: { header_value_match: { descriptor_value: "short", headers } } },
      { key: "client", action: { request_headers: { descriptor_key: "client", header_name: header } } },
    ];
  }
  // One subscriber has a whole /64.
  const masks = { v4_prefix_mask_len: wrap(32), v6_prefix_mask_len: wrap(64) };
  const address = { key: "masked_remote_address", action: { masked_remote_address: masks } };
  if (exempt.length === 0) return [address];
  const ranges = exempt.map(({ address: address_prefix, length }) => ({
    address_prefix,
    prefix_len: wrap(length),
  }));
  const remote_address_match = {
    descriptor_value: "limited",
    address_matcher: { ranges, invert_match: true },
  };
  return [{ key: "remote_address_match", action: { remote_address_match } }, address];
}
