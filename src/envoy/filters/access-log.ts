/* Leaves a route's requests out of the access logs. RBAC's action LOG refuses nothing, and only sets a hint. */
import { any, type Message, wrap } from "../../proto/index.ts";
import { type Filter, perRoute } from "./filter.ts";

const NAME = "bulkhead.access_log_hint";

const LOGS_NOTHING = perRoute(
  NAME,
  any("envoy.extensions.filters.http.rbac.v3.RBACPerRoute", { rbac: { rules: { action: "LOG" } } }),
);

export const accessLog: Filter<"accessLog"> = {
  policy: "accessLog",
  httpFilters: () => [
    { name: NAME, disabled: true, typed_config: any("envoy.extensions.filters.http.rbac.v3.RBAC", {}) },
  ],
  routeFields: (policy) => (policy.accessLog?.isDisabled ? LOGS_NOTHING : undefined),
};

/** For the access logs. It passes a request that has no hint. */
export const UNLESS_HINTED: Message<"envoy.config.accesslog.v3.AccessLogFilter"> = {
  metadata_filter: {
    matcher: { filter: "envoy.common", path: [{ key: "access_log_hint" }], value: { bool_match: true } },
    match_if_key_not_found: wrap(true),
  },
};
