/* Which hosts and nodes a visitor has asked to see. */
import {
  type Backend,
  backendsOf,
  compareText,
  describeMatch,
  type Host,
  type L4Proxy,
  losesRequests,
  type Problem,
  type Route,
  type TreeNode,
} from "../../model/index.ts";
import { allProblems } from "../all-problems.ts";
import { describeUpstream } from "../describe.ts";
import { nameOf } from "../finding.ts";
import { describeHost, hostsIn, type ObjectStatus, takesTraffic, type View } from "../view.ts";
import { isBroken, nodesOf } from "./outline.ts";

export interface Filter {
  /** In lower case. */
  readonly search: string;
  readonly onlyBroken: boolean;
}

export interface Listed {
  readonly name: string;
  readonly host: Host;
  readonly isBroken: boolean;
  /** The nodes that pass the filter. */
  readonly nodes: readonly TreeNode[];
}

type AnyNode = TreeNode & Partial<Pick<Route, "action" | "match"> & Pick<L4Proxy, "backends">>;

function backendsAt({ action, backends = [] }: AnyNode): readonly Backend[] {
  return action ? backendsOf(action) : backends;
}

/** A backend without endpoints counts too, since its requests fail. */
function isFailing(node: AnyNode, view: View): boolean {
  return isBroken(node) || backendsAt(node).some(({ upstream }) => view.hasEndpoints(upstream) === false);
}

function textOf(node: AnyNode): string {
  const parts = [
    nameOf(node.member.object),
    node.match && describeMatch(node.match),
    ...backendsAt(node).map(({ upstream }) => describeUpstream(upstream)),
    ...node.problems.map(({ code, message }) => `${code} ${message}`),
  ];
  return parts.join("\n").toLowerCase();
}

/** Sorted by name. `total` and `broken` count every host, whatever the filter. */
export function listHosts(
  view: View,
  { search, onlyBroken }: Filter,
): { listed: Listed[]; total: number; broken: number } {
  // A Gateway's listener has a host even without routes. Such a host is not listed.
  const hasContent = (host: Host): boolean =>
    takesTraffic(host) && (host.members.length > 0 || host.routes.some(({ isAlias }) => !isAlias));
  const all = [...hostsIn(view, hasContent)].map(([, host]): Listed => {
    const [name, own] = [describeHost(host, view), nodesOf(host)];
    const failing = own.filter((node) => isFailing(node, view));
    const wanted = onlyBroken ? failing : own;
    const nodes = name.toLowerCase().includes(search)
      ? wanted
      : wanted.filter((node) => textOf(node).includes(search));
    return { name, host, nodes, isBroken: failing.length > 0 };
  });
  const listed = all.filter(
    ({ name, nodes }) => nodes.length > 0 || (!onlyBroken && name.toLowerCase().includes(search)),
  );
  return {
    listed: listed.sort((a, b) => compareText(a.name, b.name)),
    total: all.length,
    broken: all.filter((one) => one.isBroken).length,
  };
}

export type Unplaced = Pick<ObjectStatus, "id" | "problems">;

/** The faults that no host's tree shows, such as those of an orphan, a Gateway, a policy or a route whose parent is missing. */
export function listUnplaced(view: View, { search }: Filter): Unplaced[] {
  const shown = new Set<string>();
  for (const [, host] of hostsIn(view, takesTraffic)) {
    for (const { member, problems } of nodesOf(host))
      for (const { message } of problems) shown.add(`${member.object} ${message}`);
  }
  const isUnshown = (id: string, one: Problem): boolean =>
    losesRequests(one) && !shown.has(`${id} ${one.message}`);
  return [...allProblems(view)]
    .map((one) => ({ ...one, problems: one.problems.filter((problem) => isUnshown(one.id, problem)) }))
    .filter(({ id, problems }) =>
      problems.some(({ code, message }) => `${nameOf(id)} ${code} ${message}`.toLowerCase().includes(search)),
    )
    .sort((a, b) => compareText(a.id, b.id));
}
