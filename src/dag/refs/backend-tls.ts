import type { BackendTlsPolicySpec, Specified } from "../../api/index.ts";
import type { Graph } from "../../incremental/index.ts";
import { quote, refOf, SYSTEM_CA, type UpstreamTls } from "../../model/index.ts";
import type { Context, Dependencies } from "../context.ts";
import { Findings } from "../findings.ts";
import { ageOf } from "../hosts/age.ts";
import type { CompiledPolicy, PolicyAttachment, TargetKind } from "../policy/attachment.ts";
import { definePolicyAttachment } from "../policy/attachment.ts";
import { type CaReferrer, resolveCaBundles } from "./certificate-refs.ts";
import { joinCaBundles } from "./secrets.ts";
import type { ServicePort } from "./services.ts";
import { caVersionOf } from "./upstream-tls.ts";

/** A policy's value is undefined if the policy is invalid. */
export type BackendTls = PolicyAttachment<UpstreamTls | undefined>;

export function defineBackendTls(
  graph: Graph,
  dependencies: Pick<Dependencies, "inputs" | "secrets" | "referenceGrants" | "settings">,
): BackendTls {
  const { backendTlsPolicies, services } = dependencies.inputs;
  const policies = graph.map(backendTlsPolicies, (read, policy) =>
    readPolicy(policy, { read, object: refOf("BackendTLSPolicy", policy.metadata), ...dependencies }),
  );
  const service: TargetKind = {
    group: "",
    kind: "Service",
    section: "port",
    sectionNames: (read, key) => read(services, key)?.ports.map(({ name }) => name),
  };
  return definePolicyAttachment(graph, policies, [service], {
    objects: backendTlsPolicies,
    controllerName: dependencies.settings.gateway.controllerName,
  });
}

/** Returns undefined if a BackendTLSPolicy may apply and cannot be enforced. */
export function upstreamTlsOf(
  service: string,
  port: ServicePort,
  { read, inputs, backendTls }: Context,
  findings: Findings,
): { tls: UpstreamTls | undefined } | undefined {
  const refuse = (message: string): undefined =>
    findings.error("GatewayError/BackendTLSPolicyNotValid", message);
  if (read(inputs.unreadableKinds, "BackendTLSPolicy"))
    return refuse("may need TLS, and Bulkhead may not list BackendTLSPolicies to find out");
  const policy = backendTls.policyFor(read, "Service", service, port.name);
  if (policy)
    return policy.value
      ? { tls: policy.value }
      : refuse(`BackendTLSPolicy ${policy.name} of Service ${service} is not valid; see its status`);
  const isTls = port.protocol === "tls" || port.protocol === "h2";
  return { tls: isTls ? { sni: port.upstream.dns?.host, validation: undefined } : undefined };
}

function readPolicy(
  { metadata, spec }: Specified<BackendTlsPolicySpec>,
  context: CaReferrer,
): CompiledPolicy<UpstreamTls | undefined> {
  const [notAccepted, findings] = [
    new Findings(["spec", "validation"]),
    new Findings(["spec", "validation"]),
  ];
  const { hostname, subjectAltNames: names } = spec.validation;
  const ca = readCaBundle(spec, context, findings, notAccepted);
  const subjectNames = names.length > 0 ? names.flatMap((name) => name.hostname ?? []) : [hostname];
  const subjectUris = names.flatMap((name) => name.uri ?? []);
  if (subjectNames.length + subjectUris.length === 0)
    notAccepted.at("subjectAltNames").error("GatewayError/Invalid", "has no host name and no URI");
  const options = new Findings(["spec", "options"], findings.problems);
  if (Object.keys(spec.options ?? {}).length > 0) options.warn("TLSError/IgnoredField", "has no effect");
  return {
    object: context.object,
    age: ageOf(metadata),
    targetRefs: spec.targetRefs,
    value:
      ca && !notAccepted.hasError
        ? {
            sni: hostname,
            validation: { ca, caVersion: caVersionOf(ca, context), subjectNames, subjectUris },
          }
        : undefined,
    notAccepted: notAccepted.problems,
    problems: [...notAccepted.problems, ...findings.problems],
  };
}

function readCaBundle(
  { validation }: BackendTlsPolicySpec,
  context: CaReferrer,
  findings: Findings,
  notAccepted: Findings,
): string | undefined {
  const { wellKnownCACertificates: wellKnown, caCertificateRefs } = validation;
  if (wellKnown === "System") return SYSTEM_CA;
  if (wellKnown)
    return notAccepted
      .at("wellKnownCACertificates")
      .error("GatewayError/Invalid", `${quote(wellKnown)} is not supported; only System is`);
  const keys = resolveCaBundles(caCertificateRefs, "GatewayError/InvalidKind", context, findings);
  if (keys.length > 0) return joinCaBundles(keys);
  return notAccepted
    .at("caCertificateRefs")
    .error("GatewayError/NoValidCACertificate", "has no usable CA bundle, so its backends get no requests");
}
