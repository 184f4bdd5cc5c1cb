import type { Annotations, Fields } from "../api/index.ts";
import type { ObjectId, ObjectRef, Problem, Recording } from "../model/index.ts";
import type { Notice } from "./event-schedule.ts";
import type { Observed } from "./observed.ts";

/** The status to write for one generation of one object. */
export interface DesiredStatus {
  readonly object: ObjectRef;
  /** What to do with its Fall Back record before the status is written. */
  readonly record?: { readonly recording: Recording; readonly spec: unknown };
  /** The object is not ours. It gets only its notices, and the removal of our annotations. */
  readonly isForeign?: boolean;
  /** The write should wait. */
  readonly isTooEarly?: boolean | undefined;
  /** When to build the status again even if nothing changes, on the monotonic clock. */
  readonly until?: number | undefined;
  /** Each problem that the previous status did not show gets an Event. */
  readonly problems: readonly Problem[];
  /** What gets an Event though no condition shows it. */
  readonly notices?: readonly Notice[] | undefined;
  /** The annotations to change, through the status subresource. Null removes one. */
  readonly annotations?: Readonly<Record<string, string | null>>;
  /** The status is built again when one of these objects' is. */
  readonly waitsFor?: readonly ObjectId[] | undefined;
  /** Every field that we own; an undefined one is to be removed. `recordFault` is why the Fall Back record could not be stored. */
  status(recordFault: string | undefined): Fields;
}

/** Builds the status of one kind. */
export interface StatusBuilder {
  /** Returns undefined if the object's status is to be left alone, or its report is of another generation. */
  build(id: ObjectId, observed: Observed): DesiredStatus | undefined;
  /** The object is gone. */
  forget?(id: ObjectId): void;
  /** The fields that the installed CRD is known to drop. */
  readonly prunedFields?: readonly string[];
  /** Takes the API server's response to a write. Returns true if every object's status must be built again. */
  learnFrom?(written: Observed): boolean;
}

/** Whether a report is of the observed generation. If it is not, the next report triggers another reconcile. */
export function isSameGeneration(observed: Observed, { uid, generation }: ObjectRef): boolean {
  return uid === observed.uid && generation === observed.generation;
}

/** The patch that removes these annotations. */
export function removalOf(annotations: Annotations = {}): Record<string, null> {
  return Object.fromEntries(Object.keys(annotations).map((name) => [name, null]));
}

/** An object's `namespace/name`, or its bare name if it has no namespace. */
export function keyIn(id: ObjectId): string {
  return id.replace(/^\w+\/\/?/, "");
}
