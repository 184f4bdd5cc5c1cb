import { type Match, type ObjectId, splitObjectId } from "../../model/index.ts";
import { HOW_TO_SHRINK, MAX_SIZE, TOO_LARGE } from "../hosts/size.ts";
import type { CompiledProxy } from "./compile.ts";
import { weightAt } from "./size.ts";

export const DEEPEST_INCLUDE = 32;
export const MOST_REPEATED_NODES = 10_000;

interface Account {
  readonly seen: Set<ObjectId>;
  repeatedNodes: number;
  weight: number;
}

/**
 * Bounds one host's tree. Only an object's repeats count as nodes, since someone had to write all of its first
 * place, and only repeats multiply, as in a diamond of includes. Every place counts for its weight.
 */
export class TreeLimits {
  /** By the namespaces that lead to a place, so that no team can spend another's allowance. */
  private readonly accounts = new Map<string, Account>();

  constructor(private readonly root: CompiledProxy) {}

  /** Charges for placing `child` below `above`, or says which limit that would pass. One that attaches itself pays too. */
  charge(
    child: CompiledProxy,
    inherited: Match,
    above: readonly ObjectId[],
    childPays: boolean,
  ): string | undefined {
    if (above.length > DEEPEST_INCLUDE) return `objects are nested more than ${DEEPEST_INCLUDE} deep`;
    const account = this.accountOf(childPays ? [...above, child.id] : above);
    const isRepeat = account.seen.has(child.id);
    // A first place weighs on the child's own namespace, so that it cannot leave its siblings nothing.
    const bearer = isRepeat ? account : this.accountOf([...above, child.id]);
    const nodes = isRepeat ? 1 + child.routes.length + child.includes.length + child.grants.length : 0;
    if (account.repeatedNodes + nodes > MOST_REPEATED_NODES)
      return `objects that have more than one place expand to over ${MOST_REPEATED_NODES} routes on this host`;
    const weight = weightAt(child.weight, inherited, this.root.weight.perRoute, this.root.root?.claim);
    if (bearer.weight + weight > MAX_SIZE) return `this part of the tree ${TOO_LARGE}; ${HOW_TO_SHRINK}`;
    account.seen.add(child.id);
    account.repeatedNodes += nodes;
    bearer.weight += weight;
    return undefined;
  }

  private accountOf(payers: readonly ObjectId[]): Account {
    const key = [...new Set(payers.map((id) => splitObjectId(id).namespace))].sort().join();
    const account = this.accounts.get(key) ?? { seen: new Set(), repeatedNodes: 0, weight: 0 };
    this.accounts.set(key, account);
    return account;
  }
}
