import type { ClusterContext } from "../context.ts";
import { administratorsExtAuth, extAuthLayer } from "./ext-auth.ts";
import type { HostPolicy } from "./merge.ts";

/** The policy of a host that sets none itself. */
export function administratorsPolicy(context: ClusterContext): HostPolicy {
  return { layers: [extAuthLayer(administratorsExtAuth(context), undefined, false)] };
}
