import { ACCESS_CONTROL, type Family, notServed, unlessOff } from "../family.ts";

export const hosts: Family = {
  rows: {
    "server-alias": notServed(),
    "from-to-www-redirect": notServed(),
    "ssl-passthrough": notServed("", { ...ACCESS_CONTROL, isOn: unlessOff }),
  },
};
