/*
 * nginx's way to find the client behind proxies. Envoy's own is a setting of the whole listener, so a route works the
 * address out in three steps: it lists the addresses in X-Real-IP, picks one with a regex, and keeps that.
 */
import { REAL_IP_HEADER, type RealIp } from "../../model/index.ts";
import { any, type Message } from "../../proto/index.ts";
import { filterState } from "../listeners/client-addresses.ts";
import type { Filter } from "./filter.ts";
import { ipv4Regexes } from "./ipv4-regex.ts";
import { compositeConfig, compositeFilter, execute } from "./route-filters.ts";

const [PICK, KEEP] = ["bulkhead.pick_real_ip", "bulkhead.keep_real_ip"];
const TO_METADATA = "envoy.extensions.filters.http.header_to_metadata.v3.Config";

/** In filter state: as an address, and as text. */
export const REAL_IP_KEYS = { address: "bulkhead.real_ip", text: "bulkhead.real_ip_text" };

const PICKED = "%DYNAMIC_METADATA(bulkhead.real_ip:address)%";

const IN_HEADER = any("envoy.extensions.filters.http.header_mutation.v3.HeaderMutation", {
  mutations: { request_mutations: [setRealIp(PICKED)] },
});
const IN_FILTER_STATE = any("envoy.extensions.filters.http.set_filter_state.v3.Config", {
  on_request_headers: [
    filterState(REAL_IP_KEYS.address, PICKED, "envoy.network.ip"),
    filterState(REAL_IP_KEYS.text, PICKED, "envoy.string"),
  ],
});

/** It follows `forwardedHeaders`, which takes the first step. */
export const realIp: Filter<"realIp"> = {
  policy: "realIp",
  isAvailable: ({ settings }) => settings.servesIngressNginx,
  httpFilters: () => [
    { name: PICK, disabled: true, typed_config: any(TO_METADATA, {}) },
    compositeFilter(KEEP),
  ],
  routeFields({ realIp: policy, ipFilter, anyOf }) {
    if (!policy) return undefined;
    const on_header_present = {
      metadata_namespace: "bulkhead.real_ip",
      key: "address",
      regex_value_rewrite: { pattern: { regex: lastUntrusted(policy) }, substitution: "\\1" },
    };
    return {
      typed_per_filter_config: {
        [PICK]: any(TO_METADATA, { request_rules: [{ header: REAL_IP_HEADER, on_header_present }] }),
        [KEEP]: compositeConfig({
          on_no_match: execute(ipFilter || anyOf?.addresses ? [IN_HEADER, IN_FILTER_STATE] : [IN_HEADER]),
        }),
      },
    };
  },
};

export function setRealIp(value: string): Message<"envoy.config.common.mutation_rules.v3.HeaderMutation"> {
  return { append: { header: { key: REAL_IP_HEADER, value }, append_action: "OVERWRITE_IF_EXISTS_OR_ADD" } };
}

const [IPV4, IPV6] = ["\\d+\\.\\d+\\.\\d+\\.\\d+", "[\\da-fA-F]*:[\\da-fA-F]*:[\\da-fA-F:.]*"];

/** Captures the first address after which all are trusted. The list ends in the peer's, so there always is one. */
function lastUntrusted({ trusted }: RealIp): string {
  const ipv4 = trusted.filter(({ address }) => !address.includes(":"));
  const proxies = [...ipv4Regexes(ipv4), ...(ipv4.length < trusted.length ? [IPV6] : [])];
  const rest = proxies.length > 0 ? `(?:[, ]+(?:${proxies.join("|")}))*` : "";
  // `\\C` is any byte, since a header need not be UTF-8.
  return `^(?:\\C*?[, ])??(${IPV4}|${IPV6})${rest}$`;
}
