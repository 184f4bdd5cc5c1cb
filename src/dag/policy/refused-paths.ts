import type { RefusedPath } from "../../model/index.ts";
import type { PolicyDescriptor } from "./descriptor.ts";

/** dag/hosts/spellings derives it from a host's other routes, and ingress-nginx's ConfigMap sets it on all alike, so it is no access control of this one. */
export const refusedPaths: PolicyDescriptor<readonly RefusedPath[]> = {
  name: "the check of path spellings",
  fields: [],
  controlsAccess: false,
  describe: (refusals) =>
    refusals.every(({ reason }) => reason === "blocked")
      ? "403 for a blocked User-Agent or Referer"
      : "403 for another spelling of a protected path",
};
