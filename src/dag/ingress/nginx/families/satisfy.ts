import { type Family, notServed } from "../family.ts";

export const satisfy: Family = {
  rows: {
    satisfy: notServed(),
  },
};
