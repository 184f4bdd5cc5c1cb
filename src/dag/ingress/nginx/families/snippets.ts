import { ACCESS_CONTROL, type Family, notServed } from "../family.ts";

export const snippets: Family = {
  rows: {
    "configuration-snippet": notServed("", ACCESS_CONTROL),
    "server-snippet": notServed("", { ...ACCESS_CONTROL, isHostWide: true }),
  },
};
