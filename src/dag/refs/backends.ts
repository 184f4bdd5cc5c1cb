import type { HeadersPolicy, ServiceSpec } from "../../api/index.ts";
import type {
  Backend,
  Code,
  Forward,
  HeaderPolicy,
  LoadBalancing,
  Mirror,
  Timeout,
  Upstream,
} from "../../model/index.ts";
import type { Context } from "../context.ts";
import type { Findings } from "../findings.ts";
import { allowsMirror } from "../limits.ts";
import { readCookieEdits } from "../policy/cookie-rewrites.ts";
import { readHeaderPolicy } from "../policy/headers.ts";
import { readSlowStart } from "../policy/health-checks.ts";
import { warnOfOverriddenHeaders } from "../policy/overridden-headers.ts";
import { withHealthPort } from "./endpoints.ts";
import { isForWebsockets, resolveServicePort } from "./services.ts";
import { readUpstreamTls } from "./upstream-tls.ts";

/** What a route or a TCP proxy decides for all of its backends. */
export interface BackendOptions {
  readonly balancing?: LoadBalancing;
  /** The author wrote a strategy, be it round robin. */
  readonly namesStrategy?: boolean;
  readonly host?: string | undefined;
  readonly idleConnectionTimeout?: Timeout;
  /** The administrator's header policy applies. */
  readonly usesDefaultHeaders: boolean;
  /** Given if websockets are off and the author has not said so: how to allow them. */
  readonly howToAllowWebsockets?: string | undefined;
  /** The reason for a Service that is not found. */
  readonly unresolved?: Code;
}

/** An Ingress may give the port by name. */
export type BackendSpec = Omit<ServiceSpec, "port"> & { readonly port: number | string };

export function weightsOf(services: readonly ServiceSpec[]): Forward["weights"] {
  const weights = services.flatMap(({ mirror, weight }) => (mirror ? [] : (weight ?? [])));
  if (weights.some((weight) => weight > 0)) return "given";
  return weights.length > 0 ? "zero" : "none";
}

/** Returns the backends that resolve and are meant to get requests. */
export function readBackends(
  services: readonly ServiceSpec[],
  shared: BackendOptions,
  context: Context,
  findings: Findings,
): { backends: Backend[]; mirrors: Mirror[] | undefined } {
  // Decided before resolving: a standby at weight 0 must not go live because another backend is missing.
  const isWeighted = weightsOf(services) === "given";
  const firstMirror = services.findIndex(({ mirror }) => mirror);
  const backends: Backend[] = [];
  let mirrors: Mirror[] | undefined;
  for (const [index, service] of services.entries()) {
    const entry = findings.at("services", index);
    const backend = readBackend(service, shared, context, entry);
    const weight = isWeighted ? (service.weight ?? 0) : 1;
    if (!service.mirror && backend && weight > 0) backends.push({ weight, ...backend });
    if (!service.mirror) continue;
    if (index > firstMirror)
      entry.at("mirror").error("ServiceError/OnlyOneMirror", "is a second mirror; keep one");
    warnOfEdits(service, "a mirror's copy", entry);
    if (backend && allowsMirror(0, context.limits, entry.at("mirror")))
      mirrors = [{ upstream: backend.upstream, share: Math.min((service.weight || 100) / 100, 1) }];
  }
  return { backends, mirrors };
}

export function warnOfEdits(service: ServiceSpec, subject: string, findings: Findings): void {
  for (const field of ["requestHeadersPolicy", "responseHeadersPolicy", "cookieRewritePolicies"] as const) {
    if (service[field]) findings.at(field).warn("ServiceError/IgnoredField", `does not affect ${subject}`);
  }
}

export function readBackend(
  spec: BackendSpec,
  shared: BackendOptions,
  context: Context,
  findings: Findings,
): Omit<Backend, "weight"> | undefined {
  const { name, port, validation } = spec;
  const target = resolveServicePort(
    context,
    { namespace: context.namespace, name, port },
    findings,
    shared.unresolved,
  );
  const headers = readHeaders(spec, target?.upstream.port ?? port, shared, context, findings);
  warnOfOverriddenHeaders(spec.responseHeadersPolicy, context.settings, findings.at("responseHeadersPolicy"));
  const cookieRewrites = readCookieEdits(spec.cookieRewritePolicies, findings);
  if (target && isForWebsockets(target) && shared.howToAllowWebsockets) {
    const message = `has the appProtocol ${target.appProtocol}, but websockets are off unless a RoutePolicy allows them; ${shared.howToAllowWebsockets}`;
    findings.at("port").warn("ServiceError/IgnoredField", message);
  }
  const protocol = spec.protocol ?? target?.protocol ?? (validation && "tls");
  if (validation && protocol === "h2c")
    findings.at("validation").warn("ServiceError/IgnoredField", "has no effect, since h2c does not use TLS");
  const sni = headers?.host ?? shared.host ?? target?.upstream.dns?.host.replace(/\.$/, "");
  const tls =
    protocol === "tls" || protocol === "h2" ? readUpstreamTls(validation, sni, context, findings) : undefined;
  const balancing = {
    ...shared.balancing,
    // The Service's session affinity applies unless the author chose how to balance.
    ...(!shared.namesStrategy && !spec.slowStartPolicy && target?.upstream.balancing),
    slowStart: readSlowStart(spec.slowStartPolicy, shared.balancing?.strategy, findings),
  };
  const checked = target && withHealthCheckPort(target.upstream, spec, shared, context, findings);
  if (!checked) return undefined;
  const upstream: Upstream = {
    ...checked,
    http2: protocol === "h2" || protocol === "h2c",
    tls,
    idleTimeout: shared.idleConnectionTimeout,
    balancing: Object.values(balancing).some(Boolean) ? balancing : undefined,
  };
  return { upstream, headers, ...(cookieRewrites && { cookieRewrites }) };
}

function withHealthCheckPort(
  upstream: Upstream,
  { name, healthPort: port }: BackendSpec,
  shared: BackendOptions,
  context: Context,
  findings: Findings,
): Upstream | undefined {
  if (!port || port === upstream.port) return upstream;
  if (!shared.balancing?.healthCheck)
    return (
      findings
        .at("healthPort")
        .warn("ServiceError/IgnoredField", "needs a healthCheckPolicy on its own route") ?? upstream
    );
  const checked = resolveServicePort(
    context,
    { namespace: context.namespace, name, port, portField: "healthPort" },
    findings,
    shared.unresolved,
  );
  if (!checked) return undefined;
  return upstream.dns
    ? { ...upstream, dns: { ...upstream.dns, healthPort: port } }
    : { ...upstream, endpoints: withHealthPort(upstream.endpoints, checked.name) };
}

/** A backend's own header policy, over the administrator's. */
export function readHeaders(
  spec: Pick<BackendSpec, "name" | "requestHeadersPolicy" | "responseHeadersPolicy">,
  port: number | string,
  shared: BackendOptions,
  context: Pick<Context, "namespace" | "settings" | "limits">,
  findings: Findings,
): HeaderPolicy | undefined {
  const known = new Map([
    ["CONTOUR_NAMESPACE", context.namespace],
    ["CONTOUR_SERVICE_NAME", spec.name],
    ["CONTOUR_SERVICE_PORT", String(port)],
  ]);
  const defaults = shared.usesDefaultHeaders ? context.settings.routing.headers : undefined;
  const written = {
    requestHeadersPolicy: overDefaults(spec.requestHeadersPolicy, defaults?.request),
    responseHeadersPolicy: overDefaults(spec.responseHeadersPolicy, defaults?.response),
  };
  return readHeaderPolicy(written, "service", known, context.limits, findings);
}

/** The author's entries come first, so that their indexes stay right in messages. */
function overDefaults(
  own: HeadersPolicy | undefined,
  defaults: HeadersPolicy | undefined,
): HeadersPolicy | undefined {
  if (!defaults) return own;
  const { set = [], remove = [] } = own ?? {};
  const isNew = (name: string, names: readonly string[]): boolean =>
    !names.some((other) => other.toLowerCase() === name.toLowerCase());
  return {
    set: [
      ...set,
      ...(defaults.set ?? []).filter(({ name }) =>
        isNew(
          name,
          set.map((header) => header.name),
        ),
      ),
    ],
    remove: [...remove, ...(defaults.remove ?? []).filter((name) => isNew(name, remove))],
  };
}
