import type { Filter } from "./filter.ts";
import { routerSettings } from "./filter.ts";

export const websockets: Filter<"websockets"> = routerSettings("websockets", () => ({
  upgrade_configs: [{ upgrade_type: "websocket" }],
}));
