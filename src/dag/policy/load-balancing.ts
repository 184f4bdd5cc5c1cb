import type { LoadBalancerPolicy } from "../../api/index.ts";
import { type HashPolicy, type LoadBalancing, quote } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { isToken } from "../text.ts";
import type { PolicyDescriptor } from "./descriptor.ts";
import { FORWARDING } from "./descriptor.ts";

export const hashPolicies: PolicyDescriptor<readonly HashPolicy[]> = {
  name: "request hashing",
  fields: ["loadBalancerPolicy"],
  ...FORWARDING,
  describe: (all) =>
    `the endpoint is chosen by a hash of ${all.map(({ kind, name }) => `${kind} ${name}`.trim()).join(", ")}`,
};

export interface Choice {
  readonly strategy?: LoadBalancing["strategy"];
  readonly hashPolicies?: readonly HashPolicy[];
}

const IGNORED = "SpecError/IgnoredField";
const AFFINITY: HashPolicy = { kind: "cookie", name: "X-Contour-Session-Affinity", terminal: false };

/** A mistake here is only a warning, and round robin is used. Only an HTTP request has anything to hash. */
export function readBalancing(
  policy: LoadBalancerPolicy | undefined,
  hasRequests: boolean,
  owner: Findings,
): Choice {
  const { strategy, requestHashPolicies = [] } = policy ?? {};
  const findings = owner.at("loadBalancerPolicy");
  const roundRobin = (reason: string): Choice =>
    findings.at("strategy").warn(IGNORED, `${reason}, so RoundRobin is used`) ?? {};
  if (requestHashPolicies.length > 0 && strategy !== "RequestHash")
    findings.at("requestHashPolicies").warn(IGNORED, "needs the strategy RequestHash");

  if (!strategy || strategy === "RoundRobin") return {};
  if (strategy === "WeightedLeastRequest") return { strategy: "least-request" };
  if (strategy === "Random") return { strategy: "random" };
  if (strategy !== "Cookie" && strategy !== "RequestHash")
    return roundRobin(
      `${quote(strategy)} is none of RoundRobin, WeightedLeastRequest, Random, Cookie and RequestHash`,
    );
  if (!hasRequests) return roundRobin(`${strategy} is for routes only`);
  const hashPolicies =
    strategy === "Cookie" ? [AFFINITY] : readSources(requestHashPolicies, findings.at("requestHashPolicies"));
  return hashPolicies.length > 0
    ? { strategy: "hash", hashPolicies }
    : roundRobin("RequestHash has nothing to hash");
}

function readSources(
  entries: NonNullable<LoadBalancerPolicy["requestHashPolicies"]>,
  findings: Findings,
): HashPolicy[] {
  const seen = new Set<string>();
  return entries.flatMap(
    (
      { headerHashOptions: header, queryParameterHashOptions: query, hashSourceIP, terminal = false },
      index,
    ): HashPolicy[] => {
      const skip = (reason: string): [] => findings.at(index).warn(IGNORED, reason) ?? [];
      if ([header, query, hashSourceIP].filter(Boolean).length !== 1)
        return skip("needs exactly one of headerHashOptions, queryParameterHashOptions and hashSourceIP");
      if (header && !isToken(header.headerName))
        return skip(`${quote(header.headerName)} is not a header name`);
      const kind = header ? "header" : query ? "query" : "address";
      const written = header?.headerName ?? query?.parameterName ?? "";
      const name = written.toLowerCase();
      if (seen.has(`${kind} ${name}`)) return skip("repeats an earlier entry");
      seen.add(`${kind} ${name}`);
      // Objects written for Contour may rely on the parameter being looked up in lower case.
      const spellings = query ? new Set([name, written]) : [name];
      return [...spellings].map((spelling) => ({ kind, name: spelling, terminal }));
    },
  );
}
