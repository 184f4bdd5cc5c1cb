import type { Filter } from "./filter.ts";

export const websockets: Filter<"websockets"> = {
  policy: "websockets",
  routeFields: (policy) =>
    policy.websockets && { route: { upgrade_configs: [{ upgrade_type: "websocket" }] } },
};
