/* Finds references to objects that are missing from the files. */
import { configMapKey, fieldsOf } from "../../api/index.ts";
import { type ObjectId, splitObjectId } from "../../model/index.ts";
import type { Admitted } from "../admission/index.ts";
import { type Finding, findingOn, nameOf } from "../finding.ts";
import type { DryRun } from "./dry-run.ts";
import {
  addPlaceholder,
  addPlaceholderGrant,
  addSettingsPlaceholders,
  grantKindFor,
} from "./placeholders.ts";
import { Names, type Reference, referencesOf } from "./references.ts";

export interface MissingRef extends Reference {
  /** Names the missing object, for messages. */
  readonly description: string;
  readonly suggestion: string | undefined;
  /** Whether a placeholder was added for it. */
  readonly isAssumed: boolean;
}

/** Whether a missing object of this kind is assumed to exist. One with routes never is, since they cannot be guessed. */
export type IsAssumed = (kind: string) => boolean;

export function hasRoutes(kind: string): boolean {
  return kind === "HTTPProxy" || kind === "Ingress" || kind.endsWith("Route");
}

export function isParentKind(kind: string): boolean {
  return ["GatewayClass", "Gateway", "ListenerSet"].includes(kind);
}

/** Adds placeholders for the assumed kinds. Returns every reference to a missing object, assumed or not. */
export function addPlaceholders(
  dryRun: DryRun,
  objects: readonly Admitted[],
  assumes: IsAssumed,
): MissingRef[] {
  const references = objects.flatMap(referencesOf);
  const names = new Names(dryRun.objects.keys());
  const grants = missingGrants(references, dryRun, assumes);
  const missing = new Map<ObjectId, Reference[]>();
  for (const reference of references.filter(({ target }) => !isPresent(target, dryRun))) {
    missing.set(reference.target, missing.get(reference.target) ?? []);
    missing.get(reference.target)?.push(reference);
  }
  const unresolved = [...missing].flatMap(([target, uses]) => {
    const { kind } = splitObjectId(target);
    const isAssumed = !hasRoutes(kind) && assumes(kind);
    if (isAssumed) addPlaceholder(target, uses, dryRun);
    const details = { description: nameOf(target), suggestion: names.suggest(target), isAssumed };
    return uses.map((use) => ({ ...use, ...details }));
  });
  if (assumes("Secret")) addSettingsPlaceholders(dryRun);
  return [...unresolved, ...grants];
}

export const NOT_IN_FILES = "Outside/NotInFiles";

export function notInFiles(missing: MissingRef, severity: Finding["severity"]): Finding {
  const { from, at, description, suggestion } = missing;
  const message = `${description} is not among the files`;
  return findingOn(from, at, { severity, code: NOT_IN_FILES, message, suggestion });
}

export function isPresent(target: ObjectId, { objects, inputs, settings }: DryRun): boolean {
  const { kind, namespace, name } = splitObjectId(target);
  if (kind === "Secret") return inputs.secrets.get(`${namespace}/${name}`) !== undefined;
  if (kind === "ConfigMap") return inputs.secrets.get(configMapKey(`${namespace}/${name}`)) !== undefined;
  // The bound Gateway needs no class.
  const bound = fieldsOf(objects.get(`Gateway/${settings.gateway.bound}`)?.spec);
  return objects.has(target) || (kind === "GatewayClass" && bound.gatewayClassName === name);
}

/** Assumes that a grant exists, unless the files have a grant of that kind in its namespace. */
function missingGrants(references: readonly Reference[], dryRun: DryRun, assumes: IsAssumed): MissingRef[] {
  const scopes = new Set([...dryRun.objects.keys()].map((id) => id.split("/", 2).join("/")));
  return references.flatMap((reference) => {
    const kind = grantKindFor(reference);
    const { namespace } = splitObjectId(reference.target);
    if (!kind || !assumes(kind) || scopes.has(`${kind}/${namespace}`)) return [];
    addPlaceholderGrant(kind, reference, dryRun);
    const description = `the ${kind} in namespace ${namespace} that allows this`;
    return { ...reference, description, suggestion: undefined, isAssumed: true };
  });
}
