import type { Fields } from "../api/lenient.ts";
import type { ObjectId, ObjectRef, Problem, Recording } from "../model/index.ts";
import type { Observed } from "./observed.ts";

/** Problems that get an Event though no status shows them. */
export interface News {
  readonly problems: readonly Problem[];
  /** Tells this appearance of them from any other. */
  readonly occasion: string;
}

/** What is to be written about one version of one object. */
export interface Draft {
  readonly object: ObjectRef;
  /** What is to be done about its Fall Back record, before the status is written. */
  readonly record?: { readonly recording: Recording; readonly spec: unknown };
  /** The whole status should wait. */
  readonly isTooEarly?: boolean | undefined;
  /** When time alone changes the draft, on the monotonic clock. */
  readonly until?: number | undefined;
  /** Each that the status did not show before gets an Event. */
  readonly problems: readonly Problem[];
  readonly news?: News;
  /** Every field of ours. One that is undefined should be absent. It is told why a record that is due could not be stored. */
  status(recordFault: string | undefined): Fields;
}

/** Knows the status of one kind. */
export interface Scribe {
  /** Gives nothing for an object that is to be left alone, or whose report is of another version. */
  draft(id: ObjectId, observed: Observed): Draft | undefined;
  /** The object is gone. */
  forget?(id: ObjectId): void;
  /** The fields that the installed CRD is known to drop. */
  readonly prunedFields?: readonly string[];
  /** Sees what the API server made of a write. Gives true if that changes every object's draft. */
  learnFrom?(written: Observed): boolean;
}

/** If a report is not, the tree has yet to see an edit, and the next report brings the writer back. */
export function isAbout(observed: Observed, { uid, generation }: ObjectRef): boolean {
  return uid === observed.uid && generation === observed.generation;
}

/** An object's `namespace/name`, or its bare name if it has no namespace. */
export function keyIn(id: ObjectId): string {
  return id.replace(/^\w+\/\/?/, "");
}
