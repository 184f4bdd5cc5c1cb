/* Which routes of a host are stricter than another, and whose requests they may have refused. */
import { Memo, NO_INPUTS } from "../../../incremental/index.ts";
import {
  type Action,
  backendsOf,
  type Host,
  hasTls,
  lineage,
  NOT_FOUND,
  type Route,
  redirectsToHttps,
} from "../../../model/index.ts";
import { namespaceOf } from "../members.ts";

/**
 * Why one route is stricter than another.
 * - protected: it has an access control that the other lacks, or it refuses every request.
 * - held: it answers 5xx.
 * - httpsOnly: the other is served on plain HTTP, and it is not.
 */
export type Strictness = "protected" | "held" | "httpsOnly";

/** All that decides how strict a route is. Routes that are alike in this share one object. */
export interface Protection {
  /** A number for each requirement that limits clients. */
  readonly requirements: ReadonlySet<number>;
  readonly refusesAll: boolean;
  readonly isHeld: boolean;
  readonly isHttpsOnly: boolean;
  readonly namespace: string;
  /** Its own namespace, and those that placed it below the root. */
  readonly authors: readonly string[];
  /** The namespaces that decide where its requests go: its own, those above it, and those of its backends. */
  readonly trusted: readonly string[];
}

/** A protection without its requirements, and a text that is the same for equal ones. */
type Traits = readonly [Omit<Protection, "requirements">, key: string];

const knownTraits = new Memo<Route, Traits>();

/** Returns a function that gives each of the host's routes its protection. */
export function protectionsOn(host: Host): (route: Route) => Protection {
  const numbers = new Map<string, number>();
  const numberOf = (key: string): number => numbers.get(key) ?? numbers.set(key, numbers.size).size - 1;
  const recall = knownTraits.over(host.routes.length, hasTls(host));
  const known = new Map<string, Map<string, Protection>>();
  return (route) => {
    const [traits, key] = recall(route, NO_INPUTS, () => traitsOf(route, host));
    const requirements = route.requirements
      .filter((one) => one.limitsClients)
      .map((one) => numberOf(one.key));
    const alike = known.get(key) ?? new Map<string, Protection>();
    const protection = alike.get(requirements.join());
    if (protection) return protection;
    const first = { requirements: new Set(requirements), ...traits };
    known.set(key, alike.set(requirements.join(), first));
    return first;
  };
}

function traitsOf(route: Route, host: Host): Traits {
  const { action, member, verdict } = route;
  const namespaces = [...lineage(member)].map(namespaceOf);
  const ofBackends = backendsOf(action).map(({ upstream }) => upstream.namespace);
  const traits = {
    refusesAll: verdict !== "held" && isRefusal(action),
    isHeld: verdict === "held",
    isHttpsOnly: isHttpsOnly(route, host),
    namespace: namespaceOf(member),
    authors: member.parent ? namespaces.slice(0, -1) : namespaces,
    trusted: [...new Set([...namespaces, ...ofBackends])],
  };
  return [traits, JSON.stringify(traits)];
}

/** A quick test that no route is stricter than another, as on most hosts. */
export function areAllAlike(host: Host): boolean {
  const [first, second] = host.routes;
  if (!first || !second) return true;
  return host.routes.every(
    (route) =>
      !isRefusal(route.action) &&
      isHttpsOnly(route, host) === isHttpsOnly(first, host) &&
      route.requirements.length === first.requirements.length &&
      route.requirements.every(({ key }, index) => key === first.requirements[index]?.key),
  );
}

function isRefusal(action: Action): boolean {
  return action.kind === "respond" && action.status >= 400 && action !== NOT_FOUND;
}

function isHttpsOnly(route: Route, host: Host): boolean {
  const { action, scheme } = route;
  const isRedirect =
    action.kind === "redirect" && action.scheme === "https" && !action.path && !action.newPrefix;
  return isRedirect || scheme === "https" || redirectsToHttps(route, host);
}

/**
 * Undefined unless `other` is stricter than `own`. A namespace that `own` does not trust never is: its backends do
 * not get these requests, so it has nothing to protect, and could only use the check to refuse them.
 */
export function strictnessOf(other: Protection, own: Protection): Strictness | undefined {
  if (other === own || !other.authors.every((author) => own.trusted.includes(author))) return undefined;
  if (other.refusesAll) return "protected";
  for (const requirement of other.requirements) if (!own.requirements.has(requirement)) return "protected";
  // A parent's routes are held or HTTPS only without anyone meaning to restrict its children by that.
  if (other.namespace !== own.namespace) return undefined;
  if (other.isHeld) return "held";
  return other.isHttpsOnly && !own.isHttpsOnly ? "httpsOnly" : undefined;
}

/** Those of `all` that have something which at least one of the others lacks. */
export function stricterThanSome(all: readonly Protection[]): Protection[] {
  const counts = new Map<number, number>();
  for (const requirement of all.flatMap(({ requirements }) => [...requirements]))
    counts.set(requirement, (counts.get(requirement) ?? 0) + 1);
  const servesHttp = all.some(({ isHttpsOnly }) => !isHttpsOnly);
  return all.filter(
    ({ refusesAll, isHeld, isHttpsOnly, requirements }) =>
      refusesAll ||
      isHeld ||
      (isHttpsOnly && servesHttp) ||
      [...requirements].some((requirement) => counts.get(requirement) !== all.length),
  );
}
