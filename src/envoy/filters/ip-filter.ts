import type { CidrRange, IpFilter } from "../../model/index.ts";
import { any, type Message, wrap } from "../../proto/index.ts";
import type { HttpFilter, PerRoute } from "./index.ts";

const FIRST = "envoy.filters.http.rbac";
/** An authorization server's headers may lead a request to another route, whose filter has not seen it. */
const SECOND = "bulkhead.rbac_after_authorization";
const PER_ROUTE = "envoy.extensions.filters.http.rbac.v3.RBACPerRoute";

export function addressFilters(): [HttpFilter, HttpFilter] {
  const typed_config = any("envoy.extensions.filters.http.rbac.v3.RBAC", {});
  return [
    { name: FIRST, disabled: true, typed_config },
    { name: SECOND, disabled: true, typed_config },
  ];
}

export function addressesPerRoute(filter: IpFilter | undefined): PerRoute {
  if (!filter) return {};
  const policies =
    filter.ranges.length > 0
      ? { "ip-rules": { permissions: [{ any: true }], principals: filter.ranges.map(principal) } }
      : undefined;
  const config = any(PER_ROUTE, { rbac: { rules: { action: filter.admits ? "ALLOW" : "DENY", policies } } });
  return { [FIRST]: config, [SECOND]: config };
}

/** The first route that matches decides which filters run, so it must ask for this one even with no rules. */
export function addressesAfterAuthorization(): PerRoute {
  return { [SECOND]: any(PER_ROUTE, {}) };
}

function principal({ address, length, isRemote }: CidrRange): Message<"envoy.config.rbac.v3.Principal"> {
  const range = { address_prefix: address, prefix_len: wrap(length) };
  return isRemote ? { remote_ip: range } : { direct_remote_ip: range };
}
