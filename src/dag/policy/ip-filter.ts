import { isIP } from "node:net";
import type { IPFilterRule } from "../../api/index.ts";
import type { Requirement } from "../../model/index.ts";
import { ALLOW_ANY_IP, type CidrRange, type IpFilter, quote } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { MAX_SIZE, sumOf } from "../hosts/size.ts";
import type { PolicyDescriptor, PolicySpec } from "./descriptor.ts";
import { clientRequirement } from "./layer.ts";

/** A host's filter may be large, and each of its routes has the same one. */
const requirementsByFilter = new WeakMap<IpFilter, Requirement[]>();

export const ipFilter: PolicyDescriptor<IpFilter> = {
  name: "an IP filter",
  fields: ["ipAllowPolicy", "ipDenyPolicy"],
  controlsAccess: true,
  isSharedByRoutes: true,
  read: (spec, _context, findings) => readIpFilter(spec, findings),
  addUp: (outer, inner) => allOf([outer, inner]) ?? inner,
  requirements(filter) {
    const requirements =
      requirementsByFilter.get(filter) ??
      listsOf(filter).map((list) => clientRequirement(ipFilter.name, list));
    requirementsByFilter.set(filter, requirements);
    return requirements;
  },
  describe(filter) {
    const lists = listsOf(filter).flatMap(describeList).join(" and ");
    return lists && `the client's address must ${lists}, or 403`;
  },
};

function readIpFilter(
  { ipAllowPolicy = [], ipDenyPolicy = [] }: PolicySpec,
  findings: Findings,
): IpFilter | undefined {
  const allowed = readRanges(ipAllowPolicy, findings.at("ipAllowPolicy"));
  const denied = readRanges(ipDenyPolicy, findings.at("ipDenyPolicy"));
  if (ipAllowPolicy.length > 0 && ipDenyPolicy.length > 0) {
    return findings
      .at("ipDenyPolicy")
      .error("IPFilterError/IncompatibleIPAddressFilters", "cannot be used with ipAllowPolicy; keep one");
  }
  if (ipAllowPolicy.length > 0) return { action: "ALLOW", ranges: allowed };
  return ipDenyPolicy.length > 0 ? { action: "DENY", ranges: denied } : undefined;
}

function readRanges(rules: readonly IPFilterRule[], findings: Findings): CidrRange[] {
  return rules.flatMap(
    ({ cidr, source }, index) => readCidr(cidr, source === "Remote", findings.at(index, "cidr")) ?? [],
  );
}

export function readCidr(cidr: string, isRemote: boolean, findings: Findings): CidrRange | undefined {
  const [, address = "", written] = /^([\da-f.:]+)(?:\/(\d{1,3}))?$/i.exec(cidr) ?? [];
  const bits = isIP(address) === 4 ? 32 : 128;
  const length = Number(written ?? bits);
  if (isIP(address) !== 0 && length <= bits) return { address, length, isRemote };
  return findings.error(
    "IPFilterError/InvalidCIDR",
    `${quote(cidr)} is neither an address nor a range such as 10.0.0.0/8`,
  );
}

/** A filter that a client passes only if it passes each of these. */
export function allOf(filters: readonly IpFilter[]): IpFilter | undefined {
  const [first, ...and] = filters.filter((filter) => filter !== ALLOW_ANY_IP).flatMap(listsOf);
  return first && and.length > 0 ? { ...first, and } : first;
}

function listsOf({ and = [], ...first }: IpFilter): IpFilter[] {
  return [first, ...and];
}

/** About what one range takes in a route, for the two filters that may check it. */
const BYTES_PER_RANGE = 64;

/** Whether a copy of the filter on each of so many routes stays within the size limit. */
export function fitsOnRoutes(filter: IpFilter, routes: number): boolean {
  return sumOf(listsOf(filter), ({ ranges }) => ranges.length) * BYTES_PER_RANGE * routes <= MAX_SIZE;
}

function describeList({ action, ranges }: IpFilter): string[] {
  const list = ranges.map(({ address, length }) => `${address}/${length}`).join(", ");
  return list ? [`${action === "ALLOW" ? "" : "not "}be in ${list}`] : [];
}
