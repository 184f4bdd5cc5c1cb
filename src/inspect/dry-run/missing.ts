/* The references that leave the given objects, and what is made of each. */
import { configMapKey } from "../../api/index.ts";
import { type Fields, fieldsOf } from "../../api/lenient.ts";
import { type ObjectId, splitObjectId } from "../../model/index.ts";
import type { Admitted } from "../admission/index.ts";
import { type Finding, findingOn, nameOf } from "../finding.ts";
import type { World } from "./dry-run.ts";
import { grantKindFor, standInFor, standInForGrant, standInForSettings } from "./placeholders.ts";
import { Names, type Reference, referencesOf } from "./references.ts";

export interface Gap extends Reference {
  /** What is lacking, in words. */
  readonly lack: string;
  readonly suggestion: string | undefined;
  /** The tree was built as if it were there. */
  readonly isAssumed: boolean;
}

/** Which kinds of missing object are taken to exist. An HTTPProxy cannot be: what it holds decides too much. */
export type Leniency = (kind: string) => boolean;

export function isParentKind(kind: string): boolean {
  return ["GatewayClass", "Gateway", "ListenerSet"].includes(kind);
}

/** Adds the stand-ins to the world. */
export function fillGaps(world: World, objects: readonly Admitted[], assumes: Leniency): Gap[] {
  const references = objects.flatMap(referencesOf);
  const names = new Names(world.objects.keys());
  const grants = ungranted(references, world, assumes);
  const missing = new Map<ObjectId, Reference[]>();
  for (const reference of references.filter(({ target }) => !isPresent(target, world))) {
    missing.set(reference.target, missing.get(reference.target) ?? []);
    missing.get(reference.target)?.push(reference);
  }
  const gaps = [...missing].flatMap(([target, uses]) => {
    const { kind } = splitObjectId(target);
    const isAssumed = kind !== "HTTPProxy" && assumes(kind);
    if (isAssumed) standInFor(target, uses, world);
    const told = { lack: nameOf(target), suggestion: names.suggest(target), isAssumed };
    return uses.map((use) => ({ ...use, ...told }));
  });
  if (assumes("Secret")) standInForSettings(world);
  return [...gaps, ...grants];
}

export const NOT_IN_FILES = "Outside/NotInFiles";

export function notInFiles({ from, at, lack, suggestion }: Gap, severity: Finding["severity"]): Finding {
  const message = `${lack} is not among the files`;
  return findingOn(from, at, { severity, code: NOT_IN_FILES, message, suggestion });
}

function isPresent(target: ObjectId, { objects, inputs, settings }: World): boolean {
  const { kind, namespace, name } = splitObjectId(target);
  if (kind === "Secret") return inputs.secrets.get(`${namespace}/${name}`) !== undefined;
  if (kind === "ConfigMap") return inputs.secrets.get(configMapKey(`${namespace}/${name}`)) !== undefined;
  // The bound Gateway needs no class.
  return (
    objects.has(target) ||
    (kind === "GatewayClass" &&
      settings.gateway.bound !== undefined &&
      isClassOfBound(name, objects.get(`Gateway/${settings.gateway.bound}`)))
  );
}

function isClassOfBound(name: string, bound: Fields | undefined): boolean {
  return fieldsOf(bound?.spec).gatewayClassName === name;
}

/** Where the files hold a namespace's grants, those are taken to be all that it has. */
function ungranted(references: readonly Reference[], world: World, assumes: Leniency): Gap[] {
  const scopes = new Set([...world.objects.keys()].map((id) => id.split("/", 2).join("/")));
  return references.flatMap((reference) => {
    const kind = grantKindFor(reference);
    const { namespace } = splitObjectId(reference.target);
    if (!kind || !assumes(kind) || scopes.has(`${kind}/${namespace}`)) return [];
    standInForGrant(kind, reference, world);
    return {
      ...reference,
      lack: `the ${kind} in namespace ${namespace} that allows this`,
      suggestion: undefined,
      isAssumed: true,
    };
  });
}
