import type { ServiceSpec } from "../../api/index.ts";
import type { Backend, Forward, HeaderPolicy, Timeout, UpstreamTls } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { type Protocol, resolveServicePort } from "../services.ts";
import type { Context } from "./context.ts";
import { readHeaderPolicy } from "./headers.ts";
import { refuseUnbuiltServiceFields } from "./unbuilt.ts";

/** What a route decides for all of its backends. */
export interface Shared {
  readonly headers: HeaderPolicy;
  readonly idleConnectionTimeout: Timeout;
}

export function weightsOf(services: readonly ServiceSpec[]): Forward["weights"] {
  if (services.some(({ weight = 0 }) => weight > 0)) return "given";
  return services.some(({ weight }) => weight === 0) ? "zero" : "none";
}

/** The backends that resolve and are meant to get requests. */
export function readBackends(
  services: readonly ServiceSpec[],
  shared: Shared,
  context: Context,
  findings: Findings,
): Backend[] {
  // Judged before any is lost: a standby at weight 0 must not go live because its neighbour is missing.
  const isWeighted = weightsOf(services) === "given";
  return services.flatMap((service, index) => {
    const backend = readBackend(service, shared, context, findings.at("services", index));
    const weight = isWeighted ? (service.weight ?? 0) : 1;
    return backend && weight > 0 ? [{ ...backend, weight }] : [];
  });
}

function readBackend(
  spec: ServiceSpec,
  shared: Shared,
  context: Context,
  findings: Findings,
): Omit<Backend, "weight"> | undefined {
  const { namespace } = context;
  const { name, port } = spec;
  refuseUnbuiltServiceFields(spec, findings);
  const known = new Map([
    ["CONTOUR_NAMESPACE", namespace],
    ["CONTOUR_SERVICE_NAME", name],
    ["CONTOUR_SERVICE_PORT", String(port)],
  ]);
  const headers = readHeaderPolicy(spec, "service", known, findings);
  const target = resolveServicePort(context.read, context.inputs, { namespace, name, port }, findings);
  const protocol = spec.protocol ?? target?.protocol ?? (spec.validation && "tls");
  const tls = readTls(spec, protocol, headers.host ?? shared.headers.host, context, findings);
  if (!target) return undefined;
  return {
    upstream: {
      namespace,
      service: name,
      port,
      endpoints: target.endpoints,
      http2: protocol === "h2" || protocol === "h2c",
      tls,
      idleTimeout: shared.idleConnectionTimeout,
      limits: target.limits,
    },
    headers,
  };
}

function readTls(
  { validation }: ServiceSpec,
  protocol: Protocol | undefined,
  sni: string | undefined,
  context: Context,
  service: Findings,
): UpstreamTls | undefined {
  const findings = service.at("validation");
  if (protocol !== "tls" && protocol !== "h2") {
    if (validation) findings.warn("ServiceError/IgnoredField", "has no effect, since h2c does not use TLS");
    return undefined;
  }
  if (!validation) return { sni, validation: undefined };

  const { read, secrets, namespace } = context;
  const authority = secrets.resolveAuthority(read, validation.caSecret, namespace, findings.at("caSecret"));
  const subjectNames = validation.subjectNames?.length ? validation.subjectNames : [validation.subjectName];
  if (subjectNames[0] !== validation.subjectName || subjectNames.includes("")) {
    findings
      .at("subjectNames")
      .error("ServiceError/TLSUpstreamValidation", "must start with subjectName and hold no empty name");
  }
  // Without an authority an error stands, and the whole route is held.
  return { sni, validation: { authority: authority ?? "", subjectNames } };
}
