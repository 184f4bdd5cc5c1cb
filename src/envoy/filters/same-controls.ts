/*
 * A tenant's Lua script runs after the access controls, and may move a request to another route. So a route's controls
 * leave their digest in filter state, and after the scripts a route refuses a request that has not passed its own.
 */
import { any } from "../../proto/index.ts";
import { digest } from "../../proto/resource.ts";
import type { AnyMessage } from "../../proto/values.ts";
import { ENABLED, type EnvoyRoute, type Filter, perRoute } from "./filter.ts";
import { rbacFilter } from "./ip-filter.ts";

const NAME = "bulkhead.same_controls";
const KEY = "bulkhead.passed_controls";

export const sameControls: Filter = {
  isAvailable: ({ settings }) => settings.allowsLua,
  httpFilters: () => [rbacFilter(NAME)],
  routeFields: ({ lua }) => lua && perRoute(NAME, ENABLED),
};

/** `controls` are the route's values of the access controls that run before the scripts. */
export function requireSameControls(controls: readonly unknown[]): {
  readonly marker: AnyMessage;
  readonly fields: EnvoyRoute;
} {
  const exact = digest(JSON.stringify(controls));
  const marker = any("envoy.extensions.filters.http.set_filter_state.v3.Config", {
    on_request_headers: [
      {
        object_key: KEY,
        factory_key: "envoy.string",
        format_string: { text_format_source: { inline_string: exact } },
      },
    ],
  });
  const passed = {
    permissions: [{ any: true }],
    principals: [{ filter_state: { key: KEY, string_match: { exact } } }],
  };
  const rules = any("envoy.extensions.filters.http.rbac.v3.RBACPerRoute", {
    rbac: { rules: { action: "ALLOW", policies: { passed } } },
  });
  return { marker, fields: perRoute(NAME, rules) };
}
