import { type Match, type ObjectId, splitObjectId } from "../../model/index.ts";
import { HOW_TO_SHRINK, MAX_SIZE, TOO_LARGE } from "../hosts/size.ts";
import type { CompiledProxy } from "./compile.ts";
import { sizeAt } from "./size.ts";

export const MAX_INCLUDE_DEPTH = 32;
export const MAX_REPEATED_NODES = 10_000;

interface Usage {
  readonly seen: Set<ObjectId>;
  repeatedNodes: number;
  size: number;
}

/**
 * Bounds one host's tree. Every inclusion counts towards the size limit. Only repeated inclusions of an object count
 * towards the node limit, because only they multiply, as in a diamond of includes.
 */
export class TreeLimits {
  /** Keyed by the namespaces on the path from the root, so that no namespace can use up another's quota. */
  private readonly usages = new Map<string, Usage>();

  constructor(private readonly root: CompiledProxy) {}

  /** Counts `child` below `above`, or returns the limit that it would exceed. An attached child's own namespace is part of the key. */
  add(
    child: CompiledProxy,
    inherited: Match,
    above: readonly ObjectId[],
    isAttached: boolean,
  ): string | undefined {
    if (above.length > MAX_INCLUDE_DEPTH) return `objects are nested more than ${MAX_INCLUDE_DEPTH} deep`;
    const usage = this.usageOf(isAttached ? [...above, child.id] : above);
    const isRepeat = usage.seen.has(child.id);
    // A first inclusion counts against the child's own namespace, so that a large child leaves room for its siblings.
    const sizeUsage = isRepeat ? usage : this.usageOf([...above, child.id]);
    const nodes = isRepeat ? 1 + child.routes.length + child.includes.length + child.grants.length : 0;
    if (usage.repeatedNodes + nodes > MAX_REPEATED_NODES)
      return `objects that are included more than once expand to over ${MAX_REPEATED_NODES} routes on this host`;
    const size = sizeAt(child.size, inherited, this.root.size.perRoute, this.root.root?.claim);
    if (sizeUsage.size + size > MAX_SIZE) return `this part of the tree ${TOO_LARGE}; ${HOW_TO_SHRINK}`;
    usage.seen.add(child.id);
    usage.repeatedNodes += nodes;
    sizeUsage.size += size;
    return undefined;
  }

  private usageOf(objects: readonly ObjectId[]): Usage {
    const key = [...new Set(objects.map((id) => splitObjectId(id).namespace))].sort().join();
    const usage = this.usages.get(key) ?? { seen: new Set(), repeatedNodes: 0, size: 0 };
    this.usages.set(key, usage);
    return usage;
  }
}
