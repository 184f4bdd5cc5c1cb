import { dequal } from "dequal";
import { type Fields, fieldsOf, itemsOf } from "../../api/lenient.ts";
import type { ObjectId } from "../../model/index.ts";
import type { DesiredStatus } from "../builder.ts";

const MIN_PAUSE = 250;
const MAX_PAUSE = 8000;

/** Every new route changes a listener's attachedRoutes. During a burst, writes that change nothing else back off. */
export class Pacing {
  private readonly last = new Map<ObjectId, { readonly at: number; readonly pause: number }>();

  of(id: ObjectId, status: Fields, shown: Fields): Pick<DesiredStatus, "isTooEarly" | "until"> {
    const differing = Object.keys(status).filter((field) => !dequal(status[field], shown[field]));
    if (differing.join() !== "listeners" || !dequal(withoutCounts(status), withoutCounts(shown))) return {};
    const now = performance.now();
    const { at = -Infinity, pause = 0 } = this.last.get(id) ?? {};
    if (now < at + pause) return { isTooEarly: true, until: at + pause };
    const isBurst = now < at + pause + Math.max(pause, 1000);
    this.last.set(id, { at: now, pause: isBurst ? Math.min(2 * pause, MAX_PAUSE) : MIN_PAUSE });
    return {};
  }

  forget(id: ObjectId): void {
    this.last.delete(id);
  }
}

function withoutCounts({ listeners }: Fields): Fields[] {
  return itemsOf(listeners).map((listener) => ({ ...fieldsOf(listener), attachedRoutes: 0 }));
}
