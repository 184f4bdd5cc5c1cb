import { timeout } from "../common.ts";
import type { Filter } from "./filter.ts";
import { routerSettings } from "./filter.ts";

export const timeouts: Filter<"timeouts"> = routerSettings("timeouts", ({ response, idle }) => ({
  timeout: timeout(response),
  idle_timeout: timeout(idle),
}));
