/* ingress-nginx's lists of client addresses. */
import { splitList } from "../../config/index.ts";
import type { CidrRange, IpFilter } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { allOf, readCidr } from "../policy/ip-filter.ts";
import { nginx, type Parser } from "./parser.ts";

const ALLOW = nginx("allowlist-source-range", "whitelist-source-range");
const DENY = nginx("denylist-source-range");
export const SOURCE_RANGES = [...ALLOW, ...DENY];

/** A client must pass every list that is written. */
export const parseSourceRanges: Parser = (annotations, _context, findings) => {
  const filters = SOURCE_RANGES.flatMap((name): IpFilter[] => {
    const text = annotations[name]?.trim();
    if (!text) return [];
    const ranges = readRanges(text, findings.at(name));
    if (DENY.includes(name)) return [{ action: "DENY", ranges }];
    return hasEveryAddress(ranges) ? [] : [{ action: "ALLOW", ranges }];
  });
  return filters.length > 0 ? { policy: { ipFilter: allOf(filters) } } : {};
};

export function readRanges(text: string, findings: Findings): CidrRange[] {
  const entries = splitList(text);
  // Text with no entry, such as a lone comma, is an invalid range and not an absent list.
  return (entries.length > 0 ? entries : [text]).flatMap((cidr) => readCidr(cidr, true, findings) ?? []);
}

/** cert-manager writes such a list on every solver. */
export function hasEveryAddress(ranges: readonly CidrRange[]): boolean {
  const families = ranges.filter(({ length }) => length === 0).map(({ address }) => address.includes(":"));
  return new Set(families).size === 2;
}
