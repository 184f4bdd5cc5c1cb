/* The condition by which a route, a Gateway or a listener says which RoutePolicies apply to it. */
import { POLICY_AFFECTED } from "../api/index.ts";
import { textOf } from "../api/lenient.ts";
import type { Inputs, PolicyOnObject } from "../dag/index.ts";
import type { Table } from "../incremental/index.ts";
import { idOf, type ObjectId, type ObjectRef, type Recording, ROUTE_POLICY } from "../model/index.ts";
import { listSome, shorten } from "./budget.ts";
import { keyIn } from "./builder.ts";
import { type DesiredCondition, shownCondition } from "./conditions.ts";

const MAX_NAMES = 10;

export class AffectingPolicies {
  constructor(
    private readonly policiesOn: Pick<Table<readonly PolicyOnObject[]>, "get">,
    private readonly inputs: Pick<Inputs, "unreadableKinds" | "affectedIngresses">,
  ) {}

  /** While this is so, we cannot know that a policy is gone, and so nothing that names one may be removed. */
  private get areUnreadable(): boolean {
    return this.inputs.unreadableKinds.get(ROUTE_POLICY) ?? false;
  }

  /** Such as `RoutePolicy shop/sign-in, shop/limits (invalid)`. Undefined if none applies. */
  describe(id: ObjectId, isWanted: (one: PolicyOnObject) => boolean = () => true): string | undefined {
    const all = (this.policiesOn.get(id) ?? []).filter(isWanted);
    const invalid = new Set(all.flatMap(({ policy, isInvalid }) => (isInvalid ? policy : [])));
    const names = [...new Set(all.map(({ policy }) => policy))].map(
      (policy) => `${keyIn(policy)}${invalid.has(policy) ? " (invalid)" : ""}`,
    );
    return names.length > 0 ? shorten(`${ROUTE_POLICY} ${listSome(names, MAX_NAMES)}`) : undefined;
  }

  /** An Ingress has no conditions, so a record says that a policy applies to it. */
  recordingOf(ingress: ObjectRef): Recording {
    if (!this.policiesOn.get(idOf(ingress))) return this.areUnreadable ? "settled" : "unwanted";
    return this.inputs.affectedIngresses.get(ingress.uid) ? "settled" : "due";
  }

  /** `shown` are the conditions that it replaces. */
  conditionOf(
    id: ObjectId,
    shown: unknown,
    isWanted?: (one: PolicyOnObject) => boolean,
  ): DesiredCondition | undefined {
    const message = (this.areUnreadable ? shownMessage(shown) : undefined) ?? this.describe(id, isWanted);
    return message ? { type: POLICY_AFFECTED, status: "True", reason: "PolicyAffected", message } : undefined;
  }
}

/** The condition of one Gateway or ListenerSet, or of its listener with this name. */
export type ConditionOfSection = (shown: unknown, listener?: string) => DesiredCondition | undefined;

export function bySection(policies: AffectingPolicies, id: ObjectId): ConditionOfSection {
  return (shown, listener) =>
    policies.conditionOf(
      id,
      shown,
      ({ sectionName }) => sectionName === undefined || sectionName === listener,
    );
}

/** The Ready condition among `shown`, unless it was written for other policies. A new leader would take that one as confirmed. */
export function shownReady(
  shown: unknown,
  affected: DesiredCondition | undefined,
): Readonly<Record<string, unknown>> {
  return shownMessage(shown) === affected?.message ? shownCondition(shown, "Ready") : {};
}

function shownMessage(conditions: unknown): string | undefined {
  return textOf(shownCondition(conditions, POLICY_AFFECTED).message);
}
