import { dequal } from "dequal";
import {
  autoscalingOf,
  type GatewayParametersSpec,
  type ObjectReference,
  objectKey,
  resources,
} from "../../api/index.ts";
import { validateParameters } from "../../config/gateway-parameters.ts";
import { type ParametersOutcome, quote } from "../../model/index.ts";
import { Findings } from "../findings.ts";
import { recordStateOf } from "../hosts/fall-back.ts";
import { boundCount } from "../limits.ts";
import { describeKind } from "../refs/reference-grants.ts";
import type { GatewayContext } from "./context.ts";

/** With these a Gateway's author could run a program of their own under our rights, or have other teams' Pods preempted. */
const CLASS_ONLY = ["image", "priorityClassName"] as const;

export function classParameters(
  reference: ObjectReference | undefined,
  context: GatewayContext,
): ParametersOutcome {
  const findings = new Findings(["spec", "parametersRef"]);
  return withFallBack(resolve(reference, context, findings), context, findings);
}

export function gatewayParameters(
  reference: ObjectReference | undefined,
  inherited: GatewayParametersSpec,
  context: GatewayContext,
): ParametersOutcome {
  const findings = new Findings(["spec", "infrastructure", "parametersRef"]);
  const written = resolve(
    reference && { ...reference, namespace: context.object.namespace },
    context,
    findings,
  );
  // A Gateway may name the same GatewayParameters as its class.
  for (const field of CLASS_ONLY.filter(
    (name) => written[name] !== undefined && !dequal(written[name], inherited[name]),
  )) {
    findings.error(
      "GatewayError/InvalidParameters",
      `GatewayParameters ${quote(reference?.name ?? "")} sets spec.${field}, which only a GatewayClass may`,
    );
  }
  const { image: _image, priorityClassName: _priority, ...own } = written;
  return withFallBack(own, context, findings);
}

/** For a Gateway's own parameters. `findings` are those of its spec. */
export function withinLimits(
  values: GatewayParametersSpec,
  { limits }: GatewayContext,
  findings: Findings,
): GatewayParametersSpec {
  const field = findings.at("infrastructure", "parametersRef");
  const bound = (count: number): number => boundCount(count, "gatewayReplicas", limits, field);
  const autoscaling = autoscalingOf(values);
  if (!autoscaling)
    return values.replicas === undefined ? values : { ...values, replicas: bound(values.replicas) };
  const maxReplicas = bound(autoscaling.maxReplicas);
  // A HorizontalPodAutoscaler cannot have a maximum of zero.
  if (maxReplicas === 0) return { ...values, replicas: 0, autoscaling: { enabled: false } };
  const minReplicas = Math.min(autoscaling.minReplicas, maxReplicas);
  return { ...values, autoscaling: { ...autoscaling, minReplicas, maxReplicas } };
}

/** Each field of `inner` replaces that of `outer`, and so do the fields that only make sense together with it. */
export function mergeParameters(
  outer: GatewayParametersSpec = {},
  inner: GatewayParametersSpec = {},
): GatewayParametersSpec {
  const merged = { ...outer };
  if (inner.replicas !== undefined) delete merged.autoscaling;
  if (inner.ipFamilyPolicy === "SingleStack" && merged.ipFamilies)
    merged.ipFamilies = merged.ipFamilies.slice(0, 1);
  const serviceAnnotations = inner.serviceAnnotations && {
    ...outer.serviceAnnotations,
    ...inner.serviceAnnotations,
  };
  return { ...merged, ...inner, ...(serviceAnnotations && { serviceAnnotations }) };
}

/** These two describe the load balancer of the shared Envoys, and a Gateway has another. */
export function warnOfSharedSettings(
  { proxyProtocol, numTrustedHops }: GatewayParametersSpec,
  { settings: { envoy } }: GatewayContext,
  findings: Findings,
): void {
  const warn = (effect: string, field: string): void =>
    findings.warn(
      "GatewayError/InheritedProxySetting",
      `${effect} because the shared Envoys do, though it has a load balancer of its own; set ${field} in its GatewayParameters`,
    );
  if (proxyProtocol === undefined && envoy.useProxyProtocol)
    warn("expects the PROXY protocol", "proxyProtocol");
  if (numTrustedHops === undefined && envoy.trustedHops > 0) warn("trusts X-Forwarded-For", "numTrustedHops");
}

/** The result may be used only if no error was added to `findings`. */
function resolve(
  reference: ObjectReference | undefined,
  { read, inputs }: GatewayContext,
  findings: Findings,
): GatewayParametersSpec {
  if (!reference) return {};
  const { group, kind } = resources.gatewayParameters;
  const key = objectKey(reference.namespace ?? "", reference.name);
  const isOurKind = reference.group === group && reference.kind === kind;
  const spec = isOurKind ? read(inputs.gatewayParameters, key)?.spec : undefined;
  if (!spec) {
    findings.error(
      "GatewayError/ParametersNotFound",
      isOurKind ? whyMissing(reference, key) : `${describeKind(reference)} is not ${kind}.${group}`,
    );
    return {};
  }
  for (const fault of validateParameters(spec))
    findings.error("GatewayError/InvalidParameters", `in GatewayParameters ${key}, spec.${fault}`);
  return spec;
}

function whyMissing({ namespace }: ObjectReference, key: string): string {
  return namespace
    ? `GatewayParameters ${quote(key)} does not exist`
    : "needs the namespace of its GatewayParameters";
}

/** Having no reference is a valid state too, and is recorded like any other. */
function withFallBack(
  spec: GatewayParametersSpec,
  { read, inputs, object }: GatewayContext,
  { problems: faults }: Findings,
): ParametersOutcome {
  const record = read(inputs.lastValidParameters, object.uid);
  if (faults.length > 0)
    return { values: record && "spec" in record ? record.spec : undefined, faults, recording: "settled" };
  const { recording } = recordStateOf(
    { metadata: object, spec },
    record,
    read(inputs.unreadableKinds, "ConfigMap") ?? false,
  );
  return { values: spec, faults, recording };
}
