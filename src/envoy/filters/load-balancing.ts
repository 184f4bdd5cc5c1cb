import type { HashPolicy } from "../../model/index.ts";
import type { Message } from "../../proto/index.ts";
import { duration } from "../../proto/index.ts";
import type { Filter } from "./filter.ts";
import { routerSettings } from "./filter.ts";

type EnvoyHashPolicy = NonNullable<Message<"envoy.config.route.v3.RouteAction">["hash_policy"]>[number];

export const loadBalancer: Filter<"loadBalancer"> = routerSettings("loadBalancer", ({ hashPolicies }) => ({
  hash_policy: hashPolicies?.map(hashPolicy),
}));

/** These are settings of the route's clusters. */
export const healthCheck: Filter<"healthCheck"> = { policy: "healthCheck" };
export const outlierDetection: Filter<"outlierDetection"> = { policy: "outlierDetection" };

function hashPolicy({ kind, name, terminal }: HashPolicy): EnvoyHashPolicy {
  switch (kind) {
    case "cookie":
      // With a lifetime of zero Envoy sets a session cookie.
      return { terminal, cookie: { name, ttl: duration(0), path: "/" } };
    case "sentCookie":
      return { terminal, cookie: { name } };
    case "path":
      return { terminal, header: { header_name: ":path", regex_rewrite: { pattern: { regex: "\\?.*" } } } };
    case "header":
      return { terminal, header: { header_name: name } };
    case "query":
      return { terminal, query_parameter: { name } };
    case "address":
      return { terminal, connection_properties: { source_ip: true } };
  }
}
