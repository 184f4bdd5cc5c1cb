import { type Fields, fieldsOf } from "../../api/lenient.ts";
import type { Table } from "../../incremental/index.ts";
import { describeProblem, type IngressReport, type ObjectId, warning } from "../../model/index.ts";
import type { Addresses } from "../addresses.ts";
import type { AffectingPolicies } from "../affecting-policies.ts";
import {
  type DesiredStatus,
  isSameGeneration,
  keyIn,
  type PendingEvents,
  type StatusBuilder,
} from "../builder.ts";
import type { Observed } from "../observed.ts";

const ADDRESS_TAKEN = warning(
  "IngressError/AddressTaken",
  ["spec", "ingressClassName"],
  "is not set, and another controller wrote the address in status, so that stays; name Bulkhead's class to replace it",
);

/** Who writes the address in an Ingress's status. The administrator has chosen ingress-nginx, and may not know of another. */
export type AddressOwner = "us" | "ingress-nginx" | "another controller";

/** An Ingress's status has only addresses, so its problems are reported as Events. */
export class IngressStatusBuilder implements StatusBuilder {
  /** The problems and the policies of each Ingress when it was last reconciled. */
  private readonly reported = new Map<ObjectId, ReadonlySet<string>>();

  constructor(
    private readonly reports: Table<IngressReport>,
    private readonly addresses: Addresses,
    private readonly addressOwnerOf: (key: string, observed: Observed) => AddressOwner,
    private readonly policies: AffectingPolicies,
  ) {}

  build(id: ObjectId, observed: Observed): DesiredStatus | undefined {
    const report = this.reports.get(keyIn(id));
    if (!report) this.forget(id);
    if (!report || !isSameGeneration(observed, report.object)) return undefined;
    const owner = this.addressOwnerOf(keyIn(id), observed);
    const problems = owner === "another controller" ? [...report.problems, ADDRESS_TAKEN] : report.problems;
    return {
      object: report.object,
      record: { recording: this.policies.recordingOf(report.object), spec: { isPolicyAffected: true } },
      problems: [],
      events: this.takeEvents(id, { ...report, problems }),
      status: () => (owner === "us" ? this.statusFor(observed) : {}),
    };
  }

  forget(id: ObjectId): void {
    this.reported.delete(id);
  }

  private takeEvents(id: ObjectId, { object, problems }: IngressReport): PendingEvents {
    const policies = this.policies.describe(id);
    const before = this.reported.get(id);
    this.reported.set(id, new Set(problems.map(describeProblem).concat(policies ?? [])));
    // The previous leader may have recorded these Events already. Using the generation keeps them from being recorded twice.
    const occurrence = before ? new Date().toISOString() : String(object.generation);
    return {
      occurrence,
      problems: problems.filter((problem) => !before?.has(describeProblem(problem))),
      policies: policies && !before?.has(policies) ? policies : undefined,
    };
  }

  private statusFor({ status }: Observed): Fields {
    const ingress = this.addresses.current?.map(({ ipMode: _unknownThere, ...address }) => address);
    if (ingress?.length) return { loadBalancer: { ingress } };
    return ingress && fieldsOf(status.loadBalancer).ingress ? { loadBalancer: undefined } : {};
  }
}
