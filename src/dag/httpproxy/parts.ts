/*
 * A root with many children is walked in parts, each a derivation of its own. So an edit to one child reads only the children of
 * its part, and an edit to the root is many short derivations.
 */
import { type Graph, memoize, type Reader, type Source, type Steps } from "../../incremental/index.ts";
import type { Member } from "../../model/index.ts";
import type { CompiledProxy } from "./compile.ts";
import { memberOfRoot } from "./inclusion.ts";
import { rootMember } from "./members.ts";
import type { Index, ProxyLookup } from "./proxy-index.ts";
import { mayReachLimit, type Total } from "./tree-limits.ts";
import { Walk, type Walked } from "./walk.ts";

export const CHILDREN_PER_PART = 64;

/** Stands for the includes, where a grant's index may stand. */
const INCLUDES = -1;

interface Part extends Walked {
  readonly total: Total;
  /** Differs for an equal member that is another object, since members are told apart by reference. */
  readonly under: symbol;
}

const symbolOf = memoize((_member: Member) => Symbol());

/** A large root's member, with all else of the root that its children's routes depend on. */
export interface LargeRoot {
  readonly member: Member;
  readonly inherited: unknown;
}

/** How one derivation reads the parts. */
export interface Parts {
  memberOf(root: CompiledProxy): Member;
  /** Undefined if the tree must be walked as a whole. */
  walk(root: CompiledProxy, member: Member): Steps<Walked | undefined>;
}

export function isLarge(root: CompiledProxy, lookup: ProxyLookup): boolean {
  const attached = lookup.admittedBy(root).reduce((sum, { length }) => sum + length, 0);
  return root.includes.length + attached > CHILDREN_PER_PART;
}

/** By the root's key. The graph keeps an equal value, so an edit that only adds an include leaves the other children as they are. */
export function defineLargeRoots(graph: Graph, written: Source<CompiledProxy>): Source<LargeRoot> {
  return graph.derive((read, key) => {
    const proxy = read(written, key);
    if (!proxy) return undefined;
    const inherited = [proxy.root?.policy, proxy.routePolicies, proxy.root?.claim, proxy.size.perRoute];
    return { member: { ...rootMember(proxy), generation: 0 }, inherited };
  });
}

export function defineParts(
  graph: Graph,
  index: Index,
  largeRoots: Source<LargeRoot>,
): (read: Reader) => Parts {
  const memberOf = (read: Reader, root: CompiledProxy): Member =>
    (root.fallback ? undefined : read(largeRoots, root.key)?.member) ?? memberOfRoot(root, Infinity);
  const parts = graph.deriveInSteps(function* (read, key): Steps<Part | undefined> {
    const [rootKey = "", link, start] = key.split(" ");
    const lookup = index.open(read);
    const root = lookup.proxy(rootKey);
    try {
      return root && (yield* walkPart(root, memberOf(read, root), lookup, Number(link), Number(start)));
    } catch {
      // The walk of the whole tree throws too, and its host reports that.
      return undefined;
    }
  });
  return (read) => ({
    memberOf: (root) => memberOf(read, root),
    walk: (root, member) =>
      joinParts(root, member, index.open(read), (link, start) => read(parts, `${root.key} ${link} ${start}`)),
  });
}

function* walkPart(
  root: CompiledProxy,
  member: Member,
  lookup: ProxyLookup,
  link: number,
  start: number,
): Steps<Part> {
  const walk = new Walk(lookup, root, Infinity);
  const [grant, end] = [root.grants[link], start + CHILDREN_PER_PART];
  if (link === INCLUDES)
    for (const include of root.includes.slice(start, end)) yield* walk.include(include, member);
  // An invalid grant holds its match once, whatever children it has.
  else if (grant && (start === 0 || walk.isValid(grant, member)))
    yield* walk.grant(grant, lookup.admittedBy(root)[link]?.slice(start, end), member);
  const { members, routes, noteworthy, rejectedChildren, limits } = walk;
  return { under: symbolOf(member), total: limits.total, members, routes, noteworthy, rejectedChildren };
}

function* joinParts(
  root: CompiledProxy,
  member: Member,
  lookup: ProxyLookup,
  partAt: (link: number, start: number) => Part | undefined,
): Steps<Walked | undefined> {
  function* partsOf(link: number, children: number): Steps<(Part | undefined)[]> {
    const parts: (Part | undefined)[] = [];
    for (let start = 0; start < children; start += CHILDREN_PER_PART) {
      parts.push(partAt(link, start));
      yield;
    }
    return parts;
  }
  const admitted = lookup.admittedBy(root);
  const included = yield* partsOf(INCLUDES, root.includes.length);
  const attached: (Part | undefined)[] = [];
  for (const link of root.grants.keys())
    attached.push(...(yield* partsOf(link, admitted[link]?.length || 1)));
  const isCurrent = (part: Part | undefined): part is Part => part?.under === symbolOf(member);
  if (!included.every(isCurrent) || !attached.every(isCurrent)) return undefined;

  const all = [...included, ...attached];
  const members = joined([[member], ...all.map((part) => part.members)]);
  // Which child a limit cuts off depends on all those before it.
  if (
    mayReachLimit(
      all.map(({ total }) => total),
      members,
    )
  )
    return undefined;
  const walk = new Walk(lookup, root, Infinity);
  walk.note(root, member);
  const [ofGrants = [], ofIncludes = []] = [attached, included].map((parts) =>
    joined(parts.map(({ routes }) => routes)),
  );
  return {
    members,
    routes: yield* walk.routesOf(root, member, ofGrants, ofIncludes),
    noteworthy: joined([walk.noteworthy, ...all.map((part) => part.noteworthy)]),
    rejectedChildren: joined(all.map((part) => part.rejectedChildren)),
  };
}

/** Many times faster than `flat`. */
function joined<Item>(lists: readonly (readonly Item[])[]): Item[] {
  return ([] as Item[]).concat(...lists);
}
