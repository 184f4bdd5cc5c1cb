import { type Family, notServed } from "../family.ts";

export const responseRewrites: Family = {
  rows: {
    "proxy-redirect-from": notServed(),
    "proxy-redirect-to": notServed(),
    "proxy-cookie-domain": notServed(),
    "proxy-cookie-path": notServed(),
  },
};
