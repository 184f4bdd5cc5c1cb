import { dequal } from "dequal";
import {
  type Annotations,
  asStatusAnnotations,
  type Fields,
  fieldsOf,
  type Ingress,
  type IngressStatus,
  type ObjectMeta,
  parseIngressStatus,
} from "../../api/index.ts";
import type { Table } from "../../incremental/index.ts";
import {
  type IngressReport,
  isError,
  type ObjectId,
  type Problem,
  refOf,
  warning,
} from "../../model/index.ts";
import type { Addresses } from "../addresses.ts";
import type { AffectingPolicies } from "../affecting-policies.ts";
import { type DesiredStatus, isSameGeneration, keyIn, removalOf, type StatusBuilder } from "../builder.ts";
import { listProblems, subCondition } from "../conditions.ts";
import type { Notice } from "../event-schedule.ts";
import type { Observed } from "../observed.ts";
import type { IngressReadiness } from "./readiness.ts";
import { Rewrites } from "./rewrites.ts";

const ADDRESS_TAKEN = warning(
  "IngressError/AddressTaken",
  ["spec", "ingressClassName"],
  "is not set, and another controller wrote the address in status, so that stays; name Bulkhead's class to replace it",
);

/** For each of the errors and the warnings. All of an object's annotations share 256 KiB, which are mostly its author's. */
const LIST_BUDGET = 8 * 1024;

/** Who writes the address in an Ingress's status. The administrator has chosen ingress-nginx, and may not know of another. */
export type AddressOwner = "us" | "ingress-nginx" | "another controller";

export interface IngressSources {
  readonly ingresses: Table<Ingress>;
  readonly reports: Table<IngressReport>;
  readonly addresses: Addresses;
  readonly policies: AffectingPolicies;
  readonly readiness: IngressReadiness;
  /** This installation's field manager. */
  readonly controller: string;
  addressOwnerOf(key: string, observed: Observed): AddressOwner;
}

/** An Ingress's status has only addresses, so the rest is written as annotations and Events. */
export class IngressStatusBuilder implements StatusBuilder {
  private readonly rewrites = new Rewrites();

  constructor(private readonly sources: IngressSources) {}

  build(id: ObjectId, observed: Observed): DesiredStatus | undefined {
    const { ingresses, reports, policies, readiness, addressOwnerOf } = this.sources;
    const metadata = ingresses.get(keyIn(id))?.metadata;
    const object = metadata && refOf("Ingress", metadata);
    if (!metadata || !object || !isSameGeneration(observed, object)) return undefined;
    const report = reports.get(keyIn(id));
    const owner = report && addressOwnerOf(keyIn(id), observed);
    if (owner !== "us") readiness.forget(id);
    const common = {
      object,
      problems: [],
      status: () => (owner === "us" ? this.statusFor(observed, report) : {}),
    };
    if (!report) return { ...common, isForeign: true, ...this.withdraw(id, observed, metadata) };
    return {
      ...common,
      record: { recording: policies.recordingOf(object), spec: { isPolicyAffected: true } },
      notices: noticesOf(report, owner, policies.describe(id)),
      ...(owner === "us"
        ? this.annotate(id, observed, metadata, report)
        : this.withdraw(id, observed, metadata)),
    };
  }

  forget(id: ObjectId): void {
    this.sources.readiness.forget(id);
    this.rewrites.forget(id);
  }

  private annotate(
    id: ObjectId,
    observed: Observed,
    metadata: ObjectMeta,
    report: IngressReport,
  ): Partial<DesiredStatus> {
    const { controller, readiness } = this.sources;
    const policies = this.sources.policies.describe(id);
    const shown = parseIngressStatus(observed.annotations, metadata);
    // A new leader takes a True as confirmed, so it must have been written for just this.
    const isInherited = shown?.isCurrent && shown.controller === controller && shown.policies === policies;
    const { ready, ...timing } = readiness.evaluate(id, report, isInherited ? shown : undefined);
    if (timing.isTooEarly) return timing;
    const { problems, score: routes } = report;
    const errors = listed(problems.filter(isError));
    const warnings = listed(problems.filter((problem) => !isError(problem)));
    const status = { ready, controller, routes, policies, errors, warnings };
    const annotations = ready || problems.length > 0 ? asStatusAnnotations(status, metadata) : undefined;
    return { ...timing, ...this.changeTo(id, observed, annotations, timing.until) };
  }

  /** Another installation's annotations stay. */
  private withdraw(id: ObjectId, observed: Observed, metadata: ObjectMeta): Partial<DesiredStatus> {
    const isOurs = parseIngressStatus(observed.annotations, metadata)?.controller === this.sources.controller;
    return isOurs ? this.changeTo(id, observed, undefined) : {};
  }

  private changeTo(
    id: ObjectId,
    { annotations: shown }: Observed,
    wanted: Annotations | undefined,
    until = Infinity,
  ): Partial<DesiredStatus> {
    if (dequal(shown, wanted)) return {};
    const notBefore = this.rewrites.pauseFor(id, wanted);
    if (notBefore !== undefined) return { until: Math.min(until, notBefore) };
    return { annotations: { ...removalOf(shown), ...wanted } };
  }

  private statusFor({ status }: Observed, report: IngressReport | undefined): Fields {
    const addresses = report?.isRefusedEveryHost ? [] : this.sources.addresses.current;
    const ingress = addresses?.map(({ ipMode: _unknownThere, ...address }) => address);
    if (ingress?.length) return { loadBalancer: { ingress } };
    return ingress && fieldsOf(status.loadBalancer).ingress ? { loadBalancer: undefined } : {};
  }
}

function listed(problems: readonly Problem[]): IngressStatus["errors"] {
  return listProblems(problems, LIST_BUDGET).map(({ type, reason, message }) => ({ type, reason, message }));
}

function noticesOf(
  { problems }: IngressReport,
  owner: AddressOwner | undefined,
  policies: string | undefined,
): Notice[] {
  return [
    ...(policies ? [{ reason: "PolicyAffected", message: policies, isNormal: true }] : []),
    ...(owner === "another controller" ? [...problems, ADDRESS_TAKEN] : problems).map((problem) => ({
      repeats: owner !== "us" && isError(problem),
      ...subCondition(problem),
    })),
  ];
}
