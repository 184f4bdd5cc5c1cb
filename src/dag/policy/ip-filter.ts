import { isIP } from "node:net";
import type { IPFilterRule } from "../../api/index.ts";
import { type CidrRange, type IpFilter, quote } from "../../model/index.ts";
import type { Findings } from "../findings.ts";

interface Written {
  readonly ipAllowPolicy?: readonly IPFilterRule[] | undefined;
  readonly ipDenyPolicy?: readonly IPFilterRule[] | undefined;
}

export function readAddressFilter(
  { ipAllowPolicy = [], ipDenyPolicy = [] }: Written,
  findings: Findings,
): IpFilter | undefined {
  const allowed = readRanges(ipAllowPolicy, findings.at("ipAllowPolicy"));
  const denied = readRanges(ipDenyPolicy, findings.at("ipDenyPolicy"));
  if (ipAllowPolicy.length > 0 && ipDenyPolicy.length > 0) {
    return findings
      .at("ipDenyPolicy")
      .error("IPFilterError/IncompatibleIPAddressFilters", "cannot stand beside ipAllowPolicy; keep one");
  }
  if (ipAllowPolicy.length > 0) return { admits: true, ranges: allowed };
  return ipDenyPolicy.length > 0 ? { admits: false, ranges: denied } : undefined;
}

function readRanges(rules: readonly IPFilterRule[], findings: Findings): CidrRange[] {
  return rules.flatMap(({ cidr, source }, index) => {
    const [, address = "", written] = /^([\da-f.:]+)(?:\/(\d{1,3}))?$/i.exec(cidr) ?? [];
    const bits = isIP(address) === 4 ? 32 : 128;
    const length = Number(written ?? bits);
    if (isIP(address) !== 0 && length <= bits) return { address, length, isRemote: source === "Remote" };
    return (
      findings
        .at(index, "cidr")
        .error(
          "IPFilterError/InvalidCIDR",
          `${quote(cidr)} is neither an address nor a range such as 10.0.0.0/8`,
        ) ?? []
    );
  });
}
