import type { CookieRewritePolicy } from "../../api/index.ts";
import { type CookieRewrite, quote } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import type { PolicyDescriptor } from "./descriptor.ts";
import { FORWARDING } from "./descriptor.ts";

export const cookieRewrites: PolicyDescriptor<readonly CookieRewrite[]> = {
  name: "cookie rewrites",
  fields: ["cookieRewritePolicies"],
  ...FORWARDING,
  describe: (all) => `cookies are rewritten: ${all.map(({ name }) => name).join(", ")}`,
};

const FAULT = "RouteError/CookieRewritePoliciesInvalid";

/** `owner` is a route or a service. A service's rewrites override the route's (`below`), attribute by attribute. */
export function readCookieEdits(
  policies: readonly CookieRewritePolicy[] | undefined,
  owner: Findings,
  below: readonly CookieRewrite[] = [],
): CookieRewrite[] | undefined {
  if (!policies?.length) return undefined;
  const edits = new Map(below.map((edit) => [edit.name, edit]));
  const seen = new Set<string>();
  for (const [index, { name, pathRewrite, domainRewrite, secure, sameSite }] of policies.entries()) {
    const findings = owner.at("cookieRewritePolicies", index);
    const changes = {
      ...(pathRewrite && { path: pathRewrite.value }),
      ...(domainRewrite && { domain: domainRewrite.value }),
      ...(sameSite && { sameSite }),
      ...(secure !== undefined && { secure }),
    };
    if (seen.has(name)) findings.error(FAULT, `is a second entry for ${quote(name)}; keep one`);
    if (Object.keys(changes).length === 0)
      findings.error(FAULT, "changes nothing; give pathRewrite, domainRewrite, secure or sameSite");
    seen.add(name);
    edits.set(name, { ...edits.get(name), name, ...changes });
  }
  return [...edits.values()];
}
