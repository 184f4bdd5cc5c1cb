/** Keys that wait for a worker, each at most once. The most recently changed key comes first, and the backlog last. */
export class WorkQueue {
  private readonly recent: string[] = [];
  private readonly isRecent = new Set<string>();
  private readonly backlog = new Set<string>();

  get size(): number {
    return this.recent.length + this.backlog.size;
  }

  add(key: string): void {
    this.backlog.delete(key);
    if (this.isRecent.has(key)) return;
    this.isRecent.add(key);
    this.recent.push(key);
  }

  addToBacklog(keys: Iterable<string>): void {
    for (const key of keys) if (!this.isRecent.has(key)) this.backlog.add(key);
  }

  /** Whether the next key is one that changed lately. */
  get hasRecent(): boolean {
    return this.recent.length > 0;
  }

  take(): string | undefined {
    const key = this.recent.pop() ?? this.backlog.values().next().value;
    if (key === undefined) return undefined;
    this.isRecent.delete(key);
    this.backlog.delete(key);
    return key;
  }
}
