import { fieldsOf, integerOf, textOf } from "../api/lenient.ts";
import { resourceVersionOf } from "./list.ts";

export interface Lease {
  readonly resourceVersion: string;
  /** Absent once it is given up. */
  readonly holder: string | undefined;
  readonly renewTime: string;
  /** In milliseconds. */
  readonly duration: number;
  readonly transitions: number;
  readonly annotations: Readonly<Record<string, unknown>>;
}

export function readLease(raw: unknown): Lease {
  const spec = fieldsOf(fieldsOf(raw).spec);
  return {
    resourceVersion: resourceVersionOf(raw),
    holder: textOf(spec.holderIdentity),
    renewTime: textOf(spec.renewTime) ?? "",
    duration: (integerOf(spec.leaseDurationSeconds) ?? 0) * 1000,
    transitions: integerOf(spec.leaseTransitions) ?? 0,
    annotations: fieldsOf(fieldsOf(fieldsOf(raw).metadata).annotations),
  };
}

/** Leases want six digits after the second. */
export function microTime(): string {
  return new Date().toISOString().replace("Z", "000Z");
}

/** A write during shutdown must not delay the exit. */
export const SHUTDOWN_TIMEOUT = 2000;
