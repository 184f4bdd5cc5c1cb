/** A cluster is removed between one and two of these periods after the last route stopped using it. */
export const RETIREMENT_PERIOD = 2500;

/**
 * Clusters that are gone from the view and still in Envoy. A request that has already matched an old
 * route needs the old cluster until it is sent on, or retried, so the removal comes last and late.
 */
export class Retirement {
  private leaving = new Set<string>();
  private unused = new Set<string>();
  private lastTurn = performance.now();

  add(name: string): void {
    this.unused.delete(name);
    this.leaving.add(name);
  }

  /** The clusters to remove now. The period only runs while Envoy has the current routes. */
  takeDue(hasCurrentRoutes: boolean): ReadonlySet<string> {
    const now = performance.now();
    if (!hasCurrentRoutes) this.lastTurn = now;
    if (now - this.lastTurn < RETIREMENT_PERIOD) return new Set();
    const due = this.unused;
    this.unused = this.leaving;
    this.leaving = new Set();
    this.lastTurn = now;
    return due;
  }
}
