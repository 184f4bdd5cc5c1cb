/* The paths that a host's stricter routes cover, as clients send them and as backends get them. */
import {
  backendsOf,
  compareText,
  describeMatch,
  type PathMatch,
  type PathRewrite,
  type Route,
} from "../../../model/index.ts";
import { literalPrefix, stemOf } from "../paths.ts";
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

/** What the backend gets for the paths of a match. Undefined if it always gets the same path. */
function rewritten(path: PathMatch, { path: fixed, newPrefix }: PathRewrite = {}): PathMatch | undefined {
  if (fixed !== undefined || newPrefix?.includes("?")) return undefined;
  return newPrefix === undefined ? path : { kind: path.kind, value: newPrefix };
}

/** Finds targets by the text that they begin with, without scanning them all. */
export class TargetList {
  private readonly byKey = new Map<string, Target[]>();
  private readonly lengths = new Set<number>();
  private sortedKeys: string[] | undefined;

  add(route: Route, protection: Protection, path: PathMatch, isRewritten = false): void {
    const key = keyOf(route, path);
    const same = this.byKey.get(key) ?? [];
    same.push({ route, protection, path, key, isRewritten });
    this.byKey.set(key, same);
    this.lengths.add(key.length);
    this.sortedKeys = undefined;
  }

  /** The targets that begin with `key`, and those that `key` begins with. */
  overlapping(key: string): Target[] {
    this.sortedKeys ??= [...this.byKey.keys()].sort(compareText);
    const keys = this.sortedKeys;
    const longer = keys.slice(countBefore(key, keys), countBefore(`${key}\u0100`, keys));
    const shorter = [...this.lengths].flatMap((length) => (length < key.length ? key.slice(0, length) : []));
    return [...shorter, ...longer].flatMap((one) => this.byKey.get(one) ?? []);
  }
}

function countBefore(key: string, sorted: readonly string[]): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (compareText(sorted[middle] ?? "", key) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The stricter routes of one namespace. */
export class Targets {
  readonly protections = new Set<Protection>();
  readonly asRequested = new TargetList();
  private readonly byService = new Map<string, TargetList>();

  add(route: Route, protection: Protection): void {
    const path = simplified(route.match.path);
    this.protections.add(protection);
    this.asRequested.add(route, protection, path);
    // A held route's backends are not known, so an access control that breaks goes on protecting its paths on all of them.
    const forwardings = protection.isHeld
      ? [{ rewrite: route.heldRewrite, services: [ANY_SERVICE] }]
      : forwardingsOf(route);
    for (const { rewrite, services } of forwardings) {
      const atBackend = rewritten(path, rewrite);
      if (!atBackend) continue;
      for (const service of new Set(services)) {
        const list = this.byService.get(service) ?? new TargetList();
        this.byService.set(service, list);
        list.add(route, protection, atBackend, atBackend !== path);
      }
    }
  }

  atBackends({ services }: Forwarding): TargetList[] {
    return [...new Set(services), ANY_SERVICE].flatMap((service) => this.byService.get(service) ?? []);
  }
}

const ANY_SERVICE = "*";

/** Leaves out an exact `/app` beside an equally protected prefix `/app/`, whose spellings include its own. */
function withoutRedundant(routes: readonly Protected[]): Protected[] {
  const byMatch = new Map(routes.map(([{ match }, protection]) => [describeMatch(match), protection]));
  return routes.filter(([{ match }, protection]) => {
    const path = { kind: "prefix", value: `${match.path.value}/` } as const;
    return match.path.kind !== "exact" || byMatch.get(describeMatch({ ...match, path })) !== protection;
  });
}

type Protected = readonly [Route, Protection];

/** The routes that are stricter than some other of their host, by namespace. */
export function targetsAmong(routes: readonly Protected[]): Map<string, Targets> {
  const stricter = new Set(stricterThanSome([...new Set(routes.map(([, protection]) => protection))]));
  const byNamespace = new Map<string, Targets>();
  for (const [route, protection] of withoutRedundant(routes.filter(([, one]) => stricter.has(one)))) {
    const targets = byNamespace.get(protection.namespace) ?? new Targets();
    byNamespace.set(protection.namespace, targets);
    targets.add(route, protection);
  }
  return byNamespace;
}
