import type { AckAggregator, DesiredConfig, Propagation } from "../delivery/index.ts";
import type { Table } from "../incremental/index.ts";
import { inFleet, type ObjectId } from "../model/index.ts";

/**
 * Follows one generation of a policy, under one ancestor, until every Envoy has each object that it affects. An object that comes
 * later has the policy from its first version. So none is checked twice, and other teams' edits cannot keep a policy Pending.
 */
export class PolicyPropagation {
  private readonly remaining: Set<string>;

  constructor(
    objects: readonly ObjectId[],
    fleet: string,
    private readonly desiredConfigs: Pick<Table<DesiredConfig>, "get">,
    private readonly fleets: Pick<AckAggregator, "propagationOf">,
  ) {
    this.remaining = new Set(objects.map((object) => inFleet(fleet, object)));
  }

  get current(): Propagation {
    for (const key of this.remaining) {
      const desired = this.desiredConfigs.get(key);
      const propagation = desired && this.fleets.propagationOf(key, desired.content);
      if (propagation && propagation.state !== "acked") return propagation;
      this.remaining.delete(key);
    }
    return { state: "acked" };
  }
}
