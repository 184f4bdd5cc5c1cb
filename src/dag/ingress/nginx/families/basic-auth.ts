import { ACCESS_CONTROL, type Family, notServed } from "../family.ts";

export const basicAuth: Family = {
  rows: {
    "auth-type": notServed("", ACCESS_CONTROL),
    "auth-secret": notServed("", ACCESS_CONTROL),
    "auth-secret-type": notServed(),
    "auth-realm": notServed(),
  },
};
