import { type Family, notServed } from "../family.ts";

export const timeouts: Family = {
  rows: {
    "proxy-read-timeout": notServed(),
    "proxy-send-timeout": notServed(),
    "proxy-connect-timeout": notServed(),
    "proxy-next-upstream": notServed(),
    "proxy-next-upstream-tries": notServed(),
    "proxy-next-upstream-timeout": notServed(),
  },
};
