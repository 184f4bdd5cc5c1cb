import type { PathRewrite } from "../../model/index.ts";
import type { PolicyDescriptor } from "./descriptor.ts";

export const rewrite: PolicyDescriptor<PathRewrite> = {
  name: "a path rewrite",
  fields: ["pathRewritePolicy"],
  controlsAccess: false,
  needsBackends: true,
  describe: ({ path, newPrefix }) =>
    path === undefined ? `the matched prefix becomes ${newPrefix}` : `the path becomes ${path}`,
};
