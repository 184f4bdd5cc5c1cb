import { type Family, notServed } from "../family.ts";

export const mirrors: Family = {
  rows: {
    "mirror-target": notServed(),
    "mirror-host": notServed(),
    "mirror-request-body": notServed(),
  },
};
