import type { Graph } from "./graph.ts";
import type { Source } from "./source.ts";
import type { Input } from "./table.ts";
import type { Transaction } from "./transaction.ts";

/** No change that arrives later overtakes one in this lane. */
export const EVERY_LANE = "";

/** How long a turn lasts, in milliseconds. Most changes need a small part of one. */
const TURN = 15;
/** Lanes that began together and need longer than this are split, so that only the slow one waits. */
const SPLIT_AFTER = 4 * TURN;
/** Each transaction holds memory and may set the others back, so beyond this lanes wait, and then begin together. */
const MAX_RUNNING = 8;

/** The changes of one lane that are committed together. Only the newest value of a key is kept. */
class LaneChanges {
  readonly values = new Map<Input<unknown>, Map<string, unknown>>();
  readonly onCommit: (() => void)[] = [];

  constructor(
    readonly lane: string,
    /** Lower if its first change came earlier. */
    readonly order: number,
  ) {}
}

/** Changes that are ready to be committed while earlier ones of other lanes are not. */
export interface Overtaking {
  readonly lanes: readonly string[];
  readonly earlierLanes: readonly string[];
  /** The values that would change, each with the committed one. */
  changesOf<V>(source: Source<V>): (readonly [value: V | undefined, committed: V | undefined])[];
}

interface Batch {
  readonly changes: readonly LaneChanges[];
  readonly transaction: Transaction;
  /** That of its earliest changes. */
  readonly order: number;
  /** Milliseconds of work: in all, and on cells that another commit made stale again. */
  spent: number;
  repeated: number;
}

/**
 * Applies changes to a graph in short turns. Each change has a lane. Those of one lane are committed in their order, and a lane
 * whose changes are slow is overtaken by the others. Between turns, the graph is what a fresh build of its committed inputs gives.
 */
export class Scheduler {
  private readonly waiting = new Map<string, LaneChanges>();
  /** By lane. */
  private readonly begun = new Map<string, LaneChanges>();
  /** The next turn is the first one's. */
  private running: Batch[] = [];
  private nextOrder = 0;
  private wasLastNew = false;

  constructor(
    private readonly graph: Graph,
    /** In milliseconds. */
    private readonly now: () => number,
    private readonly mayOvertake: (overtaking: Overtaking) => boolean = () => true,
  ) {}

  get isIdle(): boolean {
    return this.waiting.size + this.begun.size === 0 && !this.graph.hasUnread;
  }

  /** Whether some changes have had a turn, and need more. */
  get isPaused(): boolean {
    return this.running.length > 0;
  }

  isBusyWith(lane: string): boolean {
    return this.waiting.has(lane) || this.begun.has(lane);
  }

  /** A key must always be set in the same lane. One that nothing uses is set at once, so every later change sees it. */
  set<V>(lane: string, input: Input<V>, key: string, value: V | undefined): void {
    const isQueued = [this.waiting, this.begun].some((all) => all.get(lane)?.values.get(input)?.has(key));
    if (!isQueued && value === undefined && input.get(key) === undefined) return;
    if (!isQueued && !input.isUsed(key)) {
      input.set(key, value);
      return;
    }
    const changes = this.waiting.get(lane) ?? new LaneChanges(lane, this.nextOrder++);
    changes.values.set(input, (changes.values.get(input) ?? new Map<string, unknown>()).set(key, value));
    this.waiting.set(lane, changes);
  }

  /** Resolves once the changes so far are committed: those of one lane, or all. */
  async committed(lane?: string): Promise<void> {
    const all = [...this.begun.values(), ...this.waiting.values()];
    const awaited = all.filter((changes) => lane === undefined || changes.lane === lane);
    await Promise.all(awaited.map(({ onCommit }) => new Promise<void>((resolve) => onCommit.push(resolve))));
  }

  /** Gives one turn to the newest changes, or else to the batch that has waited longest. Returns its lanes if it was committed. */
  takeTurn(): string[] | undefined {
    let time = this.now();
    const endsAt = time + TURN;
    const batch = this.beginNext() ?? this.running.shift();
    if (!batch) {
      this.graph.forgetUnread(() => this.now() < endsAt);
      return undefined;
    }
    const wasShort = batch.spent < SPLIT_AFTER;
    const isDone = batch.transaction.run({
      mayGoOn: (wasRepeated) => {
        const took = this.now() - time;
        time += took;
        batch.spent += took;
        if (wasRepeated) batch.repeated += took;
        return time < endsAt;
      },
    });
    if (isDone && !this.mustWait(batch)) {
      this.commit(batch);
      this.graph.forgetUnread(() => this.now() < endsAt);
      return batch.changes.map(({ lane }) => lane);
    }
    const holdsUpItsLanes = isDone || (wasShort && batch.spent >= SPLIT_AFTER);
    if (holdsUpItsLanes && this.maySplit(batch)) this.split(batch);
    else this.pause(batch);
    return undefined;
  }

  private nextChanges(): LaneChanges[] {
    if (this.running.length >= MAX_RUNNING || this.begun.has(EVERY_LANE)) return [];
    const free = [...this.waiting.values()].filter(({ lane }) => !this.begun.has(lane));
    const barrier = free.findIndex(({ lane }) => lane === EVERY_LANE);
    return barrier < 0 ? free : free.slice(0, Math.max(barrier, 1));
  }

  private beginNext(): Batch | undefined {
    // New changes get every other turn at most, so a steady stream of them stops no batch.
    const changes = this.wasLastNew && this.running.length > 0 ? [] : this.nextChanges();
    this.wasLastNew = changes.length > 0;
    for (const one of changes) {
      this.waiting.delete(one.lane);
      this.begun.set(one.lane, one);
    }
    return changes.length > 0 ? this.begin(changes) : undefined;
  }

  private begin(changes: readonly LaneChanges[]): Batch {
    const transaction = this.graph.begin();
    for (const { values } of changes) {
      for (const [input, byKey] of values)
        for (const [key, value] of byKey) input.setIn(transaction, key, value);
    }
    return { changes, transaction, order: changes[0]?.order ?? 0, spent: 0, repeated: 0 };
  }

  private pause(batch: Batch): void {
    batch.transaction.pause();
    this.running.push(batch);
  }

  /** Half of the places stay free for changes that are still to come. */
  private maySplit({ changes }: Batch): boolean {
    return changes.length > 1 && this.running.length + 2 <= MAX_RUNNING / 2;
  }

  private split({ changes, transaction }: Batch): void {
    transaction.release();
    const half = changes.length >> 1;
    this.pause(this.begin(changes.slice(0, half)));
    this.pause(this.begin(changes.slice(half)));
  }

  /** Only ever for earlier changes, so the earliest never waits. */
  private mustWait(batch: Batch): boolean {
    const { changes, transaction, order } = batch;
    const earlier = [...this.begun.values(), ...this.waiting.values()].filter((one) => one.order < order);
    if (earlier.length === 0 || changes[0]?.lane === EVERY_LANE) return false;
    const overtaking: Overtaking = {
      lanes: changes.map(({ lane }) => lane),
      earlierLanes: earlier.map(({ lane }) => lane),
      changesOf: (source) => transaction.changesOf(source),
    };
    return !this.mayOvertake(overtaking) || this.running.some((other) => wouldStarve(other, batch));
  }

  private commit({ changes, transaction }: Batch): void {
    for (const { lane } of changes) this.begun.delete(lane);
    transaction.commit();
    for (const { onCommit } of changes) for (const resolve of onCommit) resolve();
  }
}

/** Once half of a batch's work has been done twice, no later batch may set it back again. */
function wouldStarve({ order, repeated, spent, transaction }: Batch, later: Batch): boolean {
  return (
    order < later.order &&
    repeated > Math.max(TURN, spent / 2) &&
    transaction.conflictsWith(later.transaction)
  );
}
