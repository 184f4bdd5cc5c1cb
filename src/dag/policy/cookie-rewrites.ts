import type { CookieRewritePolicy } from "../../api/index.ts";
import { type CookieRewrite, quote } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import type { PolicyDescriptor } from "./descriptor.ts";
import { FORWARDING } from "./descriptor.ts";
import { withBackends } from "./forwarding.ts";

export const cookieRewrites: PolicyDescriptor<readonly CookieRewrite[]> = {
  name: "cookie rewrites",
  fields: ["cookieRewritePolicies"],
  ...FORWARDING,
  read: ({ cookieRewritePolicies }, _context, findings) => readCookieEdits(cookieRewritePolicies, findings),
  combine,
  // A backend's rewrites take the place of the route's in Envoy.
  applyTo: (route, all) =>
    withBackends(route, (backend) =>
      backend.cookieRewrites ? { ...backend, cookieRewrites: combine(all, backend.cookieRewrites) } : backend,
    ),
  describe: (all) => `cookies are rewritten: ${all.map(({ name }) => name).join(", ")}`,
};

const FAULT = "RouteError/CookieRewritePoliciesInvalid";

/** Cookie by cookie, and attribute by attribute. */
function combine(outer: readonly CookieRewrite[], inner: readonly CookieRewrite[]): CookieRewrite[] {
  const edits = new Map<string, CookieRewrite>();
  for (const edit of [...outer, ...inner]) edits.set(edit.name, { ...edits.get(edit.name), ...edit });
  return [...edits.values()];
}

/** `owner` is a route, a service or a RoutePolicy. */
export function readCookieEdits(
  policies: readonly CookieRewritePolicy[] | undefined,
  owner: Findings,
): CookieRewrite[] | undefined {
  if (!policies?.length) return undefined;
  const seen = new Set<string>();
  return policies.map(({ name, pathRewrite, domainRewrite, secure, sameSite }, index) => {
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
    return { name, ...changes };
  });
}
