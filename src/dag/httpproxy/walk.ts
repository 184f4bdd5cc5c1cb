import {
  asHeld,
  badGateway,
  describeObject,
  formatPath,
  isWorking,
  lineage,
  type Member,
  type RejectedChild,
  type Route,
  warning,
} from "../../model/index.ts";
import { Findings } from "../findings.ts";
import { heldRoute } from "../hosts/constructors.ts";
import { namespaceOf } from "../hosts/members.ts";
import { mergePolicy } from "../policy/merge.ts";
import type { CompiledGrant } from "./attachment.ts";
import { type CompiledProxy, isEmpty } from "./compile.ts";
import { type Joined, joinConditions } from "./conditions.ts";
import type { RootPolicy } from "./host-policy.ts";
import { type CompiledInclude, checkTarget } from "./include.ts";
import { attachedMember, includedMember } from "./members.ts";
import type { FieldNode } from "./misplaced-fields.ts";
import { placeRoutes } from "./place.ts";
import type { ProxyLookup } from "./proxy-index.ts";
import { TreeLimits } from "./tree-limits.ts";

/** Walks down from one root, and gives every route its full match. */
export class Walk {
  /** Each member that was visited, with its object. The root comes first. */
  readonly placed: (readonly [Member, CompiledProxy])[] = [];
  readonly rejectedChildren: RejectedChild[] = [];
  private readonly limits: TreeLimits;
  private readonly policy: RootPolicy;

  constructor(
    private readonly lookup: ProxyLookup,
    root: CompiledProxy,
  ) {
    this.limits = new TreeLimits(root);
    this.policy = root.root?.policy ?? { layers: [] };
  }

  /** The routes at and below a member, in the order written, its own last. */
  visit(proxy: CompiledProxy, member: Member): Route[] {
    this.placed.push([member, proxy]);
    const included = proxy.includes.flatMap((include) => this.include(include, member));
    const admitted = this.lookup.admittedBy(proxy);
    const attached = proxy.grants.flatMap((grant, index) => this.grant(grant, admitted[index] ?? [], member));
    const routes = [...attached, ...included, ...placeRoutes(proxy.routes, member, included, this.policy)];
    const broken = proxy.otherNodes.find(({ requirement }) => requirement);
    return broken ? routes.map((route) => holdForField(broken, proxy, route)) : routes;
  }

  private include(include: CompiledInclude, member: Member): Route[] {
    const findings = new Findings(include.at, [...include.problems]);
    const joined = joinConditions(member.inherited, include.conditions, findings);
    const child = checkTarget(include, namespaceOf(member), this.lookup, findings);
    const rejection =
      child && !findings.hasError ? this.whyRejected(child, member, joined, false) : undefined;
    if (rejection)
      findings.error(
        rejection.isCycle ? "IncludeError/IncludeCreatesCycle" : "IncludeError/TreeTooLarge",
        rejection.message,
      );

    if (child && !findings.hasError) {
      const routes = this.visit(child, includedMember(child, member, include.at, joined.matches[0]));
      if (routes.length > 0 || !isEmpty({ ...child, tcpProxy: undefined })) return routes;
      findings.warn(
        "IncludeError/IncludeIsEmpty",
        `${describeObject(child.id)} has neither routes nor includes`,
      );
    }
    const held = holdMatches(member, joined, findings, this.policy);
    return include.isDuplicate ? held.map((route) => ({ ...route, verdict: "dropped" })) : held;
  }

  /** A child that cannot attach changes nothing on its parent's host. An invalid grant holds its match. */
  private grant(grant: CompiledGrant, children: readonly string[], member: Member): Route[] {
    const findings = new Findings(grant.at, [...grant.problems]);
    const joined = joinConditions(member.inherited, grant.conditions, findings);
    if (findings.hasError) return holdMatches(member, joined, findings, this.policy);

    return children.flatMap((key) => {
      const child = this.lookup.proxy(key);
      const rejection = child && this.whyRejected(child, member, joined, true);
      if (child && rejection) this.rejectedChildren.push({ parent: member, child: child.id, ...rejection });
      return child && !rejection
        ? this.visit(child, attachedMember(child, member, grant.at, joined.matches[0]))
        : [];
    });
  }

  private whyRejected(
    child: CompiledProxy,
    parent: Member,
    { matches: [inherited] }: Joined,
    isAttached: boolean,
  ): Pick<RejectedChild, "isCycle" | "message"> | undefined {
    const above = [...lineage(parent)].map((member) => member.object).reverse();
    if (above.includes(child.id)) {
      const cycle = [...above.slice(above.indexOf(child.id)), child.id].map(describeObject).join(" -> ");
      return { isCycle: true, message: `closes a cycle: ${cycle}` };
    }
    const message = this.limits.add(child, inherited, above, isAttached);
    return message === undefined ? undefined : { isCycle: false, message };
  }
}

function holdMatches(
  member: Member,
  joined: Joined,
  { path: at, problems }: Findings,
  policy: RootPolicy,
): Route[] {
  return joined.matches.map((match, index) =>
    mergePolicy(heldRoute(badGateway, { member, at, problems, match, isAlias: index > 0 }), policy),
  );
}

function holdForField({ at, requirement }: FieldNode, owner: CompiledProxy, route: Route): Route {
  const withRequirement = {
    ...route,
    requirements: requirement ? [...route.requirements, requirement] : route.requirements,
  };
  if (!isWorking(route)) return withRequirement;
  const message = `answers 503 while ${formatPath(at)} of ${describeObject(owner.id)} does not work`;
  const problem = warning("RouteError/HostNotServing", route.at, message);
  return asHeld({ ...withRequirement, problems: [...route.problems, problem] });
}
