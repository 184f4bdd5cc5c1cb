/** Keys by namespace. Namespaces take turns, and one that had nothing waiting goes next. */
export class NamespaceQueue {
  /** A key that has left stays in its array until its turn. */
  private readonly stacks = new Map<string, string[]>();
  private readonly waiting = new Set<string>();
  /** The namespaces that have not had a turn yet, and then the others, in the order of their turns. */
  private readonly newcomers: string[] = [];
  private readonly others = new Set<string>();

  get size(): number {
    return this.waiting.size;
  }

  has(key: string): boolean {
    return this.waiting.has(key);
  }

  /** Of a namespace's keys, the last one added comes first. */
  add(namespace: string, key: string): void {
    if (this.waiting.has(key)) return;
    this.waiting.add(key);
    const stack = this.stacks.get(namespace);
    if (stack) stack.push(key);
    else {
      this.stacks.set(namespace, [key]);
      this.newcomers.push(namespace);
    }
  }

  delete(key: string): void {
    this.waiting.delete(key);
  }

  take(mayGo: (namespace: string) => boolean): { namespace: string; key: string } | undefined {
    for (let namespace = this.next(mayGo); namespace !== undefined; namespace = this.next(mayGo)) {
      const stack = this.stacks.get(namespace) ?? [];
      const key = stack.pop();
      if (stack.length > 0) this.others.add(namespace);
      else this.stacks.delete(namespace);
      if (key !== undefined && this.waiting.delete(key)) return { namespace, key };
    }
    return undefined;
  }

  private next(mayGo: (namespace: string) => boolean): string | undefined {
    const index = this.newcomers.findLastIndex(mayGo);
    if (index >= 0) return this.newcomers.splice(index, 1)[0];
    for (const namespace of this.others)
      if (mayGo(namespace) && this.others.delete(namespace)) return namespace;
    return undefined;
  }
}

export interface Work {
  readonly namespace: string;
  readonly key: string;
  /** It did not come from the backlog. */
  readonly isRecent: boolean;
}

/** One team's steady edits must not stop the backlog, which has other teams' objects. */
const TURNS_PER_BACKLOG_TURN = 4;

/** Keys that wait for a worker, each at most once. Those that changed lately get most turns, and the backlog the rest. */
export class WorkQueue {
  private readonly recent = new NamespaceQueue();
  private readonly backlog = new NamespaceQueue();
  private turns = 0;

  constructor(private readonly namespaceOf: (key: string) => string) {}

  get size(): number {
    return this.recent.size + this.backlog.size;
  }

  add(key: string): void {
    this.backlog.delete(key);
    this.recent.add(this.namespaceOf(key), key);
  }

  /** Each namespace's keys keep their order, and the first key's namespace has the first turn. */
  addToBacklog(keys: readonly string[]): void {
    const byNamespace = new Map<string, string[]>();
    for (const key of keys.filter((one) => !this.recent.has(one))) {
      const namespace = this.namespaceOf(key);
      if (!byNamespace.get(namespace)?.push(key)) byNamespace.set(namespace, [key]);
    }
    for (const [namespace, own] of [...byNamespace].reverse())
      for (const key of own.reverse()) this.backlog.add(namespace, key);
  }

  take(mayGo: (namespace: string) => boolean): Work | undefined {
    const { recent, backlog } = this;
    for (const queue of ++this.turns % TURNS_PER_BACKLOG_TURN ? [recent, backlog] : [backlog, recent]) {
      const next = queue.take(mayGo);
      if (next) return { ...next, isRecent: queue === recent };
    }
    return undefined;
  }
}
