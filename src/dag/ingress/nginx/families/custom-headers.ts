import { type Family, notServed } from "../family.ts";

export const customHeaders: Family = {
  rows: {
    "custom-headers": notServed(),
  },
};
