import { timeout } from "../common.ts";
import type { Filter } from "./filter.ts";

export const timeouts: Filter<"timeouts"> = {
  policy: "timeouts",
  routeFields: ({ timeouts: set }) =>
    set && { route: { timeout: timeout(set.response), idle_timeout: timeout(set.idle) } },
};
