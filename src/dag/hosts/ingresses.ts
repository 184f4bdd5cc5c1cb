/* How Ingresses share a host: with one another, and with the HTTPProxy that has it. */
import { dequal } from "dequal";
import {
  describeObject,
  type Host,
  type Https,
  isIngress,
  type Member,
  type Route,
  type TreeNode,
  warning,
} from "../../model/index.ts";
import { deniedBy } from "../limits.ts";
import type { HostPolicy } from "../policy/merge.ts";
import { mergePolicy } from "../policy/merge.ts";
import { asChallenge, exemptOnHttp, isChallenge } from "./acme.ts";
import { compareAge } from "./age.ts";
import { HTTPS_LISTENER } from "./listeners.ts";

/** One Ingress on one host. */
export interface IngressOnHost {
  readonly member: Member;
  readonly routes: readonly Route[];
  readonly tls: Pick<Https, "at" | "termination" | "problems"> | undefined;
  /** The administrator lets it serve plain HTTP beside TLS. */
  readonly mayPermitInsecure: boolean;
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
      const route = asChallenge(written, rules.certifiers) ?? written;
      if (route !== written) challenges.push(exemptOnHttp(route));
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
  const { member, tls } =
    guests.find((guest) => guest.tls?.termination) ?? guests.find((guest) => guest.tls) ?? {};
  if (!member || !tls) return undefined;
  const { at, termination, problems } = tls;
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
  { member, tls }: IngressOnHost,
  winner: (TreeNode & Partial<Https>) | undefined,
): TreeNode[] {
  if (!tls?.termination || !winner || dequal(tls.termination, winner.termination)) return [];
  if (winner.termination?.keyPairs[0] === tls.termination.keyPairs[0] && !isIngress(winner.member)) return [];
  const problem = warning(
    "TLSError/IgnoredField",
    tls.at,
    `is not used, because ${describeObject(winner.member.object)} decides the TLS of that host`,
  );
  return [{ member, at: tls.at, verdict: "serving", problems: [problem] }];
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

function withinLimits(route: Route, { mayPermitInsecure }: IngressOnHost): Route {
  if (mayPermitInsecure || !route.permitInsecure) return route;
  const problem = warning(
    "LimitError/FeatureDenied",
    route.at,
    `plain HTTP beside TLS ${deniedBy("permitInsecure")}, so it is redirected`,
  );
  return { ...route, permitInsecure: false, problems: [...route.problems, problem] };
}
