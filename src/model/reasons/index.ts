/* What each reason means. docs/reference/reasons.md is made from this, and nothing reads it at run time. */
import type { Code } from "../problem.ts";
import { accessControlReasons } from "./access-controls.ts";
import { gatewayReasons } from "./gateway.ts";
import { hostReasons } from "./hosts.ts";
import { routeReasons } from "./routes.ts";

export { conditionReasons } from "./conditions.ts";

/** The build fails here until a new code has its sentence in one of these files. */
export const problemReasons: Readonly<Record<Code, string>> = {
  ...accessControlReasons,
  ...gatewayReasons,
  ...hostReasons,
  ...routeReasons,
};
