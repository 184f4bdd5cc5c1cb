import type { Message } from "../../proto/index.ts";
import { clusterName } from "../clusters/cluster.ts";
import type { Filter } from "./filter.ts";
import { routerSettings } from "./filter.ts";

export const mirrors: Filter<"mirrors"> = routerSettings("mirrors", (all) => ({
  request_mirror_policies: all.map(({ upstream, share, keepsHost, host }) => ({
    cluster: clusterName(upstream),
    runtime_fraction: { default_value: fraction(share) },
    disable_shadow_host_suffix_append: keepsHost,
    host_rewrite_literal: host,
  })),
}));

/** A weighted action tests the leading digits of the same random number. A coarser fraction tests the last, so the two are independent. */
function fraction(share: number): Message<"envoy.type.v3.FractionalPercent"> {
  if (share < 0.01) return { numerator: Math.round(share * 1e6), denominator: "MILLION" };
  return { numerator: Math.round(share * 1e4), denominator: "TEN_THOUSAND" };
}
