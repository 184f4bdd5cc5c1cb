import type { ObjectId, ObjectRef } from "../model/index.ts";
import type { Fault, Occurrence } from "./events.ts";

/** The API server keeps an Event for an hour. This leaves room for a change of leader, who starts counting again. */
const REPEAT_AFTER = 20 * 60_000;

/** Something that holds for an object now, and that gets an Event whatever its status shows. */
export interface Notice extends Fault {
  /** Nothing else shows it, so its Event is repeated for as long as it lasts. */
  readonly repeats?: boolean;
  /** How long it must last to get an Event. */
  readonly delay?: number;
}

interface Entry {
  /** On the monotonic clock. */
  readonly dueAt: number;
  readonly occurrence: string;
}

export interface DueEvents {
  readonly due: readonly Occurrence[];
  /** When the next one is due. Infinity if none ever is. */
  readonly until: number;
}

/** Decides when each notice gets an Event, for one term of leadership. */
export class EventSchedule {
  /** By object, then by message. */
  private readonly entries = new Map<ObjectId, ReadonlyMap<string, Entry>>();

  /** Takes all the object's present notices, and returns those to record now. */
  take(id: ObjectId, { generation }: ObjectRef, notices: readonly Notice[]): DueEvents {
    const [now, before] = [performance.now(), this.entries.get(id)];
    // The previous leader may have recorded these Events already. Using the generation keeps them from being recorded twice.
    const first = before ? new Date().toISOString() : String(generation);
    const entries = new Map<string, Entry>();
    const due: Occurrence[] = [];
    let until = Infinity;
    for (const { repeats, delay = 0, ...fault } of notices) {
      let entry = before?.get(fault.message) ?? { dueAt: now + delay, occurrence: first };
      if (entry.dueAt <= now) {
        due.push({ occurrence: entry.occurrence, ...fault });
        entry = { dueAt: repeats ? now + REPEAT_AFTER : Infinity, occurrence: `after ${Date.now()}` };
      }
      entries.set(fault.message, entry);
      until = Math.min(until, entry.dueAt);
    }
    this.entries.set(id, entries.size > 0 ? entries : NONE);
    return { due, until };
  }

  forget(id: ObjectId): void {
    this.entries.delete(id);
  }
}

const NONE: ReadonlyMap<string, Entry> = new Map();
