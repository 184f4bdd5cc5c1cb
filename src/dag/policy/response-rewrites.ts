import type { Replacement, ResponseRewrites } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { SIZE_OF_SCRIPT } from "../hosts/size.ts";
import { FORWARDING, type PolicyDescriptor } from "./descriptor.ts";

const PARTS = ["location", "cookieDomain", "cookiePath"] as const;

export const responseRewrites: PolicyDescriptor<ResponseRewrites> = {
  name: "response rewrites",
  fields: ["responseRewritePolicy"],
  ...FORWARDING,
  addedBytes: () => SIZE_OF_SCRIPT,
  readRoutePolicy({ responseRewritePolicy: written = {} }, _context, findings) {
    const parts = PARTS.filter((part) => written[part]);
    for (const part of parts) check(part, written[part], findings.at("responseRewritePolicy", part));
    return parts.length > 0 ? written : undefined;
  },
  combine: (outer, inner) => Object.fromEntries(PARTS.map((part) => [part, inner[part] ?? outer[part]])),
  describe: (rewrites) => `responses are rewritten: ${PARTS.filter((part) => rewrites[part]).join(", ")}`,
};

/** Whether a text can stand in a header as that part. A `;` would start another attribute of a cookie. */
export function fitsIn(part: keyof ResponseRewrites, text: string): boolean {
  return text.length <= 1024 && (part === "location" ? /^[!-~]+$/ : /^[!-:<-~]+$/).test(text);
}

function check(part: keyof ResponseRewrites, replacement: Replacement | undefined, findings: Findings): void {
  for (const side of ["from", "to"] as const)
    if (!fitsIn(part, replacement?.[side] ?? ""))
      findings
        .at(side)
        .error(
          "RouteError/ResponseRewriteInvalid",
          "must be ASCII with no space, and in a cookie no semicolon",
        );
}
