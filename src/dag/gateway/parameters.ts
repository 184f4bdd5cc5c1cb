import { dequal } from "dequal";
import { type GatewayParametersSpec, type ObjectReference, objectKey, resources } from "../../api/index.ts";
import { validateParameters } from "../../config/gateway-parameters.ts";
import { type ParametersOutcome, quote } from "../../model/index.ts";
import { Findings } from "../findings.ts";
import { recordStateOf } from "../hosts/fall-back.ts";
import { boundCount } from "../limits.ts";
import { describeKind } from "../refs/reference-grants.ts";
import type { GatewayContext } from "./context.ts";

/** With these a Gateway's author could run a program of their own under our rights. */
const CLASS_ONLY = ["image", "imagePullSecrets"] as const;

export function classParameters(
  reference: ObjectReference | undefined,
  context: GatewayContext,
): ParametersOutcome {
  const findings = new Findings(["spec", "parametersRef"]);
  return withFallBack(resolve(reference, context, findings), context, findings);
}

export function gatewayParameters(
  reference: ObjectReference | undefined,
  ofClass: GatewayParametersSpec,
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
    (name) => written[name] !== undefined && !dequal(written[name], ofClass[name]),
  )) {
    findings.error(
      "GatewayError/InvalidParameters",
      `GatewayParameters ${quote(reference?.name ?? "")} sets spec.${field}, which only a GatewayClass may`,
    );
  }
  const { image: _image, imagePullSecrets: _secrets, ...own } = written;
  return withFallBack(own, context, findings);
}

/** For a Gateway's own parameters. `findings` are those of its spec. */
export function withinLimits(
  values: GatewayParametersSpec,
  { limits }: GatewayContext,
  findings: Findings,
): GatewayParametersSpec {
  if (values.replicas === undefined) return values;
  const field = findings.at("infrastructure", "parametersRef");
  return { ...values, replicas: boundCount(values.replicas, "gatewayReplicas", limits, field) };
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
    findings.error("GatewayError/InvalidParameters", `in GatewayParameters ${key}, ${fault}`);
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
