/**
 * A bounded set that forgets the least recently used. A namespace that fills its share forgets only its own keys, and
 * when the whole is full, the namespace that has been idle the longest goes.
 */
export class RecentKeys {
  /** Both levels are in the order of their last use. */
  private readonly byNamespace = new Map<string, Set<string>>();
  private size = 0;

  constructor(
    private readonly maxOfNamespace: number,
    private readonly max: number,
  ) {}

  /** Finding a key counts as a use. */
  has(namespace: string, key: string): boolean {
    const isKnown = this.byNamespace.get(namespace)?.has(key) ?? false;
    if (isKnown) this.add(namespace, key);
    return isKnown;
  }

  add(namespace: string, key: string): void {
    const keys = this.take(namespace);
    keys.delete(key);
    keys.add(key);
    if (keys.size > this.maxOfNamespace) keys.delete(oldestIn(keys));
    this.byNamespace.set(namespace, keys);
    this.size += keys.size;
    if (this.size > this.max) this.take(oldestIn(this.byNamespace));
  }

  private take(namespace: string): Set<string> {
    const keys = this.byNamespace.get(namespace) ?? new Set();
    this.byNamespace.delete(namespace);
    this.size -= keys.size;
    return keys;
  }
}

function oldestIn(collection: Set<string> | Map<string, unknown>): string {
  return collection.keys().next().value ?? "";
}
