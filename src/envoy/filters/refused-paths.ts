import type { PathMatch, RefusedPath } from "../../model/index.ts";
import { any, type Message } from "../../proto/index.ts";
import { headerMatcher } from "../routes/match.ts";
import { type Filter, perRoute } from "./filter.ts";

type Permission = Message<"envoy.config.rbac.v3.Permission">;

export const REFUSED_PATHS_FILTER = "bulkhead.refused_paths";

/** RBAC runs only for the route that matched, so these regexes cost no other route anything, and change no rank. */
export const refusedPaths: Filter<"refusedPaths"> = {
  policy: "refusedPaths",
  httpFilters: () => [
    {
      name: REFUSED_PATHS_FILTER,
      disabled: true,
      typed_config: any("envoy.extensions.filters.http.rbac.v3.RBAC", {}),
    },
  ],
  routeFields({ refusedPaths: all = [] }, { scheme }) {
    const refusals = all.filter(({ onlyOn = scheme }) => onlyOn === scheme);
    if (refusals.length === 0) return undefined;
    // The access log's response code details name the policy that matched.
    const policies = [...new Set(refusals.map(({ reason }) => reason))].map((name) => {
      const permissions = refusals.filter(({ reason }) => reason === name).map(permissionFor);
      return [name, { permissions, principals: [{ any: true }] }];
    });
    return perRoute(
      REFUSED_PATHS_FILTER,
      any("envoy.extensions.filters.http.rbac.v3.RBACPerRoute", {
        rbac: { rules: { action: "DENY", policies: Object.fromEntries(policies) } },
      }),
    );
  },
};

function permissionFor({ regexes, except, headers }: RefusedPath): Permission {
  const rules = [
    ...regexes.flatMap((value) => pathRules({ kind: "regex", value })),
    ...except.flatMap(pathRules).map((rule) => ({ not_rule: rule })),
    ...headers.map((test) => ({ header: headerMatcher(test) })),
  ];
  return { and_rules: { rules } };
}

/** A path is in the match if any of these holds. */
function pathRules({ kind, value }: PathMatch): Permission[] {
  if (kind === "regex") return [{ url_path: { path: { safe_regex: { regex: value } } } }];
  if (kind !== "segments") return [{ url_path: { path: { [kind]: value } } }];
  return [...pathRules({ kind: "exact", value }), ...pathRules({ kind: "prefix", value: `${value}/` })];
}
