import { type Match, type Member, type ObjectId, splitObjectId } from "../../model/index.ts";
import { HOW_TO_SHRINK, MAX_SIZE, sumOf, TOO_LARGE } from "../hosts/size.ts";
import type { CompiledProxy } from "./compile.ts";
import { sizeAt } from "./size.ts";

export const MAX_INCLUDE_DEPTH = 32;
export const MAX_REPEATED_NODES = 10_000;

interface Usage {
  readonly seen: Set<ObjectId>;
  repeatedNodes: number;
  size: number;
}

/** What one inclusion of a child counts for. A quota is named by the namespaces on a path from the root. */
export interface Charge {
  readonly depth: number;
  readonly size: number;
  /** That of those who placed it. An attached child placed itself. */
  readonly quota: string;
  /** With the child's own namespace. */
  readonly ownQuota: string;
}

export function chargeOf(
  child: CompiledProxy,
  inherited: Match,
  above: readonly ObjectId[],
  isAttached: boolean,
  root: CompiledProxy,
  perRoute: number,
): Charge {
  const ownQuota = quotaOf([...above, child.id]);
  return {
    depth: above.length,
    size: sizeAt(child.size, inherited, root.size.perRoute + perRoute, root.root?.claim),
    quota: isAttached ? ownQuota : quotaOf(above),
    ownQuota,
  };
}

function quotaOf(objects: readonly ObjectId[]): string {
  return [...new Set(objects.map((id) => splitObjectId(id).namespace))].sort().join();
}

/** The most that the children in a part of a tree can count for, in any quota. */
export interface Total {
  size: number;
  nodes: number;
}

/** False only if a tree with these parts and members is within every limit. */
export function mayReachLimit(totals: readonly Total[], members: readonly Member[]): boolean {
  if (sumOf(totals, ({ size }) => size) > MAX_SIZE) return true;
  if (sumOf(totals, ({ nodes }) => nodes) <= MAX_REPEATED_NODES) return false;
  return new Set(members.map(({ object }) => object)).size < members.length;
}

/**
 * Bounds one host's tree. Every inclusion counts towards the size limit. Only repeated inclusions of an object count
 * towards the node limit, because only they multiply, as in a diamond of includes.
 */
export class TreeLimits {
  /** Its size is over the limit once a child was refused for want of room. */
  readonly total: Total = { size: 0, nodes: 0 };
  /** By quota, so that no namespace can use up another's. */
  private readonly usages = new Map<string, Usage>();

  /** Counts the child, or returns the limit that it would exceed. */
  add(child: CompiledProxy, { depth, size, quota, ownQuota }: Charge): string | undefined {
    if (depth > MAX_INCLUDE_DEPTH) return `objects are nested more than ${MAX_INCLUDE_DEPTH} deep`;
    const usage = this.usageOf(quota);
    const isRepeat = usage.seen.has(child.id);
    // A first inclusion counts against the child's own namespace, so that a large child leaves room for its siblings.
    const sizeUsage = isRepeat ? usage : this.usageOf(ownQuota);
    const allNodes = 1 + child.routes.length + child.includes.length + child.grants.length;
    const nodes = isRepeat ? allNodes : 0;
    this.total.size += size;
    this.total.nodes += allNodes;
    if (usage.repeatedNodes + nodes > MAX_REPEATED_NODES) {
      this.total.size = Infinity;
      return `objects that are included more than once expand to over ${MAX_REPEATED_NODES} routes on this host`;
    }
    if (sizeUsage.size + size > MAX_SIZE) return `this part of the tree ${TOO_LARGE}; ${HOW_TO_SHRINK}`;
    usage.seen.add(child.id);
    usage.repeatedNodes += nodes;
    sizeUsage.size += size;
    return undefined;
  }

  private usageOf(quota: string): Usage {
    const known = this.usages.get(quota);
    if (known) return known;
    const usage: Usage = { seen: new Set(), repeatedNodes: 0, size: 0 };
    this.usages.set(quota, usage);
    return usage;
  }
}
