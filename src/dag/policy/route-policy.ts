/* Compiles one RoutePolicy, once for all its targets. */

import type { PolicyFields, RoutePolicy } from "../../api/index.ts";
import {
  CRASH_MESSAGE,
  type CrashListener,
  describeObject,
  formatPath,
  idOf,
  isError,
  type ObjectRef,
  type PolicyKey,
  type PolicySource,
  type Problem,
  quote,
  type ReadyMode,
  ROUTE_POLICY,
  refOf,
  uniqueProblems,
} from "../../model/index.ts";
import type { Context } from "../context.ts";
import { Findings } from "../findings.ts";
import { ageOf } from "../hosts/age.ts";
import { bytesOf, bytesOfSpellings, expandedSize, instructionsIn, sumOf } from "../hosts/size.ts";
import { readOptions } from "../inputs/options.ts";
import { deniedBy } from "../limits.ts";
import type { PolicyDescriptor } from "./descriptor.ts";
import { sizeOfPageScript } from "./error-pages.ts";
import { isSet, POLICY_KEYS, policies, regexesOfPolicies, secretsOfRoutePolicy } from "./index.ts";
import { Invalid, ifValid, type PolicyLayer } from "./layer.ts";

/** What a RoutePolicy asks of each route below its target. */
export interface PolicyContent {
  readonly layer: PolicyLayer;
  /** We cannot tell what it protects against, so its routes answer 5xx. */
  readonly fault: Invalid | undefined;
  readonly allowsOptOut: boolean;
  /** The access controls of wider policies that it switches off, where they allow it. */
  readonly optOut: readonly PolicyKey[];
  /** The estimated size of each copy, in bytes. */
  readonly size: number;
}

/** A RoutePolicy on one target. */
export interface AppliedPolicy extends PolicyContent {
  readonly source: Omit<PolicySource, "keys" | "invalid">;
}

export interface CompiledRoutePolicy {
  readonly object: ObjectRef;
  readonly age: string;
  readonly readyMode: ReadyMode;
  readonly targetRefs: NonNullable<RoutePolicy["spec"]["targetRefs"]>;
  readonly isLoading: boolean;
  readonly content: PolicyContent;
  /** The errors for which its routes answer 5xx. */
  readonly notAccepted: readonly Problem[];
  readonly problems: readonly Problem[];
}

/** It is copied to every route of a Gateway, whoever's they are. */
const MAX_POLICY_SIZE = 1024 * 1024;

export function compileRoutePolicy(
  policy: RoutePolicy,
  context: Context,
  onCrash: CrashListener,
): CompiledRoutePolicy {
  const { metadata, spec } = policy;
  const object = refOf(ROUTE_POLICY, metadata);
  const invalidFor = (problems: readonly Problem[]): Invalid | undefined => {
    const first = problems.find(isError);
    const owner = describeObject(idOf(object));
    return first && new Invalid(`answers 5xx while ${formatPath(first.at)} of ${owner} does not work`);
  };
  const read = keysWrittenIn(policy).map((key) => {
    if (isWaitingForSecret(policies[key], policy, context)) {
      const setting = new Invalid(
        `answers 5xx until the Secrets of ${describeObject(idOf(object))} are read`,
      );
      return { key, problems: [], setting };
    }
    const { value, problems } = readOne(policies[key], policy, context, (cause) =>
      onCrash(idOf(object), cause),
    );
    return { key, problems, setting: invalidFor(problems) ?? value };
  });
  const layer: PolicyLayer = Object.fromEntries(read.map(({ key, setting }) => [key, setting]));

  const [faults, others] = [new Findings(["spec"]), new Findings(["spec"])];
  checkFields(policy, faults, others);
  const size = sizeOf(layer, spec);
  if (size > MAX_POLICY_SIZE)
    faults.error(
      "SpecError/TooLarge",
      `is over ${MAX_POLICY_SIZE / 1024} KiB, with the Secrets that it names`,
    );
  const fault = invalidFor(faults.problems);
  const optOut = readOptOut(spec.optOut ?? [], context, others.at("optOut"));
  const options = readOptions(metadata, context.settings);
  const ofAccess = read.flatMap(({ key, problems }) => (policies[key].controlsAccess ? problems : []));
  return {
    object,
    age: ageOf(metadata),
    readyMode: options.readyMode,
    targetRefs: spec.targetRefs ?? [],
    isLoading: policy.isLoading ?? false,
    content: {
      layer: size > MAX_POLICY_SIZE ? {} : layer,
      fault,
      allowsOptOut: spec.allowOptOut ?? false,
      optOut,
      size: size > MAX_POLICY_SIZE ? 0 : size,
    },
    notAccepted: uniqueProblems([...faults.problems, ...ofAccess.filter(isError)]),
    problems: uniqueProblems(
      [faults, ...read, others, options].flatMap(({ problems }): readonly Problem[] => problems),
    ),
  };
}

function keysOfField(field: unknown): PolicyKey[] {
  return POLICY_KEYS.filter((key) => {
    const { read, readRoutePolicy, fields } = policies[key];
    return (read ?? readRoutePolicy) && fields.some((name) => name === field);
  });
}

const ATTACHMENT_FIELDS: readonly unknown[] = ["targetRefs", "allowOptOut", "optOut"];

/** Includes the fields that are unreadable. */
function policyFieldsIn({ spec, unreadable }: RoutePolicy): string[] {
  const set = Object.entries(spec).flatMap(([field, value]) =>
    value === false || isSet(value) ? field : [],
  );
  const fields = new Set([...set, ...unreadable.map(({ at }) => String(at[1]))]);
  return [...fields].filter((field) => !ATTACHMENT_FIELDS.includes(field));
}

function keysWrittenIn(policy: RoutePolicy): PolicyKey[] {
  const written = new Set(policyFieldsIn(policy).flatMap(keysOfField));
  return POLICY_KEYS.filter((key) => written.has(key));
}

function isWaitingForSecret(
  descriptor: PolicyDescriptor<unknown>,
  policy: RoutePolicy,
  { read, inputs }: Context,
): boolean {
  if (!policy.isLoading) return false;
  return secretsOfRoutePolicy(policy, [descriptor]).some((key) => !read(inputs.secrets, key));
}

function readOne(
  descriptor: PolicyDescriptor<unknown>,
  { spec, unreadable }: RoutePolicy,
  context: Context,
  onCrash: (cause: unknown) => void,
): { value?: unknown; problems: readonly Problem[] } {
  const findings = new Findings(["spec"]);
  const { problems } = findings;
  for (const { at, message } of unreadable.filter((one) =>
    descriptor.fields.some((name) => name === one.at[1]),
  ))
    new Findings(at, problems).error("SpecError/SpecNotReadable", message);
  if (findings.hasError) return { problems };
  try {
    descriptor.warnIfIgnored?.(spec, context.settings, findings);
    const value = descriptor.readRoutePolicy
      ? descriptor.readRoutePolicy(spec, context, findings)
      : descriptor.read?.(spec, context, findings, "route");
    return { value, problems };
  } catch (cause) {
    onCrash(cause);
    findings.error("SpecError/InternalError", CRASH_MESSAGE);
    return { problems };
  }
}

/** A field of a newer release's CRD may be an access control. */
function checkFields(policy: RoutePolicy, faults: Findings, others: Findings): void {
  for (const field of policyFieldsIn(policy).filter((name) => keysOfField(name).length === 0))
    faults.at(field).error("SpecError/SpecNotReadable", "is not a field that this release knows; remove it");
  for (const { at, message } of policy.unreadable.filter((one) => ATTACHMENT_FIELDS.includes(one.at[1])))
    new Findings(at, others.problems).error("SpecError/SpecNotReadable", message);
  if (policyFieldsIn(policy).length === 0 && !policy.spec.optOut?.length)
    others.warn("SpecError/NothingDefined", "sets no policy, so it protects nothing");
}

function addedBytesOf(key: PolicyKey, layer: PolicyLayer): number {
  const descriptor: PolicyDescriptor<unknown> = policies[key];
  const value = ifValid<unknown>(layer[key]);
  return (value ? descriptor.addedBytes?.(value) : undefined) ?? 0;
}

function sizeOf(layer: PolicyLayer, spec: PolicyFields): number {
  const bytes =
    bytesOf(layer) +
    sumOf(POLICY_KEYS, (key) => addedBytesOf(key, layer)) +
    bytesOfSpellings(spec.requestHeadersPolicy) +
    sizeOfPageScript(ifValid(layer.errorPages));
  return expandedSize({ bytes, instructions: instructionsIn(regexesOfPolicies(spec)) }, 1);
}

function readOptOut(fields: readonly string[], { limits }: Context, findings: Findings): PolicyKey[] {
  if (fields.length > 0 && !limits.features.disableAuthorization) {
    findings.warn("LimitError/FeatureDenied", `${deniedBy("disableAuthorization")}, so wider policies apply`);
    return [];
  }
  return fields.flatMap((field, index) => {
    const keys = POLICY_KEYS.filter(
      (key) => policies[key].controlsAccess && policies[key].fields.some((name) => name === field),
    );
    if (keys.length === 0)
      findings
        .at(index)
        .warn("SpecError/IgnoredField", `${quote(field)} is not the field of an access control`);
    return keys;
  });
}
