/* What a route refuses because of the stricter routes of its host. */

import { Memo, mapInSteps, NO_INPUTS, type Recall, type Steps } from "../../../incremental/index.ts";
import { asHeld, error, type Host, hasTls, type RefusedPath, type Route } from "../../../model/index.ts";

import { copiesOf, TOO_LARGE } from "../size.ts";
import { Allowance, type Cost, costOf } from "./allowance.ts";
import {
  type Comparison,
  comparisonOf,
  type Opening,
  type OpenRoute,
  openingsOf,
  refusalsFor,
} from "./refusals.ts";
import { HIDDEN_DOT_SEGMENT } from "./regexes.ts";
import { dotSegments, escapesFromRewrite, madeDotSegments, withRefusals } from "./rewrites.ts";
import { areAllAlike, type Protection, protectionsOn, type Strictness, strictnessOf } from "./strictness.ts";
import { type Targets, targetsAmong } from "./targets.ts";

/** What the routes that are protected alike must be compared with. */
interface Rivals {
  readonly targets: readonly Targets[];
  /** Stays the same object while those targets are the same routes. */
  readonly versions: readonly unknown[];
  readonly isOnlyOnHttp: boolean;
  readonly areOnlyHeld: boolean;
  /** That of the namespaces that placed the routes, so that no team can spend another's. */
  readonly allowance: Allowance;
}

interface Checked {
  /** Undefined if its refusals alone are over the size limit. */
  readonly route: Route | undefined;
  readonly cost: Cost;
}

const knownOpenings = new Memo<Route, readonly Opening[]>();
/** By the first of the routes. */
const targetVersions = new Memo<Route, object>();
/** While no target in the namespaces that it trusts has changed, and else while none that overlaps it has. */
const [byNamespaces, byTargets] = [new Memo<Route, Checked>(), new Memo<Route, Checked>()];
const overLimit = new Memo<Route, Route>();

export class SpellingCheck {
  private readonly rivals = new Map<Protection, Rivals | undefined>();
  private readonly allowances = new Map<string, Allowance>();
  private readonly copies: number;
  private readonly size: number;
  private readonly byNamespaces: Recall<Route, Checked>;
  private readonly byTargets: Recall<Route, Checked>;
  private readonly openings: Recall<Route, readonly Opening[]>;

  /** Undefined if no route of the host is stricter than another. */
  static *of(host: Host, mergesSlashes: boolean): Steps<SpellingCheck | undefined> {
    if (areAllAlike(host)) return undefined;
    const protectionOf = protectionsOn(host);
    const protections = yield* mapInSteps(
      host.routes.filter(({ verdict }) => verdict !== "dropped"),
      (route) => [route, protectionOf(route)] as const,
    );
    const targets = yield* targetsAmong(protections);
    return targets.size > 0
      ? new SpellingCheck(host, mergesSlashes, new Map(protections), targets)
      : undefined;
  }

  private constructor(
    host: Host,
    private readonly mergesSlashes: boolean,
    private readonly protections: ReadonlyMap<Route, Protection>,
    /** By the namespace that has them. */
    private readonly targets: ReadonlyMap<string, Targets>,
  ) {
    this.copies = copiesOf(host.name);
    this.size = host.routes.length;
    const shared = [this.copies, mergesSlashes, hasTls(host)];
    this.byNamespaces = byNamespaces.over(this.size, shared);
    this.byTargets = byTargets.over(this.size, shared);
    this.openings = knownOpenings.over(this.size);
  }

  /** Undefined if no other route gives this one anything to refuse. */
  apply(route: Route): Route | undefined {
    const protection = this.protections.get(route);
    const rivals = protection && this.rivalsOf(protection);
    if (!protection || !rivals) return undefined;
    const openings = this.openings(route, NO_INPUTS, () => openingsOf(route));
    if (openings.length === 0) return undefined;

    const { allowance, versions } = rivals;
    if (!allowance.isSpent) {
      const open = { route, protection, mergesSlashes: this.mergesSlashes };
      const checked = this.byNamespaces(route, versions, () => this.check(open, openings, rivals));
      allowance.charge(checked.cost);
      if (checked.route && !allowance.isSpent) return checked.route;
    }
    // A held route that protects nothing must not take its siblings down with it.
    if (rivals.areOnlyHeld) return undefined;
    return overLimit.over(this.size)(route, NO_INPUTS, () =>
      tooLarge(withRefusals(route, madeDotSegments(route))),
    );
  }

  private rivalsOf(protection: Protection): Rivals | undefined {
    if (this.rivals.has(protection)) return this.rivals.get(protection);
    const targets = protection.trusted.flatMap((namespace) => this.targets.get(namespace) ?? []);
    const strictest = strictestOver(protection, targets);
    const rivals =
      strictest.length === 0
        ? undefined
        : {
            targets,
            versions: targets.map((some) => this.versionOf(some)),
            isOnlyOnHttp: strictest.every((one) => one === "httpsOnly"),
            areOnlyHeld: strictest.every((one) => one === "held"),
            allowance: this.allowanceOf(protection),
          };
    this.rivals.set(protection, rivals);
    return rivals;
  }

  private versionOf({ routes }: Targets): object {
    const [first] = routes;
    return first ? targetVersions.over(this.size)(first, routes, () => ({})) : routes;
  }

  private allowanceOf({ authors }: Protection): Allowance {
    const allowance = this.allowances.get(authors.join()) ?? new Allowance(this.copies);
    this.allowances.set(authors.join(), allowance);
    return allowance;
  }

  private check(open: OpenRoute, openings: readonly Opening[], { targets, isOnlyOnHttp }: Rivals): Checked {
    const comparisons = targets.flatMap((some) => openings.map((opening) => comparisonOf(opening, some)));
    const inputs: unknown[] = [isOnlyOnHttp];
    for (const { requested, atBackends } of comparisons)
      for (const { route } of requested.concat(atBackends)) inputs.push(route);
    return this.byTargets(open.route, inputs, () =>
      withRefusalsFor(open, comparisons, isOnlyOnHttp, this.copies),
    );
  }
}

/** Stops as soon as this route alone is over the size limit. */
function withRefusalsFor(
  open: OpenRoute,
  comparisons: readonly Comparison[],
  isOnlyOnHttp: boolean,
  copies: number,
): Checked {
  const [allowance, all] = [new Allowance(copies), new Map<string, RefusedPath>()];
  const cost: Cost = { bytes: 0, regexes: [] };
  const add = (refusals: readonly RefusedPath[]): boolean => {
    const added = refusals.filter((refusal) => !all.has(JSON.stringify(refusal)));
    for (const refusal of added) all.set(JSON.stringify(refusal), refusal);
    const more = costOf(added, copies);
    cost.bytes += more.bytes;
    cost.regexes.push(...more.regexes);
    allowance.charge(more);
    return !allowance.isSpent;
  };
  const ofRewrite = escapesFromRewrite(open.route);
  add(
    ofRewrite.length > 0 ? ofRewrite : [dotSegments(HIDDEN_DOT_SEGMENT, isOnlyOnHttp ? "http" : undefined)],
  );
  for (const comparison of comparisons)
    for (const refusals of refusalsFor(open, comparison))
      if (!add(refusals)) return { route: undefined, cost };
  return { route: withRefusals(open.route, [...madeDotSegments(open.route), ...all.values()]), cost };
}

/** The ways in which other routes are stricter than this one. Once one protects, the rest do not matter. */
function strictestOver(own: Protection, targets: readonly Targets[]): Strictness[] {
  const found = new Set<Strictness>();
  for (const { protections } of targets) {
    for (const other of protections) {
      const strictness = strictnessOf(other, own);
      if (strictness === "protected") return [strictness];
      if (strictness) found.add(strictness);
    }
  }
  return [...found];
}

function tooLarge(route: Route): Route {
  const message = `refusing the other spellings of the protected paths beside it ${TOO_LARGE}; protect fewer, broader prefixes`;
  return asHeld({ ...route, problems: [...route.problems, error("SpecError/TooLarge", route.at, message)] });
}
