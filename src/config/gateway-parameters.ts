/* Validates GatewayParameters, so that the API server accepts the Deployment and Service made from them. */
import { type GatewayParametersSpec, parseQuantity } from "../api/index.ts";
import { quote } from "../model/index.ts";

type Resources = NonNullable<GatewayParametersSpec["resources"]>;
type Toleration = NonNullable<GatewayParametersSpec["tolerations"]>[number];

const LOG_LEVELS = ["trace", "debug", "info", "warn", "error", "critical", "off"];
const RESOURCES = ["cpu", "memory", "ephemeral-storage"];
const LABEL_VALUE = /^([A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)?$/;
const DNS_NAME = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;

/** Returns the error messages. Each starts with its field's path. */
export function validateParameters(spec: GatewayParametersSpec): string[] {
  return [
    ...outOfRange("replicas", spec.replicas, 1000),
    ...outOfRange("concurrency", spec.concurrency, 1024),
    ...outOfRange("drainSeconds", spec.drainSeconds, 3600),
    ...notAmong("serviceType", spec.serviceType, ["LoadBalancer", "NodePort", "ClusterIP"]),
    ...notAmong("externalTrafficPolicy", spec.externalTrafficPolicy, ["Local", "Cluster"]),
    ...notAmong("logLevel", spec.logLevel, LOG_LEVELS),
    ...unless(
      spec.image === undefined || /^[a-z0-9][\w./:@-]*$/i.test(spec.image),
      "image: is not an image name",
    ),
    ...unless(
      spec.imagePullSecrets?.every(isDnsName) ?? true,
      "imagePullSecrets: has an entry that is not a Secret name",
    ),
    ...validateResources(spec.resources ?? {}),
    ...Object.entries(spec.nodeSelector ?? {}).flatMap(([key, value]) =>
      unless(isLabel(key, value), `nodeSelector: ${quote(`${key}=${value}`)} is not a label`),
    ),
    ...(spec.tolerations ?? []).flatMap((toleration, index) =>
      validateToleration(toleration, `tolerations[${index}]`),
    ),
  ].map((message) => `spec.${message}`);
}

export function isLabel(key: string, value: string): boolean {
  const [name = "", prefix, ...surplus] = key.split("/").reverse();
  const isKey =
    name !== "" &&
    LABEL_VALUE.test(name) &&
    surplus.length === 0 &&
    (prefix === undefined || isDnsName(prefix));
  return isKey && LABEL_VALUE.test(value);
}

function isDnsName(text: string): boolean {
  return text.length <= 253 && DNS_NAME.test(text);
}

function unless(isFine: boolean, message: string): string[] {
  return isFine ? [] : [message];
}

function outOfRange(field: string, value: number | undefined, most: number): string[] {
  return unless(value === undefined || (value >= 0 && value <= most), `${field}: must be from 0 to ${most}`);
}

function notAmong(field: string, value: string | undefined, choices: readonly string[]): string[] {
  return value === undefined || choices.includes(value)
    ? []
    : [`${field}: ${quote(value)} is none of ${choices.join(", ")}`];
}

function validateResources({ requests = {}, limits = {} }: Resources): string[] {
  const unreadable = Object.entries({ requests, limits }).flatMap(([side, amounts]) =>
    Object.entries(amounts).flatMap(([name, amount]) => [
      ...notAmong(`resources.${side}`, name, RESOURCES),
      ...unless(
        !Number.isNaN(parseQuantity(amount)),
        `resources.${side}: ${quote(String(amount))} is not a quantity, such as 500m or 1Gi`,
      ),
    ]),
  );
  const excessive = RESOURCES.filter((name) => parseQuantity(requests[name]) > parseQuantity(limits[name]));
  return [...unreadable, ...excessive.map((name) => `resources.requests.${name}: is above its limit`)];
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
