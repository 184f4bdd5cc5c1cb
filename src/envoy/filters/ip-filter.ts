import type { CidrRange, IpFilter, Scheme } from "../../model/index.ts";
import { any, type Message, wrap } from "../../proto/index.ts";
import type { AnyMessage } from "../../proto/values.ts";
import { PEER_KEY, PEER_TEXT_KEY } from "../listeners/client-addresses.ts";
import type { Filter, HttpFilter } from "./filter.ts";
import { perRoute } from "./filter.ts";
import { ipv4Regexes } from "./ipv4-regex.ts";
import { REAL_IP_KEYS } from "./real-ip.ts";

const NAME = "envoy.filters.http.rbac";
const AFTER_EXT_AUTH = "bulkhead.rbac_after_authorization";
const PER_ROUTE = "envoy.extensions.filters.http.rbac.v3.RBACPerRoute";

export const ipFilter: Filter<"ipFilter"> = {
  policy: "ipFilter",
  httpFilters: () => [rbacFilter(NAME)],
  routeFields: ({ ipFilter: filter }, { scheme }) => filter && perRoute(NAME, rules(filter, scheme)),
};

/** An authorization server's headers may move a request to another route, whose IP filter has not seen it. */
export const ipFilterAfterExtAuth: Filter = {
  isAvailable: ({ extAuthServer, settings }) =>
    Boolean(extAuthServer ?? settings.extensionServices.authorization),
  httpFilters: () => [rbacFilter(AFTER_EXT_AUTH)],
  routeFields({ ipFilter: filter, extAuth, globalExtAuth }, { host, scheme }) {
    if (filter) return perRoute(AFTER_EXT_AUTH, rules(filter, scheme));
    // The first route that matches decides which filters run, so it must enable this one even with no rules.
    const mustEnable = (extAuth ?? globalExtAuth) && !host.policy?.ipFilter;
    return mustEnable ? perRoute(AFTER_EXT_AUTH, any(PER_ROUTE, {})) : undefined;
  },
};

export function rbacFilter(name: string): HttpFilter {
  return { name, disabled: true, typed_config: any("envoy.extensions.filters.http.rbac.v3.RBAC", {}) };
}

type Principal = Message<"envoy.config.rbac.v3.Principal">;

function rules(filter: IpFilter, scheme: Scheme): AnyMessage {
  const { ranges, and } = filter;
  const action = and ? "ALLOW" : filter.action;
  const principals = and ? [passingAll(filter, scheme)] : principalsOf(ranges, scheme);
  const policy = { permissions: [{ any: true }], principals };
  return any(PER_ROUTE, {
    rbac: { rules: { action, policies: ranges.length > 0 ? { "ip-rules": policy } : undefined } },
  });
}

/** The clients that all of a filter's lists let in. */
export function passingAll(filter: IpFilter, scheme: Scheme): Principal {
  return { and_ids: { ids: [filter, ...(filter.and ?? [])].map((list) => passing(list, scheme)) } };
}

/** The clients that one list lets in. */
function passing({ action, ranges }: IpFilter, scheme: Scheme): Principal {
  const listed = { or_ids: { ids: principalsOf(ranges, scheme) } };
  return action === "ALLOW" ? listed : { not_id: listed };
}

function principalsOf(all: readonly CidrRange[], scheme: Scheme): Principal[] {
  const ranges = all.filter(({ isRealIp }) => !isRealIp);
  return [
    ...inFilterState(
      all.filter(({ isRealIp }) => isRealIp),
      REAL_IP_KEYS,
    ),
    ...ranges.map((range) =>
      range.isRemote ? { remote_ip: cidr(range) } : { direct_remote_ip: cidr(range) },
    ),
    ...(scheme === "https" ? peersOfTlsShards(ranges.filter(({ isRemote }) => !isRemote)) : []),
  ];
}

/**
 * On a TLS shard `direct_remote_ip` matches nothing, and the peer's address is in filter state. These are listed in either layout,
 * because a connection that drains after `listener.tls-shards` is switched off is judged by the newest routes.
 */
function peersOfTlsShards(ranges: readonly CidrRange[]): Principal[] {
  return inFilterState(ranges, { address: PEER_KEY, text: PEER_TEXT_KEY });
}

function inFilterState(ranges: readonly CidrRange[], keys: typeof REAL_IP_KEYS): Principal[] {
  const isIpv6 = ({ address }: CidrRange): boolean => address.includes(":");
  const ipv6 = ranges.filter(isIpv6).map(cidr);
  // Envoy logs a long warning for each range of an `address_match`, so IPv4 is matched as text.
  return [
    ...ipv4Regexes(ranges.filter((range) => !isIpv6(range))).map((regex) => ({
      filter_state: { key: keys.text, string_match: { safe_regex: { regex } } },
    })),
    ...(ipv6.length > 0 ? [{ filter_state: { key: keys.address, address_match: { ranges: ipv6 } } }] : []),
  ];
}

function cidr({ address, length }: CidrRange): Message<"envoy.config.core.v3.CidrRange"> {
  return { address_prefix: address, prefix_len: wrap(length) };
}
