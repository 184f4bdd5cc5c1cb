/*
 * Other objects wait until their Secrets are read. A RoutePolicy that waited would leave its routes open for that long, so it
 * enters at once, marked as loading, and its routes answer 5xx.
 */
import { dequal } from "dequal";
import type { RoutePolicy } from "../api/index.ts";
import type { ObjectId } from "../model/index.ts";

export class LoadingPolicies {
  /** What each policy in the inputs covers. */
  private readonly coverage = new Map<ObjectId, unknown>();

  entered(id: ObjectId, policy: RoutePolicy | undefined): void {
    if (policy) this.coverage.set(id, coverageOf(policy));
    else this.coverage.delete(id);
  }

  /** Undefined if the former version may serve meanwhile, as when an edit only names another Secret. */
  whileLoading(id: ObjectId, policy: RoutePolicy): RoutePolicy | undefined {
    if (dequal(this.coverage.get(id), coverageOf(policy))) return undefined;
    this.entered(id, policy);
    return { ...policy, isLoading: true };
  }
}

function coverageOf({ metadata, spec, unreadable }: RoutePolicy): unknown {
  const { targetRefs, allowOptOut, optOut } = spec;
  return [metadata.uid, targetRefs, allowOptOut, optOut, Object.keys(spec), unreadable];
}
