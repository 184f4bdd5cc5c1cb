import { parseQuantity } from "../../api/index.ts";
import { type BodyLimit, quote } from "../../model/index.ts";
import type { PolicyDescriptor } from "./descriptor.ts";
import { FORWARDING } from "./descriptor.ts";

export const bodyLimit: PolicyDescriptor<BodyLimit> = {
  name: "a limit on request bodies",
  fields: ["maxRequestBodySize"],
  ...FORWARDING,
  describe: ({ bytes }) =>
    bytes > 0 ? `a request body over ${bytes} bytes gets 413` : "request bodies have no limit",
  combine: (outer, inner) => (inner.isDefault ? outer : inner),
  readRoutePolicy({ maxRequestBodySize: written }, _context, findings) {
    const bytes = parseQuantity(written);
    // In a quantity, `10m` is a hundredth of a byte.
    if (Number.isSafeInteger(Math.ceil(bytes)) && !String(written).endsWith("m"))
      return { bytes: Math.ceil(bytes) };
    return findings
      .at("maxRequestBodySize")
      .error(
        "RouteError/BodyLimitNotValid",
        `${quote(String(written))} is not a size, such as 512Ki or 10Mi`,
      );
  },
};
