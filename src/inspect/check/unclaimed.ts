/* Objects that no controller takes, because of a mistyped parent or class. They get no status, so no report has them. */
import { type Fields, fieldsOf, itemsOf } from "../../api/index.ts";
import { didYouMean } from "../../config/nearest.ts";
import { type FieldPath, objectId, quote, splitObjectId } from "../../model/index.ts";
import type { DryRun } from "../dry-run/dry-run.ts";
import { isParentKind, isPresent } from "../dry-run/missing.ts";
import { Names, referencesOf } from "../dry-run/references.ts";
import { type Finding, findingOn, nameOf, type Subject } from "../finding.ts";
import { classesOf, classField, classIn, watches } from "../installations/installation.ts";

export const MISTYPED_CLASS = "Outside/ClassNotFound";

const COST = "nothing is served through it, and no status says so";

interface Stored extends Subject {
  readonly kind: string;
  readonly stored: Fields;
}

interface MissingParent {
  readonly from: Subject;
  readonly at: FieldPath;
  readonly description: string;
  readonly suggestion: string | undefined;
}

export function parentNotFound({ from, at, description, suggestion }: MissingParent): Finding {
  const message = `${description} does not exist`;
  return findingOn(from, at, {
    severity: "error",
    code: "Outside/NotFound",
    message,
    cost: COST,
    suggestion,
  });
}

/** Among all the objects of a cluster. */
export function unclaimedIn(dryRun: DryRun): Finding[] {
  const objects = [...dryRun.objects].map(([id, stored]) => ({ id, kind: splitObjectId(id).kind, stored }));
  return [...missingParents(dryRun, objects), ...mistypedClasses(dryRun, objects.filter(isUnanswered))];
}

function missingParents(dryRun: DryRun, objects: readonly Stored[]): Finding[] {
  const names = new Names(dryRun.objects.keys());
  const children = objects.filter(({ kind }) => /^(Gateway|ListenerSet|.*Route)$/.test(kind));
  return children.flatMap(referencesOf).flatMap(({ from, at, target }) => {
    const { kind, namespace } = splitObjectId(target);
    const wasRead = !dryRun.unreadKinds.has(kind) && watches(dryRun, namespace);
    if (!isParentKind(kind) || !wasRead || isPresent(target, dryRun)) return [];
    return parentNotFound({ from, at, description: nameOf(target), suggestion: names.suggest(target) });
  });
}

function isUnanswered({ stored }: Stored): boolean {
  const { conditions, loadBalancer } = fieldsOf(stored.status);
  return (
    itemsOf(fieldsOf(loadBalancer).ingress).length === 0 &&
    !itemsOf(conditions).some((one) => fieldsOf(one).observedGeneration)
  );
}

/** A class needs no IngressClass, so only one that is nearly ours counts as a mistake. */
export function mistypedClasses(dryRun: DryRun, objects: readonly Stored[]): Finding[] {
  const ours = classesOf([dryRun]);
  return objects.flatMap((object) => {
    const name = /^(Ingress|HTTPProxy)$/.test(object.kind) && classIn(object.stored);
    if (!name || ours.includes(name) || dryRun.objects.has(objectId("IngressClass", "", name))) return [];
    const suggestion = !dryRun.unreadKinds.has("IngressClass") && didYouMean(name, ours);
    if (!suggestion) return [];
    const message = `IngressClass ${quote(name)} does not exist, and Bulkhead does not serve that class`;
    return findingOn(object, classField(object.stored), {
      severity: "error",
      code: MISTYPED_CLASS,
      message,
      cost: COST,
      suggestion,
    });
  });
}
