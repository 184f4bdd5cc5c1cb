/* Validates GatewayParameters, so that the API server accepts the objects made from them. */
import { isIP } from "node:net";
import { autoscalingOf, type GatewayParametersSpec, parseQuantity } from "../api/index.ts";
import { quote } from "../model/index.ts";

type Spec = GatewayParametersSpec;
type Toleration = NonNullable<Spec["tolerations"]>[number];
type SpreadConstraint = NonNullable<Spec["topologySpreadConstraints"]>[number];

const LOG_LEVELS = ["trace", "debug", "info", "warn", "error", "critical", "off"];
const PULL_POLICIES = ["Always", "IfNotPresent", "Never"];
const RESOURCES = ["cpu", "memory", "ephemeral-storage"];
const MAX_REPLICAS = 1000;
const LABEL_VALUE = /^([A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)?$/;
const DNS_NAME = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;

/** Returns the error messages. Each starts with its field's path in the spec. */
export function validateParameters(spec: Spec): string[] {
  return [
    ...validateScaling(spec),
    ...validateContainers(spec),
    ...validatePlacement(spec),
    ...validateService(spec),
    ...validateIpFamilies(spec),
    ...outOfRange("numTrustedHops", spec.numTrustedHops, 0, 100),
  ];
}

export function isLabel(key: string, value: string): boolean {
  return isQualifiedName(key) && LABEL_VALUE.test(value);
}

function validateScaling(spec: Spec): string[] {
  const { minReplicas, maxReplicas, targetCPUUtilizationPercentage: target } = autoscalingOf(spec) ?? {};
  const { enabled = true, maxUnavailable = 1 } = spec.disruptionBudget ?? {};
  const isBudget =
    typeof maxUnavailable === "string"
      ? /^([1-9]\d?|100)%$/.test(maxUnavailable)
      : Number.isInteger(maxUnavailable) && maxUnavailable >= 1 && maxUnavailable <= MAX_REPLICAS;
  return [
    ...outOfRange("replicas", spec.replicas, 0, MAX_REPLICAS),
    ...outOfRange("autoscaling.minReplicas", minReplicas, 1, MAX_REPLICAS),
    ...outOfRange("autoscaling.maxReplicas", maxReplicas, minReplicas ?? 1, MAX_REPLICAS),
    ...outOfRange("autoscaling.targetCPUUtilizationPercentage", target, 1, 10_000),
    ...unless(
      isBudget || !enabled,
      `disruptionBudget.maxUnavailable: must be from 1 to ${MAX_REPLICAS}, or from 1% to 100%`,
    ),
  ];
}

function validateContainers(spec: Spec): string[] {
  return [
    ...outOfRange("concurrency", spec.concurrency, 0, 1024),
    ...outOfRange("drainSeconds", spec.drainSeconds, 0, 3600),
    ...notAmong("logLevel", spec.logLevel, LOG_LEVELS),
    ...notA("an image name", "image", spec.image, (name) => /^[a-z0-9][\w./:@-]*$/i.test(name)),
    ...notAmong("imagePullPolicy", spec.imagePullPolicy, PULL_POLICIES),
    ...notAmong("sidecarImagePullPolicy", spec.sidecarImagePullPolicy, PULL_POLICIES),
    ...notA("a Secret name", "imagePullSecrets", spec.imagePullSecrets, isDnsName),
    ...validateResources("resources", spec.resources),
    ...validateResources("sidecarResources", spec.sidecarResources),
  ];
}

function validatePlacement({ topologySpreadConstraints: constraints = [], ...spec }: Spec): string[] {
  const distinct = new Set(
    constraints.map(
      ({ topologyKey, whenUnsatisfiable = "ScheduleAnyway" }) => `${topologyKey} ${whenUnsatisfiable}`,
    ),
  );
  return [
    ...Object.entries(spec.nodeSelector ?? {}).flatMap(([key, value]) =>
      unless(isLabel(key, value), `nodeSelector: ${quote(`${key}=${value}`)} is not a label`),
    ),
    ...(spec.tolerations ?? []).flatMap((one, index) => validateToleration(one, `tolerations[${index}]`)),
    ...constraints.flatMap((one, index) => validateSpread(one, `topologySpreadConstraints[${index}]`)),
    ...unless(
      distinct.size === constraints.length,
      "topologySpreadConstraints: two have the same topologyKey and whenUnsatisfiable",
    ),
    ...notA("a PriorityClass name", "priorityClassName", spec.priorityClassName, isDnsName),
  ];
}

function validateService(spec: Spec): string[] {
  const isAnnotation = (name: string): boolean => isQualifiedName(name.toLowerCase());
  return [
    ...notAmong("serviceType", spec.serviceType, ["LoadBalancer", "NodePort", "ClusterIP"]),
    ...notAmong("externalTrafficPolicy", spec.externalTrafficPolicy, ["Local", "Cluster"]),
    ...notA(
      "an annotation's name",
      "serviceAnnotations",
      Object.keys(spec.serviceAnnotations ?? {}),
      isAnnotation,
    ),
    ...notA("an annotation's name", "addressAnnotation", spec.addressAnnotation, isAnnotation),
    ...notA(
      "a name such as example.com/internal",
      "loadBalancerClass",
      spec.loadBalancerClass,
      isQualifiedName,
    ),
    ...notA(
      "a CIDR range, such as 192.0.2.0/24",
      "loadBalancerSourceRanges",
      spec.loadBalancerSourceRanges,
      isRange,
    ),
  ];
}

function validateIpFamilies({ ipFamilies = [], ipFamilyPolicy = "SingleStack" }: Spec): string[] {
  return [
    ...notAmong("ipFamilyPolicy", ipFamilyPolicy, ["SingleStack", "PreferDualStack", "RequireDualStack"]),
    ...ipFamilies.flatMap((family) => notAmong("ipFamilies", family, ["IPv4", "IPv6"])),
    ...unless(new Set(ipFamilies).size === ipFamilies.length, "ipFamilies: has a family twice"),
    ...unless(
      ipFamilies.length < 2 || ipFamilyPolicy !== "SingleStack",
      "ipFamilies: two need the ipFamilyPolicy PreferDualStack or RequireDualStack",
    ),
  ];
}

function validateResources(field: string, { requests = {}, limits = {} }: Spec["resources"] = {}): string[] {
  const unreadable = Object.entries({ requests, limits }).flatMap(([side, amounts]) =>
    Object.entries(amounts).flatMap(([name, amount]) => [
      ...notAmong(`${field}.${side}`, name, RESOURCES),
      ...unless(
        !Number.isNaN(parseQuantity(amount)),
        `${field}.${side}: ${quote(String(amount))} is not a quantity, such as 500m or 1Gi`,
      ),
    ]),
  );
  const excessive = RESOURCES.filter((name) => parseQuantity(requests[name]) > parseQuantity(limits[name]));
  return [...unreadable, ...excessive.map((name) => `${field}.requests.${name}: is above its limit`)];
}

function validateToleration(
  { key, operator = "Equal", value = "", effect, tolerationSeconds }: Toleration,
  field: string,
): string[] {
  return [
    ...notAmong(`${field}.operator`, operator, ["Equal", "Exists"]),
    ...notAmong(`${field}.effect`, effect || undefined, ["NoSchedule", "PreferNoSchedule", "NoExecute"]),
    ...unless(
      key ? isLabel(key, value) : operator === "Exists",
      `${field}: needs a label's key and value, or else the operator Exists`,
    ),
    ...unless(operator !== "Exists" || value === "", `${field}.value: cannot go with Exists`),
    ...unless(
      tolerationSeconds === undefined || effect === "NoExecute",
      `${field}.tolerationSeconds: needs the effect NoExecute`,
    ),
  ];
}

function validateSpread(constraint: SpreadConstraint, field: string): string[] {
  const { topologyKey = "", maxSkew, whenUnsatisfiable, minDomains } = constraint;
  return [
    ...notA("a label's key", `${field}.topologyKey`, topologyKey, isQualifiedName),
    ...outOfRange(`${field}.maxSkew`, maxSkew, 1, MAX_REPLICAS),
    ...notAmong(`${field}.whenUnsatisfiable`, whenUnsatisfiable, ["ScheduleAnyway", "DoNotSchedule"]),
    ...outOfRange(`${field}.minDomains`, minDomains, 1, MAX_REPLICAS),
    ...unless(
      minDomains === undefined || whenUnsatisfiable === "DoNotSchedule",
      `${field}.minDomains: needs whenUnsatisfiable: DoNotSchedule`,
    ),
    ...notAmong(`${field}.nodeAffinityPolicy`, constraint.nodeAffinityPolicy, ["Honor", "Ignore"]),
    ...notAmong(`${field}.nodeTaintsPolicy`, constraint.nodeTaintsPolicy, ["Honor", "Ignore"]),
  ];
}

function isQualifiedName(text: string): boolean {
  const [name = "", prefix, ...surplus] = text.split("/").reverse();
  return (
    name !== "" &&
    LABEL_VALUE.test(name) &&
    surplus.length === 0 &&
    (prefix === undefined || isDnsName(prefix))
  );
}

function isDnsName(text: string): boolean {
  return text.length <= 253 && DNS_NAME.test(text);
}

function isRange(text: string): boolean {
  const [, address = "", length] = /^([^/%]+)\/(0|[1-9]\d{0,2})$/.exec(text) ?? [];
  return isIP(address) !== 0 && Number(length) <= (isIP(address) === 4 ? 32 : 128);
}

function unless(isFine: boolean, message: string): string[] {
  return isFine ? [] : [message];
}

function outOfRange(field: string, value: number | undefined, least: number, most: number): string[] {
  return unless(
    value === undefined || (value >= least && value <= most),
    `${field}: must be from ${least} to ${most}`,
  );
}

function notAmong(field: string, value: string | undefined, choices: readonly string[]): string[] {
  return value === undefined || choices.includes(value)
    ? []
    : [`${field}: ${quote(value)} is none of ${choices.join(", ")}`];
}

function notA(
  what: string,
  field: string,
  values: string | readonly string[] | undefined,
  isFine: (value: string) => boolean,
): string[] {
  return [values ?? []]
    .flat()
    .flatMap((value) => unless(isFine(value), `${field}: ${quote(value)} is not ${what}`));
}
