import { type Family, notServed } from "../family.ts";

export const bodySize: Family = {
  rows: {
    "proxy-body-size": notServed(),
  },
};
