import { type Fields, fieldsOf } from "../api/lenient.ts";
import type { Table } from "../incremental/index.ts";
import { describeProblem, type IngressReport, type ObjectId } from "../model/index.ts";
import type { Addresses } from "./addresses.ts";
import type { Observed } from "./observed.ts";
import { type Draft, isAbout, keyIn, type News, type Scribe } from "./scribe.ts";

/** An Ingress's status has only addresses. All else that there is to say goes into Events. */
export class IngressScribe implements Scribe {
  /** The problems that each had when it was last looked at, in words. */
  private readonly told = new Map<ObjectId, ReadonlySet<string>>();

  constructor(
    private readonly reports: Table<IngressReport>,
    private readonly addresses: Addresses,
  ) {}

  draft(id: ObjectId, observed: Observed): Draft | undefined {
    const report = this.reports.get(keyIn(id));
    if (!report) this.forget(id);
    if (!report || !isAbout(observed, report.object)) return undefined;
    return {
      object: report.object,
      problems: [],
      news: this.takeNews(id, report),
      status: () => this.statusFor(observed),
    };
  }

  forget(id: ObjectId): void {
    this.told.delete(id);
  }

  private takeNews(id: ObjectId, { object, problems }: IngressReport): News {
    const before = this.told.get(id);
    this.told.set(id, new Set(problems.map(describeProblem)));
    // What a new leader finds may have been told already. Under the same occasion, it is not told twice.
    const occasion = before ? new Date().toISOString() : String(object.generation);
    return { occasion, problems: problems.filter((problem) => !before?.has(describeProblem(problem))) };
  }

  private statusFor({ status }: Observed): Fields {
    const ingress = this.addresses.current?.map(({ ipMode: _unknownThere, ...address }) => address);
    if (ingress?.length) return { loadBalancer: { ingress } };
    return ingress && fieldsOf(status.loadBalancer).ingress ? { loadBalancer: undefined } : {};
  }
}
