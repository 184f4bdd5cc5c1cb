import {
  badGateway,
  describeObject,
  type FieldPath,
  lineage,
  type Match,
  type Member,
  type Problem,
  type Route,
  splitObjectId,
} from "../../model/index.ts";
import { Findings } from "../findings.ts";
import { type CompiledProxy, isEmpty } from "./compile.ts";
import { type Joined, joinConditions } from "./conditions.ts";
import { type CompiledInclude, checkTarget } from "./include.ts";
import { Limits } from "./limits.ts";
import { placeRoutes } from "./place.ts";

/** How a walk finds the objects that it comes to. */
export interface Directory {
  proxy(key: string): CompiledProxy | undefined;
}

/** Walks down from one root, and gives every route its full match. */
export class Walk {
  /** Each place that the walk came to, with the object there. The root comes first. */
  readonly placed: (readonly [Member, CompiledProxy])[] = [];
  private readonly limits = new Limits();

  constructor(private readonly directory: Directory) {}

  /** The routes at and below a member, in the order written, includes first. */
  visit(proxy: CompiledProxy, member: Member): Route[] {
    this.placed.push([member, proxy]);
    const included = proxy.includes.flatMap((include) => this.include(include, member));
    return [...included, ...placeRoutes(proxy.routes, member, included)];
  }

  private include(include: CompiledInclude, member: Member): Route[] {
    const findings = new Findings(include.at, [...include.problems]);
    const joined = joinConditions(member.inherited, include.conditions, findings);
    const child = checkTarget(include, this.directory.proxy(include.target), findings);
    if (child && !findings.hasError) this.checkPlace(child, member, findings);

    if (child && !findings.hasError) {
      const routes = this.visit(child, {
        object: child.id,
        generation: child.ref.generation,
        inherited: fenced(joined.matches[0], member, child),
        parent: { member, at: include.at },
      });
      if (!isEmpty(child)) return routes;
      findings.warn(
        "IncludeError/IncludeIsEmpty",
        `${describeObject(child.id)} has neither routes nor includes`,
      );
    }
    const held = heldInclude(member, include.at, joined, findings.problems);
    return include.isDuplicate ? held.map((route) => ({ ...route, verdict: "dropped" })) : held;
  }

  private checkPlace(child: CompiledProxy, parent: Member, findings: Findings): void {
    const above = [...lineage(parent)].map((member) => member.object).reverse();
    if (above.includes(child.id)) {
      const cycle = [...above.slice(above.indexOf(child.id)), child.id].map(describeObject).join(" -> ");
      findings.error("IncludeError/IncludeCreatesCycle", `closes a cycle: ${cycle}`);
      return;
    }
    const excess = this.limits.charge(child, above);
    if (excess) findings.error("IncludeError/TreeTooLarge", excess);
  }
}

/**
 * A child's regex is appended to its prefix as it is, so `/x|/login` would reach outside that prefix.
 * Another namespace is kept inside. A prefix that is itself written as a regex cannot be a fence.
 */
function fenced(match: Match, parent: Member, child: CompiledProxy): Match {
  const prefix = match.path.value;
  const isForeign = splitObjectId(parent.object).namespace !== child.ref.namespace;
  return isForeign && prefix !== "/" && !/[\\^$*+?()[\]{}|]/.test(prefix)
    ? { ...match, fence: prefix }
    : match;
}

function heldInclude(member: Member, at: FieldPath, joined: Joined, problems: readonly Problem[]): Route[] {
  return joined.matches.map((match, index) => ({
    member,
    at,
    verdict: "held",
    problems,
    match,
    action: badGateway,
    allowsPlain: true,
    isWidened: true,
    isAlias: index > 0,
  }));
}
