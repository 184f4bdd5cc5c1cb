/** The names that may have to be sent. The namespaces whose changes made them due take turns. */
export class DueNames {
  /** In the order of their turns. A name may be due for several. */
  private readonly byNamespace = new Map<string, Set<string>>();
  private readonly namespacesOf = new Map<string, readonly string[]>();

  get size(): number {
    return this.namespacesOf.size;
  }

  has(name: string): boolean {
    return this.namespacesOf.has(name);
  }

  add(name: string, namespace = ""): void {
    const names = this.byNamespace.get(namespace) ?? new Set<string>();
    if (names.has(name)) return;
    this.byNamespace.set(namespace, names.add(name));
    this.namespacesOf.set(name, [...(this.namespacesOf.get(name) ?? []), namespace]);
  }

  /** That counts as the turn of each namespace for which it was due. */
  delete(name: string): void {
    for (const namespace of this.namespacesOf.get(name) ?? []) {
      const names = this.byNamespace.get(namespace);
      names?.delete(name);
      this.byNamespace.delete(namespace);
      if (names?.size) this.byNamespace.set(namespace, names);
    }
    this.namespacesOf.delete(name);
  }

  /** Names may be deleted meanwhile. One that is not may come again. */
  *[Symbol.iterator](): Generator<string> {
    for (const names of [...this.byNamespace.values()]) yield* names;
  }
}
