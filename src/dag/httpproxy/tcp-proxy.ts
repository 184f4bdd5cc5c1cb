import { objectKey, type TCPProxySpec } from "../../api/index.ts";
import {
  describeObject,
  type FieldPath,
  isError,
  type L4Proxy,
  lineage,
  type Member,
  type Problem,
  quote,
} from "../../model/index.ts";
import type { Context } from "../context.ts";
import { Findings } from "../findings.ts";
import { HTTPS_LISTENER } from "../hosts/listeners.ts";
import { namespaceOf } from "../hosts/members.ts";
import type { PolicySpec } from "../policy/descriptor.ts";
import { readHealthCheck } from "../policy/health-checks.ts";
import { readBalancing } from "../policy/load-balancing.ts";
import { readBackends, warnOfEdits } from "../refs/backends.ts";
import type { CompiledProxy } from "./compile.ts";
import { includedMember } from "./members.ts";
import type { ProxyLookup } from "./proxy-index.ts";
import { MAX_INCLUDE_DEPTH } from "./tree-limits.ts";

export const TCP_FIELD: FieldPath = ["spec", "tcpproxy"];
const UNRESOLVED = "TCPProxyError/ServiceUnresolvedReference";

export interface CompiledTcpProxy {
  readonly backends: L4Proxy["backends"];
  /** The child that has the backends. */
  readonly include: { readonly at: FieldPath; readonly target: string } | undefined;
  readonly problems: readonly Problem[];
}

/** The fields of a virtual host that decide which clients get in, and that Envoy checks only on HTTP requests. */
export function clientControlsOf(host: PolicySpec): (keyof PolicySpec)[] {
  const lists = (["ipAllowPolicy", "ipDenyPolicy", "jwtProviders"] as const).filter(
    (field) => host[field]?.length,
  );
  const { extensionRef, authPolicy } = host.authorization ?? {};
  return extensionRef?.name && !authPolicy?.disabled ? [...lists, "authorization"] : lists;
}

export function compileTcpProxy(spec: TCPProxySpec, host: PolicySpec, context: Context): CompiledTcpProxy {
  const findings = new Findings(TCP_FIELD);
  for (const field of clientControlsOf(host))
    findings.error(
      "TCPProxyError/UnsupportedAccessControl",
      `cannot enforce spec.virtualhost.${field}, so its connections are closed; remove that, or move it to the routes`,
    );
  const services = (spec.services ?? []).map((service, index) => {
    const entry = findings.at("services", index);
    warnOfEdits(service, "a TCP proxy", entry);
    if (service.mirror)
      entry
        .at("mirror")
        .warn(
          "ServiceError/IgnoredField",
          "is for routes only, so this Service takes connections like any other",
        );
    return { ...service, mirror: false };
  });
  const field = spec.include ? "include" : "includes";
  const child = spec[field];
  if (spec.include && spec.includes)
    findings.at("includes").warn("SpecError/IgnoredField", "is ignored beside include");
  if (child && services.length > 0)
    findings.error("TCPProxyError/NoServicesAndInclude", "has both services and an include; keep one");
  if (!child && services.length === 0)
    findings.error("TCPProxyError/NothingDefined", "needs services or an include");
  if (child && (spec.loadBalancerPolicy || spec.healthCheckPolicy))
    findings.warn(
      "SpecError/IgnoredField",
      "has policies beside an include; move them to the child, which has the services",
    );

  const balancing = {
    strategy: readBalancing(spec.loadBalancerPolicy, false, findings).strategy,
    healthCheck: readHealthCheck(spec.healthCheckPolicy, context, findings),
  };
  const { backends } = readBackends(
    services,
    {
      balancing,
      namesStrategy: Boolean(spec.loadBalancerPolicy?.strategy),
      usesDefaultHeaders: false,
      unresolved: UNRESOLVED,
    },
    context,
    findings,
  );
  const isBroken = findings.problems.some((problem) => isError(problem) && problem.code !== UNRESOLVED);
  return {
    backends: isBroken ? [] : backends,
    include:
      child && !isBroken
        ? { at: [...TCP_FIELD, field], target: objectKey(child.namespace || context.namespace, child.name) }
        : undefined,
    problems: findings.problems,
  };
}

/** Follows the includes down to the object that has the backends. Calls `onPlace` for each child on the way. */
export function followTcpProxy(
  own: CompiledTcpProxy,
  member: Member,
  lookup: ProxyLookup,
  onPlace: (member: Member, child: CompiledProxy) => void,
): L4Proxy {
  const findings = new Findings(own.include?.at ?? TCP_FIELD, [...own.problems]);
  const child = own.include && childOf(own.include.target, member, lookup, findings);
  if (child?.tcpProxy) {
    const below = includedMember(child, member, findings.path, member.inherited);
    onPlace(below, child);
    return followTcpProxy(child.tcpProxy, below, lookup, onPlace);
  }
  const { backends } = own;
  const verdict = backends.length === 0 ? "held" : findings.hasError ? "degraded" : "serving";
  return {
    member,
    at: TCP_FIELD,
    verdict,
    problems: findings.problems,
    listener: HTTPS_LISTENER,
    transport: "tls",
    backends,
    lostWeight: 0,
  };
}

function childOf(
  target: string,
  parent: Member,
  lookup: ProxyLookup,
  findings: Findings,
): CompiledProxy | undefined {
  const [child, name] = [lookup.proxy(target), `HTTPProxy ${quote(target)}`];
  const above = [...lineage(parent)].map(({ object }) => object).reverse();
  if (!child)
    return findings.error(
      "TCPProxyIncludeError/IncludeNotFound",
      `${name} does not exist, or is of another class`,
    );
  if (above.includes(child.id))
    return findings.error(
      "TCPProxyIncludeError/IncludeCreatesCycle",
      `closes a cycle: ${[...above, child.id].map(describeObject).join(" -> ")}`,
    );
  if (child.root)
    return findings.error(
      "TCPProxyIncludeError/RootIncludesRoot",
      `${name} is a root; remove its virtualhost to include it`,
    );
  const refusal = lookup.includeRefusal(namespaceOf(parent), child);
  if (refusal) return findings.error("TCPProxyIncludeError/IncludeNotAllowed", refusal);
  if (above.length > MAX_INCLUDE_DEPTH)
    return findings.error(
      "IncludeError/TreeTooLarge",
      `objects are nested more than ${MAX_INCLUDE_DEPTH} deep`,
    );
  return child.tcpProxy ? child : findings.error("TCPProxyError/NothingDefined", `${name} has no tcpproxy`);
}
