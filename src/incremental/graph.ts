import type { GraphState, Source } from "./cell.ts";
import { type Derivation, Derived, Mapped, type Mapping } from "./derived.ts";
import { First } from "./first.ts";
import { Counted, Distinct, Grouped, type Indexer, Merged } from "./indexes.ts";
import { Input, type Table } from "./table.ts";

/**
 * Keyed inputs and what derives from them. Set any inputs, then `settle`: only the derivations
 * that read a changed value run again. Values are plain, immutable data, compared by structure.
 */
export class Graph {
  private readonly state: GraphState;
  private readonly sources: Source<unknown>[] = [];

  /** A key whose derivation throws keeps its old value, and the rebuild goes on unless `onCrash` throws too. */
  constructor(onCrash: GraphState["onCrash"] = rethrow) {
    this.state = { runs: 0, unread: new Set(), onCrash };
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

  derive<V>(derivation: Derivation<V>): Source<V> {
    return this.add(new Derived(this.state, this.sources.length, derivation));
  }

  map<S, V>(origin: Table<S>, mapping: Mapping<S, V>): Table<V> {
    return this.add(new Mapped(this.state, this.sources.length, origin, mapping));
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

  settle(): void {
    for (const source of this.sources) source.settle();
    // Forgetting a cell adds its own dependencies to the set, and the loop reaches them too.
    for (const cell of this.state.unread) {
      this.state.unread.delete(cell);
      cell.source.forgetIfUnread(cell);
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
