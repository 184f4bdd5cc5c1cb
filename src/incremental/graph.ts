import type { Cell } from "./cell.ts";
import { Derived, Mapped, Merged } from "./derived.ts";
import { First } from "./first.ts";
import { Counted, Distinct, Grouped, type Indexer } from "./indexes.ts";
import { type GraphState, InSteps, type Reader, type Source } from "./source.ts";
import type { Steps } from "./steps.ts";
import { Input, type Table } from "./table.ts";
import { Transaction } from "./transaction.ts";
import { Trial } from "./trial.ts";

const CELLS_PER_STEP = 1000;

/**
 * Keyed inputs and what derives from them. Set any inputs, then `settle`: only the derivations
 * that read a changed value run again. Values are plain, immutable data, compared by structure.
 */
export class Graph {
  private readonly state: GraphState;
  private readonly sources: Source<unknown>[] = [];

  /** A key whose derivation throws keeps its old value, and the rebuild goes on unless `onCrash` throws too. */
  constructor(onCrash: GraphState["onCrash"] = rethrow) {
    const shared = {
      runs: 0,
      sources: this.sources,
      unread: new Set<Cell<unknown>>(),
      paused: new Set<Transaction>(),
      onCrash,
    };
    this.state = Object.assign(shared, { direct: new Transaction(shared) });
  }

  /** How many derivations have ever run. */
  get runs(): number {
    return this.state.runs;
  }

  /** The number of cells in all sources. */
  get cellCount(): number {
    return this.sources.reduce((sum, source) => sum + source.cellCount, 0);
  }

  input<V>(): Input<V> {
    return this.add(new Input<V>(this.state, this.sources.length));
  }

  derive<V>(derivation: (read: Reader, key: string) => V | undefined): Source<V> {
    return this.add(new Derived<V>(this.state, this.sources.length, derivation));
  }

  map<S, V>(origin: Table<S>, mapping: (read: Reader, value: S, key: string) => V | undefined): Table<V> {
    return this.add(new Mapped<S, V>(this.state, this.sources.length, origin, mapping));
  }

  /** Its readers must accept `undefined` for any key: they get that, and run again, when the first computation pauses. */
  deriveInSteps<V>(derivation: (read: Reader, key: string) => Steps<V | undefined>): Source<V> {
    return this.add(
      new Derived<V>(this.state, this.sources.length, (read, key) => new InSteps(derivation(read, key))),
    );
  }

  mapInSteps<S, V>(
    origin: Table<S>,
    mapping: (read: Reader, value: S, key: string) => Steps<V | undefined>,
  ): Table<V> {
    return this.add(
      new Mapped<S, V>(
        this.state,
        this.sources.length,
        origin,
        (read, value, key) => new InSteps(mapping(read, value, key)),
      ),
    );
  }

  group<S, Item>(origin: Table<S>, indexer: Indexer<S, Item>): Table<readonly Item[]> {
    return this.add(new Grouped(this.state, this.sources.length, origin, indexer));
  }

  first<S, Item>(origin: Table<S>, indexer: Indexer<S, Item>, limit: number): Table<readonly Item[]> {
    return this.add(new First(this.state, this.sources.length, origin, indexer, limit));
  }

  distinct<S, Item>(origin: Table<S>, indexer: Indexer<S, Item>): Table<Item> {
    return this.add(new Distinct(this.state, this.sources.length, origin, indexer));
  }

  count<S>(origin: Table<S>, keysOf: (value: S) => Iterable<string>): Table<number> {
    return this.add(new Counted(this.state, this.sources.length, origin, keysOf));
  }

  merge<V>(...origins: Table<V>[]): Table<V> {
    return this.add(new Merged(this.state, this.sources.length, origins));
  }

  /** Brings the whole graph up to date with `Input.set`, without a pause. */
  settle(): void {
    const { direct } = this.state;
    // Nobody looks meanwhile, so the values need not be kept twice.
    direct.run({ mayGoOn: () => true, refreshed: () => direct.commit() });
    this.forgetUnread();
  }

  /** The graph must be settled. */
  begin(): Transaction {
    return new Transaction(this.state);
  }

  /** The graph must be settled. */
  beginTrial(): Trial {
    return new Trial(this.state);
  }

  get hasUnread(): boolean {
    return this.state.unread.size > 0;
  }

  /** Forgets the cells that have lost their last reader, for as long as `mayGoOn`. Every transaction must be paused or over. */
  forgetUnread(mayGoOn: () => boolean = () => true): void {
    const { unread } = this.state;
    const paused = [...this.state.paused];
    // Forgetting a cell adds its own dependencies to the set, and the loop reaches them too.
    let visited = 0;
    for (const cell of unread) {
      if (++visited % CELLS_PER_STEP === 0 && !mayGoOn()) return;
      unread.delete(cell);
      if (cell.isRead || !cell.source.isDisposable(cell)) continue;
      const user = paused.find((transaction) => transaction.uses(cell));
      if (user) user.keep(cell);
      else cell.source.forget(cell);
    }
  }

  private add<S extends Source<unknown>>(source: S): S {
    this.sources.push(source);
    return source;
  }
}

function rethrow(_key: string, cause: unknown): never {
  throw cause;
}
