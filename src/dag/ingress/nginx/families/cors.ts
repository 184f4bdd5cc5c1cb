import { type Family, notServed } from "../family.ts";

export const cors: Family = {
  rows: {
    "enable-cors": notServed(),
    "cors-allow-origin": notServed(),
    "cors-allow-credentials": notServed(),
    "cors-max-age": notServed(),
    "cors-expose-headers": notServed(),
    "cors-allow-methods": notServed(),
    "cors-allow-headers": notServed(),
  },
};
