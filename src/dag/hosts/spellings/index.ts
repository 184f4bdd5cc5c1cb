/*
 * Envoy routes by one spelling of a path, and backends read many: `/%2Fadmin`, `/x/..;/admin`, `/Admin`. So a route
 * refuses the paths that its backend may read as those of a stricter route, or as outside its own rewrite.
 */
import type { Settings } from "../../../config/index.ts";
import { asHeld, error, type Host, isWorking, type RefusedPath, type Route } from "../../../model/index.ts";
import { decodePath, stemOf } from "../paths.ts";
import { copiesOf, TOO_LARGE } from "../size.ts";
import { Allowance } from "./allowance.ts";
import { type OpenRoute, passesPathOn, refusalsFor } from "./refusals.ts";
import { dotSegmentAfter, HIDDEN_DOT_SEGMENT, simplified } from "./regexes.ts";
import { areAllAlike, type Protection, protectionsOn, type Strictness, strictnessOf } from "./strictness.ts";
import { forwardingsOf, type Targets, targetsAmong } from "./targets.ts";

/** Returns the host itself if none of its routes has anything to refuse. */
export function refuseOtherSpellings(host: Host, { routing, envoy }: Settings): Host {
  const check = routing.checksPathSpellings ? new SpellingCheck(host, envoy.mergeSlashes) : undefined;
  const routes = host.routes.map((route) => {
    if (!isWorking(route) || route.match.path.kind === "exact") return route;
    const checked = withRefusals(route, madeDotSegments(route));
    return check?.apply(checked) ?? checked;
  });
  return routes.every((route, index) => route === host.routes[index]) ? host : { ...host, routes };
}

function withRefusals(route: Route, refusals: readonly RefusedPath[]): Route {
  if (refusals.length === 0) return route;
  const refusedPaths = [...(route.policy.refusedPaths ?? []), ...refusals];
  return { ...route, policy: { ...route.policy, refusedPaths } };
}

function dotSegments(regex: string, onlyOn?: "http"): RefusedPath {
  return { reason: "dot-segment", regexes: [regex], except: [], headers: [], onlyOn };
}

/** Replacing `/f` with `/public/` would turn `/f../private` into `/public/../private`. */
function madeDotSegments({ match: { path }, action, policy }: Route): RefusedPath[] {
  const newPrefix = action.kind === "redirect" ? action.newPrefix : policy.rewrite?.newPrefix;
  const addsSlash =
    newPrefix && path.kind === "prefix" && !path.value.endsWith("/") && decodePath(newPrefix).endsWith("/");
  return addsSlash ? [dotSegments(dotSegmentAfter(path.value))] : [];
}

class SpellingCheck {
  private readonly protectionOf: (route: Route) => Protection;
  /** By the namespace that has them. */
  private readonly targets: ReadonlyMap<string, Targets>;
  /** By the namespaces that placed a route, so that no team can spend another's allowance. */
  private readonly allowances = new Map<string, Allowance>();

  constructor(
    private readonly host: Host,
    private readonly mergesSlashes: boolean,
  ) {
    this.protectionOf = protectionsOn(host);
    const routes = areAllAlike(host) ? [] : host.routes.filter(({ verdict }) => verdict !== "dropped");
    this.targets = targetsAmong(routes.map((route) => [route, this.protectionOf(route)]));
  }

  apply(route: Route): Route {
    if (this.targets.size === 0) return withRefusals(route, escapesFromRewrite(route));
    if (simplified(route.match.path).kind === "exact" || !forwardingsOf(route).some(passesPathOn))
      return route;
    const open = { route, protection: this.protectionOf(route), mergesSlashes: this.mergesSlashes };
    const targets = open.protection.trusted.flatMap((namespace) => this.targets.get(namespace) ?? []);
    const strictest = strictestOver(open.protection, targets);
    const ofRewrite = escapesFromRewrite(route);
    if (strictest.length === 0) return withRefusals(route, ofRewrite);

    const onlyOn = strictest.every((one) => one === "httpsOnly") ? "http" : undefined;
    const ofDots = ofRewrite.length > 0 ? ofRewrite : [dotSegments(HIDDEN_DOT_SEGMENT, onlyOn)];
    const refusals = this.withinLimit(open, ofDots, targets);
    if (refusals) return withRefusals(route, refusals);
    // A held route that protects nothing must not take its siblings down with it.
    return strictest.every((one) => one === "held") ? withRefusals(route, ofRewrite) : tooLarge(route);
  }

  /** Undefined once the route's namespace is over the size limit on this host. */
  private withinLimit(
    open: OpenRoute,
    first: readonly RefusedPath[],
    targets: readonly Targets[],
  ): RefusedPath[] | undefined {
    const account = open.protection.authors.join();
    const allowance = this.allowances.get(account) ?? new Allowance(copiesOf(this.host.name));
    this.allowances.set(account, allowance);
    if (!allowance.charge(first)) return undefined;
    const all = new Map(first.map((refusal) => [JSON.stringify(refusal), refusal]));
    for (const some of targets) {
      for (const refusals of refusalsFor(open, some)) {
        const added = refusals.filter((refusal) => !all.has(JSON.stringify(refusal)));
        if (!allowance.charge(added)) return undefined;
        for (const refusal of added) all.set(JSON.stringify(refusal), refusal);
      }
    }
    return [...all.values()];
  }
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

/** A rewrite to `/public/` offers no other path of its backend, so `/f/..%2Fprivate` may not reach one. */
function escapesFromRewrite(route: Route): RefusedPath[] {
  const confines = forwardingsOf(route).some(
    (forwarding) => passesPathOn(forwarding) && stemOf(forwarding.rewrite?.newPrefix ?? "") !== "",
  );
  return confines ? [dotSegments(HIDDEN_DOT_SEGMENT)] : [];
}

function tooLarge(route: Route): Route {
  const message = `refusing the other spellings of the protected paths beside it ${TOO_LARGE}; protect fewer, broader prefixes`;
  return asHeld({ ...route, problems: [...route.problems, error("SpecError/TooLarge", route.at, message)] });
}
