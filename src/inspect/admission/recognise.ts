/* Decides whether an apiVersion and kind are ones that we read, unrelated ones, or a typo. */
import { GATEWAY_GROUP, type ResourceType, resources } from "../../api/index.ts";
import { didYouMean, nearest } from "../../config/nearest.ts";
import { everyKind } from "../../dag/index.ts";
import type { FieldError } from "./validate.ts";

export const HEPTIO_GROUP = "contour.heptio.com";

const TYPES: readonly ResourceType[] = [...everyKind.map(({ type }) => type), resources.contourConfiguration];
const GROUPS = [...new Set([...TYPES.map(({ group }) => group), "extensions"])];
/** We know every kind in these groups, so any other kind there is an error. */
const WHOLE_GROUPS: readonly string[] = [
  GATEWAY_GROUP,
  resources.httpProxy.group,
  resources.gatewayParameters.group,
];
const UNREAD_KINDS = ["ContourDeployment", "BackendLBPolicy"];

export function splitApiVersion(apiVersion: string): { group: string; version: string } {
  const slash = apiVersion.lastIndexOf("/");
  return { group: apiVersion.slice(0, Math.max(slash, 0)), version: apiVersion.slice(slash + 1) };
}

export function apiVersionOf({ group, version }: ResourceType): string {
  return group ? `${group}/${version}` : version;
}

/** Returns undefined for an unrelated kind. */
export function recognise(apiVersion: string, kind: string): ResourceType | FieldError | undefined {
  const { group, version } = splitApiVersion(apiVersion);
  if (group === HEPTIO_GROUP)
    return {
      at: ["apiVersion"],
      message: "is no longer served",
      suggestion: "convert the object with `bulkhead migrate`",
    };
  const type = TYPES.find((candidate) => candidate.kind === kind);
  if (!type) return misspeltKind(group, kind);
  if (type.group === group && [type.version, ...(type.olderVersions ?? [])].includes(version)) return type;
  // Other projects have a Gateway or a Service too, in groups of their own.
  const isTypo = GROUPS.includes(group) || (nearest(group, [type.group]) && !group.includes("x-k8s"));
  const suggestion = `did you mean ${apiVersionOf(type)}?`;
  return isTypo ? { at: ["apiVersion"], message: `has no kind ${kind}`, suggestion } : undefined;
}

function misspeltKind(group: string, kind: string): FieldError | undefined {
  const kinds = TYPES.filter((type) => type.group === group).map((type) => type.kind);
  const suggestion = didYouMean(kind, kinds);
  const isUnknown = (suggestion || WHOLE_GROUPS.includes(group)) && !UNREAD_KINDS.includes(kind);
  return isUnknown
    ? { at: ["kind"], message: "is not a kind that the API server has", suggestion }
    : undefined;
}
