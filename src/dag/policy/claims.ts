/* What a RoutePolicy says about the claims of a JWT or an ID token. */
import type { ClaimsToHeaders } from "../../api/index.ts";
import type { ClaimRule, ClaimToHeader } from "../../model/index.ts";
import { quote, UNSETTABLE_REQUEST_HEADERS, withDashes } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { checkName } from "./header-checks.ts";

const FAULT = "JWTVerificationError/ClaimsNotValid";

/** Envoy, or a later access control, acts on these. */
const RESERVED =
  /^(host|authorization|cookie|x-forwarded-(for|proto|client-cert)|x-(envoy|bulkhead)-.*|grpc-timeout)$/;

/** `findings` are those of the field's parent. */
export function readClaimsToHeaders(written: ClaimsToHeaders = [], findings: Findings): ClaimToHeader[] {
  const seen = new Set<string>();
  return written.map(({ claim, header: name }, index) => {
    const field = findings.at("claimsToHeaders", index, "header");
    const header = name.toLowerCase();
    if (RESERVED.test(withDashes(header)) || UNSETTABLE_REQUEST_HEADERS.includes(withDashes(header)))
      field.error(FAULT, `${quote(name)} is reserved`);
    else checkName(name, seen, FAULT, field);
    return { claim, header };
  });
}

export function describeClaims(rules: readonly ClaimRule[]): string {
  return rules.map(({ name, values }) => ` with ${name} ${values.join(" or ")}`).join(" and");
}
