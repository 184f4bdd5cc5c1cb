import type { IngressStatus } from "../../api/index.ts";
import type { AckAggregator, DesiredConfig } from "../../delivery/index.ts";
import type { Table } from "../../incremental/index.ts";
import { DEFAULT_FLEET, type IngressReport, inFleet, type ObjectId } from "../../model/index.ts";
import type { DesiredStatus } from "../builder.ts";
import { NACK_REASONS } from "../conditions.ts";
import { PolicyPropagation } from "../policy-propagation.ts";
import type { Readiness, Subject, Timing } from "../ready.ts";

type Evaluation = Timing & Pick<IngressStatus, "ready"> & Pick<DesiredStatus, "waitsFor">;

/** Decides an Ingress's Ready by the same rules as any other kind's. */
export class IngressReadiness {
  constructor(
    private readonly readiness: Readiness,
    private readonly desiredConfigs: Pick<Table<DesiredConfig>, "get">,
    private readonly fleets: Pick<AckAggregator, "propagationOf">,
  ) {}

  /** `shown` is its present status, if that is about its present spec, annotations and policies. */
  evaluate(id: ObjectId, report: IngressReport, shown: IngressStatus | undefined): Evaluation {
    const problems = [...(shown?.errors ?? []), ...(shown?.warnings ?? [])];
    const subject: Subject = {
      slot: "",
      fleet: DEFAULT_FLEET,
      report,
      shown: shown?.ready ? { ...shown.ready, observedGeneration: report.object.generation } : {},
      mayShowNack: problems.some(({ reason }) => NACK_REASONS.includes(reason)),
      ...this.ofCanary(report),
    };
    const { conditions, ...timing } = this.readiness.evaluate(id, [subject]);
    const [condition] = conditions;
    return {
      ...timing,
      ready: condition && { status: condition.status, reason: condition.reason, message: condition.message },
      waitsFor: this.readiness.isUndecided(id) ? report.canary?.primaries : undefined,
    };
  }

  forget(id: ObjectId): void {
    this.readiness.forget(id);
  }

  /** A canary of ingress-nginx reaches Envoy only as a backend of its primaries' routes. */
  private ofCanary({ canary }: IngressReport): Partial<Subject> {
    if (!canary) return {};
    const { desiredConfigs, fleets } = this;
    const { primaries, missingEndpoints } = canary;
    const contents = primaries.map((id) => desiredConfigs.get(inFleet(DEFAULT_FLEET, id))?.content);
    if (contents.length === 0 || contents.includes(undefined)) return {};
    return {
      desired: { content: contents.join(), needs: [], missingEndpoints },
      propagation: () => new PolicyPropagation(primaries, DEFAULT_FLEET, desiredConfigs, fleets).current,
    };
  }
}
