/* The merge writes these policies into the route's action, so they need no filter. */
import type { Filter } from "./filter.ts";

export const directResponse: Filter<"directResponse"> = { policy: "directResponse" };
export const stripsTrailingSlash: Filter<"stripsTrailingSlash"> = { policy: "stripsTrailingSlash" };
