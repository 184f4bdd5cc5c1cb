/* The paths that a host's stricter routes cover, as clients send them and as backends get them. */
import { endsStep, Memo, NO_INPUTS, type Steps } from "../../../incremental/index.ts";
import {
  backendsOf,
  compareText,
  describeMatch,
  everyRequest,
  type PathMatch,
  type PathRewrite,
  type RegexRewrite,
  type Route,
} from "../../../model/index.ts";
import { keysStartingWith, literalPrefix, stemOf } from "../paths.ts";
import { copiesGroups, leadingText, rewrittenPath } from "./regex-rewrites.ts";
import { canonicalPath, simplified } from "./regexes.ts";
import { type Protection, stricterThanSome } from "./strictness.ts";

export interface Target {
  readonly route: Route;
  readonly protection: Protection;
  readonly path: PathMatch;
  /** The canonical text that its paths begin with. */
  readonly key: string;
  /** `path` is not the route's match, but what its rewrite makes of it. */
  readonly isRewritten: boolean;
}

/** One way in which a route forwards. A weighted action has several. */
export interface Forwarding {
  readonly rewrite: PathRewrite | undefined;
  /** Each is `namespace/name:port`. */
  readonly services: readonly string[];
}

export function forwardingsOf({ action, policy }: Route): Forwarding[] {
  return (action.kind === "weighted" ? action.actions : [{ action, policy }]).flatMap((part) => {
    const services = backendsOf(part.action).map(
      ({ upstream: { namespace, service, port } }) => `${namespace}/${service}:${port}`,
    );
    return part.action.kind === "forward" ? { rewrite: part.policy.rewrite ?? policy.rewrite, services } : [];
  });
}

/** Ends in a slash if the match ends at a segment's end. */
export function keyOf(route: Route, path: PathMatch): string {
  const text = canonicalPath(literalPrefix({ ...route.match, path }));
  return path.kind === "exact" || path.kind === "segments" ? `${stemOf(text)}/` : text;
}

/** What the backend gets for the paths of a match. Nothing if it always gets the same path. */
function rewritten(route: Route, path: PathMatch, rewrite: PathRewrite = {}): PathMatch[] {
  const { path: fixed, newPrefix, regex } = rewrite;
  if (fixed !== undefined || newPrefix?.includes("?")) return [];
  if (regex) return [path, ...rewrittenByRegex(literalPrefix({ ...route.match, path }), path.kind, regex)];
  return [newPrefix === undefined ? path : { kind: path.kind, value: newPrefix }];
}

/** `prefix` is the text that the route's paths start with. */
function rewrittenByRegex(prefix: string, kind: PathMatch["kind"], regex: RegexRewrite): PathMatch[] {
  if (!copiesGroups(regex)) return [];
  const value = rewrittenPath(regex, prefix);
  if (kind === "exact") return value ? [{ kind, value }] : [];
  if (value && kind !== "regex" && typeof regex.replacement.at(-1) === "number") return [{ kind, value }];
  const ofPattern = literalPrefix({ ...everyRequest, path: { kind: "regex", value: regex.pattern } });
  const mayMatch = ofPattern.startsWith(prefix) || prefix.startsWith(ofPattern);
  return mayMatch ? [{ kind: "prefix", value: leadingText(regex) || "/" }] : [];
}

/** Where a stricter route is a target: as it is requested, and on each of its backends. */
interface Paths {
  readonly requested: TargetPath;
  readonly atServices: readonly (readonly [service: string, TargetPath])[];
}

type TargetPath = Pick<Target, "path" | "key" | "isRewritten">;

const knownPaths = new Memo<Route, Paths>();

function pathsOf(route: Route): Paths {
  const path = simplified(route.match.path);
  const target = (one: PathMatch): TargetPath => ({
    path: one,
    key: keyOf(route, one),
    isRewritten: one !== path,
  });
  // A held route's backends are not known, so an access control that breaks goes on protecting its paths on all of them.
  const forwardings =
    route.verdict === "held"
      ? [{ rewrite: route.heldRewrite, services: [ANY_SERVICE] }]
      : forwardingsOf(route);
  return {
    requested: target(path),
    atServices: forwardings.flatMap(({ rewrite, services }) =>
      rewritten(route, path, rewrite).flatMap((atBackend) =>
        [...new Set(services)].map((service) => [service, target(atBackend)] as const),
      ),
    ),
  };
}

/** Finds targets by the text that they begin with, without scanning them all. */
class TargetList {
  private readonly byKey = new Map<string, Target[]>();
  private readonly lengths = new Set<number>();
  private sortedKeys: string[] | undefined;

  add(route: Route, protection: Protection, { path, key, isRewritten }: TargetPath): void {
    const target = { route, protection, path, key, isRewritten };
    const same = this.byKey.get(key);
    if (same) same.push(target);
    else this.byKey.set(key, [target]);
    this.lengths.add(key.length);
    this.sortedKeys = undefined;
  }

  /** The targets that `key` begins with, and then those that begin with `key`. */
  overlapping(key: string): Target[] {
    this.sortedKeys ??= [...this.byKey.keys()].sort(compareText);
    const found: Target[] = [];
    const add = (one: string): void => this.byKey.get(one)?.forEach((target) => void found.push(target));
    for (const length of this.lengths) if (length < key.length) add(key.slice(0, length));
    for (const longer of keysStartingWith(key, this.sortedKeys)) add(longer);
    return found;
  }
}

/** The stricter routes of one namespace. */
export class Targets {
  readonly protections = new Set<Protection>();
  readonly routes: Route[] = [];
  private readonly entries: (readonly [Route, Protection, Paths])[] = [];
  private lists: { asRequested: TargetList; byService: Map<string, TargetList> } | undefined;

  add(route: Route, protection: Protection, paths: Paths): void {
    this.protections.add(protection);
    this.routes.push(route);
    this.entries.push([route, protection, paths]);
  }

  asRequested(key: string): Target[] {
    return this.indexed().asRequested.overlapping(key);
  }

  atBackends({ services }: Forwarding, key: string): Target[] {
    const { byService } = this.indexed();
    return [...new Set(services), ANY_SERVICE].flatMap(
      (service) => byService.get(service)?.overlapping(key) ?? [],
    );
  }

  private indexed(): NonNullable<Targets["lists"]> {
    if (this.lists) return this.lists;
    const [asRequested, byService] = [new TargetList(), new Map<string, TargetList>()];
    for (const [route, protection, { requested, atServices }] of this.entries) {
      asRequested.add(route, protection, requested);
      for (const [service, path] of atServices) {
        const list = byService.get(service) ?? new TargetList();
        byService.set(service, list);
        list.add(route, protection, path);
      }
    }
    this.lists = { asRequested, byService };
    return this.lists;
  }
}

const ANY_SERVICE = "*";

/** Leaves out an exact `/app` beside an equally protected prefix `/app/`, whose spellings include its own. */
function withoutRedundant(routes: readonly Protected[]): readonly Protected[] {
  const exact = new Set(
    routes.filter(([{ match }]) => match.path.kind === "exact").map(([{ match }]) => `${match.path.value}/`),
  );
  const prefixes = routes.filter(
    ([{ match }]) => match.path.kind === "prefix" && exact.has(match.path.value),
  );
  if (prefixes.length === 0) return routes;
  const byMatch = new Map(prefixes.map(([{ match }, protection]) => [describeMatch(match), protection]));
  return routes.filter(([{ match }, protection]) => {
    if (match.path.kind !== "exact") return true;
    const path = { kind: "prefix", value: `${match.path.value}/` } as const;
    return byMatch.get(describeMatch({ ...match, path })) !== protection;
  });
}

type Protected = readonly [Route, Protection];

/** The routes that are stricter than some other of their host, by namespace. */
export function* targetsAmong(routes: readonly Protected[]): Steps<Map<string, Targets>> {
  const stricter = new Set(stricterThanSome([...new Set(routes.map(([, protection]) => protection))]));
  const recall = knownPaths.over(routes.length);
  const byNamespace = new Map<string, Targets>();
  let added = 0;
  for (const [route, protection] of withoutRedundant(routes.filter(([, one]) => stricter.has(one)))) {
    if (endsStep(added++)) yield;
    const targets = byNamespace.get(protection.namespace) ?? new Targets();
    byNamespace.set(protection.namespace, targets);
    targets.add(
      route,
      protection,
      recall(route, NO_INPUTS, () => pathsOf(route)),
    );
  }
  return byNamespace;
}
