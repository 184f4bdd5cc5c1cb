import type { Filter } from "./filter.ts";
import { routerSettings } from "./filter.ts";

export const websockets: Filter<"websockets"> = routerSettings("websockets", (value) => ({
  upgrade_configs: value === "off" ? undefined : [{ upgrade_type: "websocket" }],
}));
