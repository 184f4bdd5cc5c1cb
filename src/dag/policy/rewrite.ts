import type { PathRewrite } from "../../model/index.ts";
import type { PolicyDescriptor } from "./descriptor.ts";
import { FORWARDING } from "./descriptor.ts";
import { describeRegexRewrite } from "./regex-rewrite.ts";

export const rewrite: PolicyDescriptor<PathRewrite> = {
  name: "a path rewrite",
  fields: ["pathRewritePolicy"],
  ...FORWARDING,
  describe: ({ path, newPrefix, regex }) => {
    if (regex) return describeRegexRewrite(regex);
    return path === undefined ? `the matched prefix becomes ${newPrefix}` : `the path becomes ${path}`;
  },
};
