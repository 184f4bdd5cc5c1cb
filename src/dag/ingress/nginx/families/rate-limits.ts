import { ACCESS_CONTROL, type Family, notServed, unlessOff } from "../family.ts";

export const rateLimits: Family = {
  rows: {
    "limit-rps": notServed("", { ...ACCESS_CONTROL, isOn: unlessOff }),
    "limit-rpm": notServed("", { ...ACCESS_CONTROL, isOn: unlessOff }),
    "limit-connections": notServed("", { ...ACCESS_CONTROL, isOn: unlessOff }),
    "limit-burst-multiplier": notServed(),
    "limit-rate": notServed(),
    "limit-rate-after": notServed(),
    "limit-allowlist": notServed("", { alias: "limit-whitelist" }),
  },
};
