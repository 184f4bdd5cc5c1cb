/* What ingress-nginx's ConfigMap does to every Ingress, besides giving annotations their defaults. */
import type { HashPolicy, IpFilter, Policy, Route } from "../../../../model/index.ts";
import { describeProblem, isError, REAL_IP_HEADER } from "../../../../model/index.ts";
import { Findings } from "../../../findings.ts";
import { allOf } from "../../../policy/ip-filter.ts";
import { readHeaderConfigMaps } from "../config-headers.ts";
import type { Family } from "../family.ts";
import { editingHeaders } from "../headers.ts";
import { UNENFORCEABLE } from "../reader.ts";

/** It comes early, so that an Ingress's own headers replace these. */
export const configMapHeaders: Family = {
  rows: {},
  parse: (_annotations, context) =>
    context.config.hasHeaders
      ? {
          editRoute: (route, { variables }) =>
            editingHeaders(route, readHeaderConfigMaps(context.config, variables, context, new Findings([]))),
        }
      : undefined,
};

/** It comes last, since what the ConfigMap blocks gets no redirect either. */
export const configMapAccess: Family = {
  rows: {},
  parse(annotations, { config, settings }) {
    const fault = config.problems.find(isError);
    if (fault) {
      const subject = `ingress-nginx's ConfigMap ${settings.routing.ingressNginx.configMap}`;
      const detail = fault.at.length > 0 ? `: ${describeProblem(fault)}` : ` ${fault.message}`;
      return annotations.findings.error(UNENFORCEABLE, `the administrator must act on ${subject}${detail}`);
    }
    const { blockedCidrs, blockedHeaders, realIp } = config;
    if (blockedCidrs.length === 0 && blockedHeaders.length === 0 && !realIp) return undefined;
    return {
      editRoute(route) {
        const denied: IpFilter[] = blockedCidrs.length > 0 ? [{ action: "DENY", ranges: blockedCidrs }] : [];
        const { ipFilter, refusedPaths = [] } = route.policy;
        const blocked = blockedHeaders.map(
          (test) =>
            ({ reason: "blocked", regexes: [], except: [], headers: [test], onlyOn: undefined }) as const,
        );
        const policy: Policy = {
          ...route.policy,
          ...(denied.length > 0 && { ipFilter: allOf([...denied, ...(ipFilter ? [ipFilter] : [])]) }),
          ...(blocked.length > 0 && { refusedPaths: [...refusedPaths, ...blocked] }),
        };
        return realIp ? byRealIp({ ...route, policy }, realIp) : { ...route, policy };
      },
    };
  },
};

/** Only what the Ingress and the ConfigMap ask for goes by that address. A RoutePolicy or an HTTPProxy keeps Envoy's. */
function byRealIp(route: Route, realIp: NonNullable<Policy["realIp"]>): Route {
  const { ipFilter, localRateLimit: limit, loadBalancer } = route.policy;
  const policy: Policy = {
    ...route.policy,
    realIp,
    ...(ipFilter && { ipFilter: ofRealIp(ipFilter) }),
    ...(limit?.perClient && {
      localRateLimit: { ...limit, perClient: { ...limit.perClient, header: REAL_IP_HEADER } },
    }),
    ...(loadBalancer?.hashPolicies && {
      loadBalancer: { ...loadBalancer, hashPolicies: loadBalancer.hashPolicies.map(hashOfRealIp) },
    }),
  };
  return { ...route, policy };
}

function hashOfRealIp(hash: HashPolicy): HashPolicy {
  return hash.kind === "address" ? { ...hash, kind: "header", name: REAL_IP_HEADER } : hash;
}

export function ofRealIp({ action, ranges, and }: IpFilter): IpFilter {
  return {
    action,
    ranges: ranges.map((range) => ({ ...range, isRealIp: true })),
    ...(and && { and: and.map(ofRealIp) }),
  };
}
