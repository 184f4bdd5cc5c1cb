/* The keys of ingress-nginx's ConfigMap that decide who the client is, and whom to block. */
import { RE2JS } from "re2js";
import { splitList } from "../../../config/index.ts";
import { type CidrRange, matchingRegex, quote, type RealIp, type ValueMatch } from "../../../model/index.ts";
import type { Findings } from "../../findings.ts";
import { readCidr } from "../../policy/ip-filter.ts";
import { regexFault } from "../../text.ts";
import { IGNORED } from "../parser.ts";
import { parseFlag, UNENFORCEABLE } from "./reader.ts";

type Entries = Readonly<Record<string, string>>;

export interface AccessConfig {
  readonly realIp: RealIp | undefined;
  readonly blockedCidrs: readonly CidrRange[];
  readonly blockedHeaders: readonly ValueMatch[];
}

/** `findings` are at the ConfigMap's `data`. */
export function readAccessConfig(entries: Entries, findings: Findings): AccessConfig {
  return {
    realIp: readRealIp(entries, findings),
    blockedCidrs: readCidrs(entries["block-cidrs"] ?? "", findings.at("block-cidrs")),
    blockedHeaders: Object.entries({
      "block-user-agents": "user-agent",
      "block-referers": "referer",
    }).flatMap(([key, header]) =>
      splitList(entries[key] ?? "").flatMap((value) => readBlock(header, value, findings.at(key)) ?? []),
    ),
  };
}

function readCidrs(text: string, findings: Findings): CidrRange[] {
  return splitList(text).flatMap((cidr) => readCidr(cidr, true, findings) ?? []);
}

function readRealIp(entries: Entries, findings: Findings): RealIp | undefined {
  const isOn = (key: string): boolean => parseFlag(entries[key]?.trim() ?? "") ?? false;
  // With the PROXY protocol, nginx takes the address from that and from no header.
  if (isOn("use-proxy-protocol") || !(isOn("use-forwarded-headers") || isOn("enable-real-ip")))
    return undefined;
  const header = entries["forwarded-for-header"]?.trim().toLowerCase() || "x-forwarded-for";
  if (!/^[\w-]+$/.test(header))
    findings.at("forwarded-for-header").error(UNENFORCEABLE, `${quote(header)} is not a header name`);
  const field = findings.at("proxy-real-ip-cidr");
  const trusted = readCidrs(entries["proxy-real-ip-cidr"]?.trim() || "0.0.0.0/0", field).filter(
    ({ address, length }) =>
      length === 0 ||
      !address.includes(":") ||
      field.warn(IGNORED, `${address}/${length} is not trusted: of IPv6 ranges, only ::/0 can be`),
  );
  return { header, trusted };
}

/** A key of nginx's `map`: the whole value in any letter case, or a regex after `~`, or after `~*` to ignore case. */
function readBlock(header: string, written: string, findings: Findings): ValueMatch | undefined {
  const [, mark, text = ""] = /^(~\*?)?(.*)$/s.exec(written.replace(/^"(.*)"$/s, "$1")) ?? [];
  const regex = mark ? `${mark === "~*" ? "(?i)" : ""}.*(?:${text}).*` : `(?i)${RE2JS.quote(text)}`;
  const fault = regexFault(mark ? text : regex) ?? regexFault(regex);
  return fault ? findings.error(UNENFORCEABLE, `${quote(written)}: ${fault}`) : matchingRegex(header, regex);
}
