import { type Family, notServed } from "../family.ts";

export const balancing: Family = {
  rows: {
    "load-balance": notServed(),
    "upstream-hash-by": notServed(),
    "upstream-hash-by-subset": notServed(),
    "upstream-hash-by-subset-size": notServed(),
    affinity: notServed(),
    "affinity-mode": notServed(),
    "session-cookie-name": notServed(),
    "session-cookie-path": notServed(),
    "session-cookie-domain": notServed(),
    "session-cookie-samesite": notServed(),
    "session-cookie-max-age": notServed(),
    "session-cookie-expires": notServed(),
    "session-cookie-secure": notServed(),
    "session-cookie-change-on-failure": notServed(),
    "session-cookie-conditional-samesite-none": notServed(),
  },
};
