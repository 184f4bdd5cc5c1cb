import {
  backendsOf,
  type HashPolicy,
  type LoadBalancer,
  quote,
  type Route,
  type Upstream,
} from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { isToken } from "../text.ts";
import type { PolicyDescriptor, PolicySpec } from "./descriptor.ts";
import { FORWARDING } from "./descriptor.ts";
import { withBalancing, withUpstreams, withWarning } from "./forwarding.ts";

export const loadBalancer: PolicyDescriptor<LoadBalancer> = {
  name: "load balancing",
  fields: ["loadBalancerPolicy"],
  ...FORWARDING,
  read({ loadBalancerPolicy }, _context, findings) {
    const choice = readBalancing(loadBalancerPolicy, true, findings);
    return loadBalancerPolicy?.strategy ? choice : undefined;
  },
  applyTo,
  sharedInSplit: ({ hashPolicies }) => hashPolicies,
  describe: ({ strategy = "round robin", hashPolicies }) =>
    `the endpoint is chosen by ${hashPolicies ? `a hash of ${hashPolicies.map(({ kind, name }) => `${kind} ${name}`.trim()).join(", ")}` : strategy}`,
};

/** A strategy takes the place of a Service's session affinity. A service's own slow start is narrower, and needs its strategy. */
function applyTo(route: Route, { strategy }: LoadBalancer): Route {
  const isKept = ({ balancing }: Upstream): boolean =>
    Boolean(balancing?.slowStart) && !allowsSlowStart(strategy);
  const changed = withUpstreams(route, (upstream) =>
    isKept(upstream) || (upstream.balancing?.strategy === strategy && !upstream.balancing?.hashesClientIp)
      ? upstream
      : withBalancing(upstream, { strategy, hashesClientIp: undefined }),
  );
  return backendsOf(route.action).some(({ upstream }) => isKept(upstream))
    ? withWarning(
        changed,
        "has a service with a slowStartPolicy, to which a RoutePolicy's strategy does not apply",
      )
    : changed;
}

export function allowsSlowStart(strategy: LoadBalancer["strategy"]): boolean {
  return !strategy || strategy === "least-request";
}

type LoadBalancerPolicy = NonNullable<PolicySpec["loadBalancerPolicy"]>;

const IGNORED = "SpecError/IgnoredField";
const AFFINITY: HashPolicy = { kind: "cookie", name: "X-Contour-Session-Affinity", terminal: false };

/** A mistake here is only a warning, and round robin is used. Only an HTTP request has anything to hash. */
export function readBalancing(
  policy: LoadBalancerPolicy | undefined,
  hasRequests: boolean,
  owner: Findings,
): LoadBalancer {
  const { strategy, requestHashPolicies = [] } = policy ?? {};
  const findings = owner.at("loadBalancerPolicy");
  const roundRobin = (reason: string): LoadBalancer =>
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
  return entries.flatMap((entry, index): HashPolicy[] => {
    const skip = (reason: string): [] => findings.at(index).warn(IGNORED, reason) ?? [];
    const [source, ...others] = sourcesIn(entry);
    if (!source || others.length > 0)
      return skip("needs exactly one of headerHashOptions, queryParameterHashOptions and hashSourceIP");
    const { kind, name: written } = source;
    if (entry.headerHashOptions && !isToken(written)) return skip(`${quote(written)} is not a header name`);
    const name = kind === "sentCookie" ? written : written.toLowerCase();
    if (seen.has(`${kind} ${name}`)) return skip("repeats an earlier entry");
    seen.add(`${kind} ${name}`);
    // Objects written for Contour may rely on the parameter being looked up in lower case.
    const spellings = kind === "query" ? new Set([name, written]) : [name];
    return [...spellings].map((spelling) => ({ kind, name: spelling, terminal: entry.terminal ?? false }));
  });
}

function sourcesIn(
  entry: NonNullable<LoadBalancerPolicy["requestHashPolicies"]>[number],
): Pick<HashPolicy, "kind" | "name">[] {
  const names = [
    ["header", entry.headerHashOptions?.headerName],
    ["query", entry.queryParameterHashOptions?.parameterName],
    ["address", entry.hashSourceIP ? "" : undefined],
    ["sentCookie", entry.cookieHashOptions?.cookieName],
    entry.hashPath === "WithQuery"
      ? (["header", ":path"] as const)
      : (["path", entry.hashPath && ""] as const),
  ] as const;
  return names.flatMap(([kind, name]) => (name === undefined ? [] : { kind, name }));
}
