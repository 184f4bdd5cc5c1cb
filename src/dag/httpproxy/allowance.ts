import { type ObjectId, splitObjectId } from "../../model/index.ts";
import type { CompiledProxy } from "./compile.ts";

export const DEEPEST_INCLUDE = 32;
export const MOST_REPEATED_NODES = 10_000;

/**
 * Bounds one host's tree. An object's first place is free, since someone had to write all of it.
 * Only repeats can multiply, as in a diamond of includes that doubles at each level.
 */
export class Allowance {
  /** By the namespaces that lead to a place, so that no team can spend another's allowance. */
  private readonly accounts = new Map<string, { readonly seen: Set<ObjectId>; repeatedNodes: number }>();

  /** Charges for placing `child` below `above`, or says which limit that would pass. One that attaches itself pays too. */
  charge(child: CompiledProxy, above: readonly ObjectId[], childPays: boolean): string | undefined {
    if (above.length > DEEPEST_INCLUDE) return `objects are nested more than ${DEEPEST_INCLUDE} deep`;

    const askers = childPays ? [...above, child.id] : above;
    const payers = [...new Set(askers.map((id) => splitObjectId(id).namespace))].sort().join();
    const account = this.accounts.get(payers) ?? { seen: new Set(), repeatedNodes: 0 };
    this.accounts.set(payers, account);
    if (!account.seen.has(child.id)) {
      account.seen.add(child.id);
      return undefined;
    }
    const cost = 1 + child.routes.length + child.includes.length + child.grants.length;
    if (account.repeatedNodes + cost > MOST_REPEATED_NODES) {
      return `objects that have more than one place expand to over ${MOST_REPEATED_NODES} routes on this host`;
    }
    account.repeatedNodes += cost;
    return undefined;
  }
}
