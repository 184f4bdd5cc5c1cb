import type { RefusedPath } from "../../model/index.ts";
import type { PolicyDescriptor } from "./descriptor.ts";

/** No object sets it. dag/hosts/spellings derives it from a host's other routes, so it is no access control of this one. */
export const refusedPaths: PolicyDescriptor<readonly RefusedPath[]> = {
  name: "the check of path spellings",
  fields: [],
  controlsAccess: false,
  describe: () => "403 for another spelling of a protected path",
};
