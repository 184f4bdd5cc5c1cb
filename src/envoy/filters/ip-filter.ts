import type { CidrRange, IpFilter } from "../../model/index.ts";
import { any, type Message, wrap } from "../../proto/index.ts";
import type { AnyMessage } from "../../proto/values.ts";
import type { Filter, HttpFilter } from "./filter.ts";
import { perRoute } from "./filter.ts";

const NAME = "envoy.filters.http.rbac";
const AFTER_EXT_AUTH = "bulkhead.rbac_after_authorization";
const PER_ROUTE = "envoy.extensions.filters.http.rbac.v3.RBACPerRoute";

export const ipFilter: Filter<"ipFilter"> = {
  policy: "ipFilter",
  httpFilters: () => [rbacFilter(NAME)],
  routeFields: ({ ipFilter: filter }) => filter && perRoute(NAME, rules(filter)),
};

/** An authorization server's headers may move a request to another route, whose IP filter has not seen it. */
export const ipFilterAfterExtAuth: Filter = {
  isAvailable: ({ extAuthServer, settings }) =>
    Boolean(extAuthServer ?? settings.extensionServices.authorization),
  httpFilters: () => [rbacFilter(AFTER_EXT_AUTH)],
  routeFields({ ipFilter: filter, extAuth, globalExtAuth }, { host }) {
    if (filter) return perRoute(AFTER_EXT_AUTH, rules(filter));
    // The first route that matches decides which filters run, so it must enable this one even with no rules.
    const mustEnable = (extAuth ?? globalExtAuth) && !host.policy?.ipFilter;
    return mustEnable ? perRoute(AFTER_EXT_AUTH, any(PER_ROUTE, {})) : undefined;
  },
};

function rbacFilter(name: string): HttpFilter {
  return { name, disabled: true, typed_config: any("envoy.extensions.filters.http.rbac.v3.RBAC", {}) };
}

type Principal = Message<"envoy.config.rbac.v3.Principal">;

function rules(filter: IpFilter): AnyMessage {
  const { ranges, and } = filter;
  const action = and ? "ALLOW" : filter.action;
  const principals = and ? [{ and_ids: { ids: [filter, ...and].map(passing) } }] : ranges.map(principal);
  const policy = { permissions: [{ any: true }], principals };
  return any(PER_ROUTE, {
    rbac: { rules: { action, policies: ranges.length > 0 ? { "ip-rules": policy } : undefined } },
  });
}

/** The clients that one list lets in. */
function passing({ action, ranges }: IpFilter): Principal {
  const listed = { or_ids: { ids: ranges.map(principal) } };
  return action === "ALLOW" ? listed : { not_id: listed };
}

function principal({ address, length, isRemote }: CidrRange): Principal {
  const range = { address_prefix: address, prefix_len: wrap(length) };
  return isRemote ? { remote_ip: range } : { direct_remote_ip: range };
}
