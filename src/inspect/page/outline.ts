/* A host as a tree of its objects, for the page and for Graphviz. */
import {
  type Host,
  isError,
  isWorking,
  type Member,
  type Route,
  type Score,
  type TreeNode,
  type Verdict,
} from "../../model/index.ts";

export interface Branch {
  readonly member: Member;
  readonly routes: Route[];
  readonly policies: TreeNode[];
  readonly children: Branch[];
}

/** Returns the root objects, with the nodes that pass `isShown`. `prunes` leaves out objects with no such node under them. */
export function outline(
  host: Host,
  isShown: (node: TreeNode) => boolean = () => true,
  prunes = false,
): Branch[] {
  const branches = new Map<Member, Branch>(
    host.members.map((member) => [member, { member, routes: [], policies: [], children: [] }]),
  );
  for (const route of host.routes)
    if (!route.isAlias && isShown(route)) branches.get(route.member)?.routes.push(route);
  for (const policy of host.otherNodes.filter(isShown)) branches.get(policy.member)?.policies.push(policy);
  const roots: Branch[] = [];
  // Children follow their parents, so in reverse order a branch is complete before it is pruned.
  for (const branch of [...branches.values()].reverse()) {
    const { member, routes, policies, children } = branch;
    children.reverse();
    if (prunes && routes.length + policies.length + children.length === 0) continue;
    ((member.parent && branches.get(member.parent.member)?.children) ?? roots).push(branch);
  }
  return roots.reverse();
}

export function nodesOf({ https, l4, otherNodes, routes }: Host): TreeNode[] {
  return [https ?? [], l4 ?? [], otherNodes, routes.filter(({ isAlias }) => !isAlias)].flat();
}

export function isBroken({ verdict, problems }: TreeNode): boolean {
  return verdict !== "serving" || problems.some(isError);
}

/** As in status: an HTTPS-only route does not serve while HTTPS is broken. */
export function scoreOf({ https, l4, routes }: Host): Score {
  const isUnreachable = ({ permitInsecure, scheme }: Route): boolean =>
    https !== undefined && !isWorking(https) && !permitInsecure && scheme !== "http";
  const verdicts = [
    ...routes.flatMap((route) => (route.isAlias ? [] : isWorking(route) && !isUnreachable(route))),
    ...(l4 ? [isWorking(l4)] : []),
  ];
  return { serving: verdicts.filter(Boolean).length, total: verdicts.length };
}

export function verdictOf(nodes: readonly TreeNode[]): Verdict {
  if (!nodes.some(isBroken)) return "serving";
  return nodes.some(isWorking) ? "degraded" : "held";
}

export function nodesUnder({ routes, policies, children }: Branch): TreeNode[] {
  return [...policies, ...routes, ...children.flatMap(nodesUnder)];
}
