import type { PathRewrite } from "../../model/index.ts";
import type { PolicyDescriptor } from "./descriptor.ts";
import { FORWARDING } from "./descriptor.ts";

export const rewrite: PolicyDescriptor<PathRewrite> = {
  name: "a path rewrite",
  fields: ["pathRewritePolicy"],
  ...FORWARDING,
  describe: ({ path, newPrefix }) =>
    path === undefined ? `the matched prefix becomes ${newPrefix}` : `the path becomes ${path}`,
};
