import type { Mirror } from "../../model/index.ts";
import type { Message } from "../../proto/index.ts";
import { clusterName } from "../clusters/cluster.ts";
import type { Filter } from "./filter.ts";

export const mirrors: Filter<"mirrors"> = {
  policy: "mirrors",
  routeFields: (policy) =>
    policy.mirrors && { route: { request_mirror_policies: policy.mirrors.map(mirrorPolicy) } },
};

function mirrorPolicy({
  upstream,
  share,
}: Mirror): NonNullable<Message<"envoy.config.route.v3.RouteAction">["request_mirror_policies"]>[number] {
  // A weighted action tests the leading digits of the same random number. A coarser fraction tests its last ones, so the two are independent.
  const [denominator, whole] = share < 0.01 ? (["MILLION", 1e6] as const) : (["TEN_THOUSAND", 1e4] as const);
  return {
    cluster: clusterName(upstream),
    runtime_fraction: { default_value: { numerator: Math.round(share * whole), denominator } },
  };
}
