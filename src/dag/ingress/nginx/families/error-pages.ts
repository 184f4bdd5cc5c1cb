import { type Family, notServed } from "../family.ts";

export const errorPages: Family = {
  rows: {
    "custom-http-errors": notServed(),
    "disable-proxy-intercept-errors": notServed(),
    "default-backend": notServed(),
  },
};
