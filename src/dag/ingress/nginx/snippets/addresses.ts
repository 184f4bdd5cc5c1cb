/* `allow` and `deny`, of which the first that matches a client decides. */
import type { CidrRange, IpFilter } from "../../../../model/index.ts";
import { Findings } from "../../../findings.ts";
import { readCidr } from "../../../policy/ip-filter.ts";
import { type Directive, SnippetFault } from "./syntax.ts";

export function isAddressRule({ name }: Directive): boolean {
  return name === "allow" || name === "deny";
}

/** A client must pass each of the lists. None means that all may pass, and "nobody" that none may. */
export function readAddressRules(rules: readonly Directive[]): IpFilter[] | "nobody" | SnippetFault {
  const denied: CidrRange[] = [];
  const allowed: CidrRange[] = [];
  const denial = (): IpFilter[] => (denied.length > 0 ? [{ action: "DENY", ranges: denied }] : []);
  for (const { name, args } of rules) {
    if (args.join() === "all") {
      if (name === "allow") break;
      return allowed.length > 0 ? [...denial(), { action: "ALLOW", ranges: allowed }] : "nobody";
    }
    const range = readCidr(args.join(" "), true, new Findings([]));
    if (!range) return new SnippetFault(`has ${name} with neither an address nor a range`);
    if (name === "deny" && allowed.length > 0)
      return new SnippetFault("denies a range after it allows one; put the ranges that it denies first");
    (name === "deny" ? denied : allowed).push(range);
  }
  return denial();
}
