import { dequal } from "dequal";
import type { Annotations } from "../../api/index.ts";
import type { ObjectId } from "../../model/index.ts";

/** Enough for conflicts, and for a `kubectl replace` now and then. */
const FREE_WRITES = 5;
const MAX_PAUSE = 5 * 60_000;

interface Writes {
  readonly annotations: Annotations | undefined;
  readonly count: number;
  readonly notBefore: number;
}

/** An operator that owns an Ingress may remove every annotation that is not its own. Writing them again backs off, or the two would loop. */
export class Rewrites {
  private readonly writes = new Map<ObjectId, Writes>();

  /** Counts one write of these annotations and returns undefined, or returns the time before which they must not be written. */
  pauseFor(id: ObjectId, annotations: Annotations | undefined): number | undefined {
    const [now, last] = [performance.now(), this.writes.get(id)];
    const isRepeat = last && dequal(last.annotations, annotations) && now < last.notBefore + MAX_PAUSE;
    if (isRepeat && now < last.notBefore) return last.notBefore;
    const count = isRepeat ? last.count + 1 : 1;
    const pause = count < FREE_WRITES ? 0 : Math.min(1000 * 2 ** (count - FREE_WRITES), MAX_PAUSE);
    this.writes.set(id, { annotations, count, notBefore: now + pause });
    return undefined;
  }

  forget(id: ObjectId): void {
    this.writes.delete(id);
  }
}
