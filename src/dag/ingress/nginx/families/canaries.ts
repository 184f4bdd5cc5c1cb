import { ACCESS_CONTROL, type Family, notServed, unlessOff } from "../family.ts";

export const canaries: Family = {
  rows: {
    canary: notServed("", { ...ACCESS_CONTROL, isOn: unlessOff }),
    "canary-by-header": notServed(),
    "canary-by-header-value": notServed(),
    "canary-by-header-pattern": notServed(),
    "canary-by-cookie": notServed(),
    "canary-weight": notServed(),
    "canary-weight-total": notServed(),
    "affinity-canary-behavior": notServed(),
  },
};
