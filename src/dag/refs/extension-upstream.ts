/* Where the calls to an ExtensionService go, and how. */

import type { ExtensionServiceSpec, Specified } from "../../api/index.ts";
import { extensionCluster, type Upstream } from "../../model/index.ts";
import type { Context } from "../context.ts";
import type { Findings } from "../findings.ts";
import { boundCircuitBreakers, boundTimeout } from "../limits.ts";
import { readBalancing } from "../policy/load-balancing.ts";
import { readTimeout } from "../policy/timeouts.ts";
import { weightedKey } from "./endpoints.ts";
import { secretKeys } from "./secrets.ts";
import { resolveServicePort } from "./services.ts";
import { readUpstreamTls } from "./upstream-tls.ts";

export function readUpstream(
  key: string,
  spec: ExtensionServiceSpec,
  context: Context,
  findings: Findings,
): Upstream | undefined {
  const { protocol = "h2", validation, timeoutPolicy } = spec;
  const parts = readTargets(spec, context, findings);
  if (validation && protocol === "h2c")
    findings.at("validation").error("SpecError/InconsistentProtocol", "needs TLS, which h2c does not use");
  const tls =
    protocol === "h2" || validation
      ? readUpstreamTls(validation, validation?.subjectName, context, findings)
      : undefined;
  const idle = findings.at("timeoutPolicy", "idleConnection");
  const idleTimeout = boundTimeout(
    readTimeout(timeoutPolicy?.idleConnection, idle),
    "idleConnection",
    context.limits,
    idle,
  );
  const { strategy } = readBalancing(spec.loadBalancerPolicy, false, findings);
  const [first] = parts;
  return (
    first && {
      ...first.upstream,
      endpoints: weightedKey(parts.map(({ upstream, weight }) => ({ key: upstream.endpoints, weight }))),
      http2: protocol !== "http/1.1",
      tls,
      idleTimeout,
      limits: readCircuitBreakers(spec, context, findings.at("circuitBreakerPolicy")),
      balancing: { strategy },
      extension: { cluster: extensionCluster(key) },
    }
  );
}

function readCircuitBreakers(
  { circuitBreakerPolicy: policy }: ExtensionServiceSpec,
  { limits }: Context,
  findings: Findings,
): Upstream["limits"] {
  if (!policy) return undefined;
  const written = {
    connections: policy.maxConnections,
    connectionsPerEndpoint: policy.perHostMaxConnections,
    pendingRequests: policy.maxPendingRequests,
    requests: policy.maxRequests,
    retries: policy.maxRetries,
  };
  return boundCircuitBreakers(written, limits, findings);
}

function readTargets(
  { services, protocol }: ExtensionServiceSpec,
  context: Context,
  findings: Findings,
): { upstream: Upstream; weight: number }[] {
  const code = "ServiceError/ServiceUnresolvedReference";
  if (services.length === 0) findings.at("services").error(code, "is empty; name a Service");
  const isWeighted = services.some(({ weight = 0 }) => weight > 0);
  return services.flatMap(({ name, port, weight = 0 }, index) => {
    const entry = findings.at("services", index);
    const { upstream, protocol: ofPort } =
      resolveServicePort(context, { namespace: context.namespace, name, port }, entry) ?? {};
    if (ofPort === "h2c" && !protocol)
      entry.warn(
        "ServiceError/IgnoredField",
        "the Service marks this port as h2c, but it is called with TLS; set spec.protocol",
      );
    if (upstream?.dns)
      return (
        entry.at("name").error(code, "is of type ExternalName, which an ExtensionService cannot use") ?? []
      );
    return upstream && (weight > 0 || !isWeighted) ? [{ upstream, weight }] : [];
  });
}

export function secretsOfExtension({ metadata, spec }: Specified<ExtensionServiceSpec>): string[] {
  return secretKeys([spec.validation?.caSecret], metadata.namespace);
}
