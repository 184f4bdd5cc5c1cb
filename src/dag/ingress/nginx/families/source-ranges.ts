import { ACCESS_CONTROL, type Family, notServed } from "../family.ts";

export const sourceRanges: Family = {
  rows: {
    "allowlist-source-range": notServed("", { ...ACCESS_CONTROL, alias: "whitelist-source-range" }),
    "denylist-source-range": notServed("", ACCESS_CONTROL),
  },
};
