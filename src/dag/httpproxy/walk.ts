import { endsStep, Memo, mapInSteps, type Recall, type Steps } from "../../incremental/index.ts";
import {
  asHeld,
  badGateway,
  describeObject,
  formatPath,
  isError,
  isWorking,
  type Member,
  type Problem,
  type RejectedChild,
  type Route,
  warning,
} from "../../model/index.ts";
import { Findings } from "../findings.ts";
import { heldRoute } from "../hosts/constructors.ts";
import { namespaceOf } from "../hosts/members.ts";
import { mergePolicy } from "../policy/merge.ts";
import { NO_POLICIES, sizeOfPolicies } from "../policy/route-policies.ts";
import type { AppliedPolicy } from "../policy/route-policy.ts";
import type { CompiledGrant } from "./attachment.ts";
import { type CompiledProxy, hostPolicyOf, isEmpty } from "./compile.ts";
import { type Joined, joinConditions, noConditions } from "./conditions.ts";
import type { RootPolicy } from "./host-policy.ts";
import { type CompiledInclude, checkTarget } from "./include.ts";
import { type Inclusion, inclusionOf } from "./inclusion.ts";
import type { FieldNode } from "./misplaced-fields.ts";
import { placeRoutes } from "./place.ts";
import type { ProxyLookup } from "./proxy-index.ts";
import { TreeLimits } from "./tree-limits.ts";

type Link = Inclusion["link"];

/** A link's conditions under one member, with all the problems that the link has whatever its child is. */
interface JoinedLink extends Joined {
  readonly problems: readonly Problem[];
}

/** Without `routes` until they have all been placed. */
interface OwnRoutes {
  routes: readonly Route[] | undefined;
}

const joinedLinks = new Memo<Link, JoinedLink>();
const ownRoutes = new Memo<Member, OwnRoutes>();
const heldLinks = new Memo<Link, readonly Route[]>();
const heldByField = new Memo<Route, Route>();

/** What a walk has found. */
export interface Walked {
  /** In the order of their visits. */
  readonly members: readonly Member[];
  /** Each object's routes follow those of its children, in the order written. */
  readonly routes: readonly Route[];
  /** The members that have other nodes or a TCP proxy, with their objects. */
  readonly noteworthy: readonly (readonly [Member, CompiledProxy])[];
  readonly rejectedChildren: readonly RejectedChild[];
}

/** Walks down from one root, and gives every route its full match. Only an object that has changed gets new routes. */
export class Walk implements Walked {
  readonly members: Member[] = [];
  readonly routes: Route[] = [];
  readonly noteworthy: (readonly [Member, CompiledProxy])[] = [];
  readonly rejectedChildren: RejectedChild[] = [];
  readonly limits = new TreeLimits();
  private links = 0;
  private readonly policy: RootPolicy;
  /** The RoutePolicies of each child and of the children above it, for those that have any. */
  private readonly belowHost = new Map<Member, readonly AppliedPolicy[]>();
  private readonly recallJoined: Recall<Link, JoinedLink>;
  private readonly recallRoutes: Recall<Member, OwnRoutes>;

  /** `size` is the number of nodes that the host is expected to have. */
  constructor(
    private readonly lookup: ProxyLookup,
    private readonly root: CompiledProxy,
    private readonly size: number,
  ) {
    this.policy = hostPolicyOf(root);
    this.recallJoined = joinedLinks.over(size);
    this.recallRoutes = ownRoutes.over(size);
  }

  *visit(proxy: CompiledProxy, member: Member): Steps<void> {
    const { routes } = this;
    const start = routes.length;
    this.note(proxy, member);
    for (const include of proxy.includes) {
      yield* this.include(include, member);
      if (endsStep(this.links++)) yield;
    }
    const included = routes.splice(start);
    const admitted = this.lookup.admittedBy(proxy);
    for (const [index, grant] of proxy.grants.entries()) yield* this.grant(grant, admitted[index], member);
    for (const route of yield* this.routesOf(proxy, member, routes.splice(start), included))
      routes.push(route);
  }

  note(proxy: CompiledProxy, member: Member): void {
    this.members.push(member);
    if (proxy.otherNodes.length > 0 || proxy.tcpProxy) this.noteworthy.push([member, proxy]);
  }

  /** The routes at and below a member, given those of its children. */
  *routesOf(
    proxy: CompiledProxy,
    member: Member,
    attached: readonly Route[],
    included: readonly Route[],
  ): Steps<readonly Route[]> {
    // Only a rewrite depends on the routes beside it.
    const hasRewrite =
      included.length > 0 && proxy.routes.some(({ replacements }) => replacements.length > 0);
    const own = this.recallRoutes(member, hasRewrite ? [proxy.routes, ...included] : [proxy.routes], () => ({
      routes: undefined,
    }));
    own.routes ??= yield* placeRoutes(proxy.routes, member, included, this.policy, this.policiesAt(member));
    const routes = attached.concat(included, own.routes);
    const broken = proxy.otherNodes.find(({ requirement }) => requirement);
    if (!broken) return routes;
    const recall = heldByField.over(this.size);
    return yield* mapInSteps(routes, (route) =>
      recall(route, [broken], () => holdForField(broken, proxy, route)),
    );
  }

  isValid(link: Link, member: Member): boolean {
    return !this.join(link, member).problems.some(isError);
  }

  *include(include: CompiledInclude, member: Member): Steps<void> {
    const joined = this.join(include, member);
    const findings = new Findings(include.at, [...joined.problems]);
    const child = checkTarget(include, namespaceOf(member), this.lookup, findings);
    if (child && !findings.hasError) {
      const before = this.routes.length;
      const rejection = yield* this.enter(child, include, joined, member);
      if (rejection) {
        const { isCycle, message } = rejection;
        findings.error(isCycle ? "IncludeError/IncludeCreatesCycle" : "IncludeError/TreeTooLarge", message);
      } else {
        if (this.routes.length > before || !isEmpty({ ...child, tcpProxy: undefined })) return;
        findings.warn(
          "IncludeError/IncludeIsEmpty",
          `${describeObject(child.id)} has neither routes nor includes`,
        );
      }
    }
    this.hold(include, member, joined, findings.problems);
  }

  /** A child that cannot attach changes nothing on its parent's host. An invalid grant holds its match. */
  *grant(grant: CompiledGrant, children: readonly string[] | undefined, member: Member): Steps<void> {
    // Nearly every object has such a grant, which cannot be invalid.
    if (!children?.length && grant.conditions === noConditions && grant.problems.length === 0) return;
    const joined = this.join(grant, member);
    if (joined.problems.some(isError)) {
      this.hold(grant, member, joined, joined.problems);
      return;
    }
    for (const key of children ?? []) {
      const child = this.lookup.proxy(key);
      const rejection = child && (yield* this.enter(child, grant, joined, member));
      if (child && rejection) this.rejectedChildren.push({ parent: member, child: child.id, ...rejection });
      if (endsStep(this.links++)) yield;
    }
  }

  /** Visits the child, or says why not. */
  private *enter(
    child: CompiledProxy,
    link: Link,
    { matches }: Joined,
    parent: Member,
  ): Steps<Pick<RejectedChild, "isCycle" | "message"> | undefined> {
    const above = this.policiesAt(parent);
    const policies = child.routePolicies.length > 0 ? [...above, ...child.routePolicies] : above;
    const { member, cycle, charge } = inclusionOf(
      child,
      link,
      matches[0],
      parent,
      this.root,
      sizeOfPolicies(policies),
    );
    const message = cycle ?? this.limits.add(child, charge);
    if (message !== undefined) return { isCycle: cycle !== undefined, message };
    if (policies.length > 0) this.belowHost.set(member, policies);
    yield* this.visit(child, member);
    return undefined;
  }

  private policiesAt(member: Member): readonly AppliedPolicy[] {
    return this.belowHost.get(member) ?? NO_POLICIES;
  }

  private join(link: Link, member: Member): JoinedLink {
    return this.recallJoined(link, [member], () => {
      const findings = new Findings(link.at, [...link.problems]);
      const { matches, isValid } = joinConditions(member.inherited, link.conditions, findings);
      return { matches, isValid, problems: findings.problems };
    });
  }

  private hold(link: Link, member: Member, joined: Joined, problems: readonly Problem[]): void {
    const inputs = [member, ...problems.map(({ message }) => message)];
    const held = heldLinks.over(this.size)(link, inputs, () =>
      holdMatches(link, member, joined, problems, (route) =>
        mergePolicy(route, this.policy, route.policy, this.policiesAt(member)),
      ),
    );
    this.routes.push(...held);
  }
}

function holdMatches(
  link: Link,
  member: Member,
  joined: Joined,
  problems: readonly Problem[],
  withPolicy: (route: Route) => Route,
): Route[] {
  const held = joined.matches.map((match, index) =>
    withPolicy(heldRoute(badGateway, { member, at: link.at, problems, match, isAlias: index > 0 })),
  );
  return "isDuplicate" in link && link.isDuplicate
    ? held.map((route) => ({ ...route, verdict: "dropped" }))
    : held;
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
