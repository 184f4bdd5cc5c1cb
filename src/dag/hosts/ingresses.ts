/* How Ingresses share a host: with one another, and with the HTTPProxy that has it. */
import { dequal } from "dequal";
import {
  ALLOW_ANY_IP,
  describeObject,
  type Host,
  type Https,
  isIngress,
  isWorking,
  type Member,
  NO_POLICY,
  type Route,
  splitObjectId,
  type TreeNode,
  warning,
} from "../../model/index.ts";
import type { IngressTls } from "../ingress/tls.ts";
import { deniedBy } from "../limits.ts";
import type { HostPolicy } from "../policy/merge.ts";
import { mergePolicy } from "../policy/merge.ts";
import { compareAge } from "./age.ts";
import { HTTPS_LISTENER } from "./listeners.ts";

/** One Ingress on one host. */
export interface IngressOnHost {
  readonly member: Member;
  readonly routes: readonly Route[];
  readonly offer: IngressTls | undefined;
  /** The administrator lets it serve plain HTTP beside TLS. */
  readonly mayBePlain: boolean;
}

/** What a host asks of its guests. */
export interface HouseRules {
  readonly policy: HostPolicy;
  /** The namespaces whose ACME challenges pass every guard. Absent where no HTTPProxy has the host. */
  readonly certifiers?: readonly string[];
  arrange(routes: readonly Route[]): Route[];
}

/** The host's own routes are not arranged yet. */
export function withIngresses(host: Host, unordered: readonly IngressOnHost[], rules: HouseRules): Host {
  if (unordered.length === 0) return { ...host, routes: rules.arrange(host.routes) };
  const guests = unordered.toSorted((a, b) => compareAge(a.member, b.member));
  const hasOwnTls = Boolean(host.https || host.l4);
  const lent = hasOwnTls ? undefined : lentHttps(guests);
  // A root without TLS has not asked to be reached over it.
  const own = lent
    ? host.routes.map((route): Route => ({ ...route, scheme: "http", permitInsecure: true }))
    : host.routes;

  const challenges: Route[] = [];
  const visiting = guests.flatMap((guest) =>
    guest.routes.map((written) => {
      const route = asChallenge(written, rules) ?? written;
      if (route !== written) challenges.push(unguarded(route));
      const confined = hasOwnTls
        ? behindTls(route, host)
        : lent && !isChallenge(route)
          ? withinLimits(route, guest)
          : route;
      return mergePolicy(confined, rules.policy);
    }),
  );
  const https = host.https ?? lent;
  return {
    ...host,
    https,
    routes: [...challenges, ...rules.arrange([...own, ...visiting])],
    members: [...host.members, ...guests.map(({ member }) => member)],
    otherNodes: [...host.otherNodes, ...guests.flatMap((guest) => unusedOffer(guest, https ?? host.l4))],
  };
}

/** That of the oldest Ingress whose certificate works. */
function lentHttps(guests: readonly IngressOnHost[]): Https | undefined {
  const { member, offer } =
    guests.find((guest) => guest.offer?.termination) ?? guests.find((guest) => guest.offer) ?? {};
  if (!member || !offer) return undefined;
  const { at, termination, problems } = offer;
  return {
    member,
    at,
    termination,
    problems,
    listener: HTTPS_LISTENER,
    verdict: termination ? "serving" : "held",
  };
}

function unusedOffer(
  { member, offer }: IngressOnHost,
  winner: (TreeNode & Partial<Https>) | undefined,
): TreeNode[] {
  if (!offer?.termination || !winner || dequal(offer.termination, winner.termination)) return [];
  if (winner.termination?.keyPairs[0] === offer.termination.keyPairs[0] && !isIngress(winner.member))
    return [];
  const problem = warning(
    "TLSError/IgnoredField",
    offer.at,
    `is not used, because ${describeObject(winner.member.object)} decides the TLS of that host`,
  );
  return [{ member, at: offer.at, verdict: "serving", problems: [problem] }];
}

/** An HTTPProxy's authorization, JWT and client validation exist on HTTPS alone. */
function behindTls(route: Route, { l4 }: Host): Route {
  const redirected = { ...route, permitInsecure: false, scheme: undefined };
  if (!l4 || isChallenge(route)) return redirected;
  const problem = warning(
    "RouteError/HostNotServing",
    route.at,
    `gets no requests, because the host's connections go to the tcpproxy of ${describeObject(l4.member.object)}`,
  );
  return { ...redirected, problems: [...route.problems, problem] };
}

function withinLimits(route: Route, { mayBePlain }: IngressOnHost): Route {
  if (mayBePlain || !route.permitInsecure) return route;
  const problem = warning(
    "LimitError/FeatureDenied",
    route.at,
    `plain HTTP beside TLS ${deniedBy("permitInsecure")}, so it is redirected`,
  );
  return { ...route, permitInsecure: false, problems: [...route.problems, problem] };
}

function isChallenge({ match: { path } }: Route): boolean {
  return path.kind !== "regex" && /^\/\.well-known\/acme-challenge\/[-\w]+$/.test(path.value);
}

/** Matched exactly, so that nothing below the token passes the guards with it. */
function asChallenge(route: Route, { certifiers = [] }: HouseRules): Route | undefined {
  if (!isChallenge(route) || !certifiers.includes(splitObjectId(route.member.object).namespace))
    return undefined;
  return { ...route, match: { ...route.match, path: { kind: "exact", value: route.match.path.value } } };
}

function unguarded(route: Route): Route {
  return {
    ...route,
    permitInsecure: true,
    forceSslRedirect: false,
    scheme: "http",
    isAlias: true,
    policy: isWorking(route) ? { ipFilter: ALLOW_ANY_IP, ...route.policy } : NO_POLICY,
  };
}
