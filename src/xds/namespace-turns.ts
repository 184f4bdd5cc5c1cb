/** A queue of names in which namespaces take turns, and those that have overrun a turn go last. */
export class NamespaceTurns {
  private readonly queues = new Map<string, Set<string>>();
  private readonly demoted = new Set<string>();

  get isEmpty(): boolean {
    return this.queues.size === 0;
  }

  add(namespace: string, name: string): void {
    this.queues.set(namespace, (this.queues.get(namespace) ?? new Set<string>()).add(name));
  }

  /** Lasts until the queue is empty. */
  demote(namespace: string): void {
    this.demoted.add(namespace);
  }

  take(): string | undefined {
    if (this.isEmpty) this.demoted.clear();
    const entries = [...this.queues];
    const next = entries.find(([namespace]) => !this.demoted.has(namespace)) ?? entries[0];
    if (!next) return undefined;
    const [namespace, names] = next;
    const [name = ""] = names;
    names.delete(name);
    this.queues.delete(namespace);
    if (names.size > 0) this.queues.set(namespace, names);
    return name;
  }
}
