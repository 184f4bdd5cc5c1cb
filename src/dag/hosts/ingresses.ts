/* How Ingresses share a host with one another, and with the HTTPProxy that owns it. */

import { dequal } from "dequal";
import { Memo, mapInSteps, NO_INPUTS, Sorter, type Steps } from "../../incremental/index.ts";
import {
  describeObject,
  type Host,
  type Https,
  isIngress,
  type L4Proxy,
  type Member,
  type ObjectId,
  type Problem,
  type Route,
  type TreeNode,
  warning,
} from "../../model/index.ts";
import { deniedBy } from "../limits.ts";
import type { Invalid } from "../policy/layer.ts";
import { type HostPolicy, mergePolicy } from "../policy/merge.ts";
import type { AppliedPolicy } from "../policy/route-policy.ts";
import { asChallenge, exemptOnHttp, isChallenge } from "./acme.ts";
import { compareAge } from "./age.ts";
import { faultOfSize, hostWideFaults, layerOf } from "./ingress-policy.ts";
import {
  type CiphersOption,
  type ClientsOption,
  type IngressTlsOptions,
  tlsDecider,
  tlsOptionsOf,
  withHandshake,
} from "./ingress-tls.ts";
import { HTTPS_LISTENER } from "./listeners.ts";
import { namespaceOf } from "./members.ts";
import { withPassthrough } from "./passthrough.ts";

/** One Ingress on one host. */
export interface IngressOnHost {
  readonly member: Member;
  readonly routes: readonly Route[];
  readonly routePolicies: readonly AppliedPolicy[];
  /** How many copies of its routes Envoy gets, on all its hosts. */
  readonly copies: number;
  /** It is implied if its entry does not list this host, and then gives way to one that does. */
  readonly tls:
    | (Pick<Https, "at" | "termination" | "problems"> & { readonly isImplied?: boolean })
    | undefined;
  /** The problem to report if the host has no TLS. */
  readonly withoutTls: Problem | undefined;
  /** It has only a wildcard in `tls` here, which narrower hosts use. */
  readonly isTlsUsedElsewhere: boolean;
  /** On a wildcard, the estimated size of its routes. */
  readonly size: number;
  /** The most that it may have copied here from a wildcard. */
  readonly maxInheritedSize: number;
  /** The limits allow the Ingress to serve plain HTTP on a host with TLS. */
  readonly mayPermitInsecure: boolean;
  /** Its namespace may not use the host, so only its ACME challenges are left. */
  readonly isOnlyForAcme?: boolean;
  /** An annotation that is meant to protect the whole host, and that we cannot enforce. */
  readonly hostWideAnnotation: string | undefined;
  /** Set for an Ingress of one of `ingressNginx.classes`. */
  readonly nginx?: HostOptions;
}

/** What ingress-nginx's annotations on an Ingress ask of its hosts. */
export interface HostOptions {
  readonly isForIngressNginx: true;
  /** Where `ssl-passthrough` sends the connections of this host. */
  readonly passthrough?: L4Proxy["backends"] | undefined;
  readonly clients?: ClientsOption;
  readonly ciphers?: CiphersOption;
}

/** What a host applies to the Ingresses on it. */
export interface HostRules {
  readonly policy: HostPolicy;
  /** The namespaces whose ACME challenges are exempt from access controls. Absent if no HTTPProxy owns the host. */
  readonly acmeNamespaces?: readonly string[];
  arrange(routes: readonly Route[]): readonly Route[];
}

/** All that an Ingress's routes depend on, besides the Ingress and its namespace's faults. */
interface Terms extends Pick<HostRules, "policy"> {
  readonly acmeNamespaces: readonly string[] | undefined;
  /** The host's TLS is its root's, or else that of one of its Ingresses. */
  readonly hasOwnTls: boolean;
  readonly hasIngressTls: boolean;
  /** The object whose TCP proxy gets the host's connections. */
  readonly tcpProxy: ObjectId | undefined;
  readonly certificates: IngressTlsOptions["certificates"];
}

interface PlacedIngress {
  readonly routes: readonly Route[];
  /** The copies of its ACME challenges for plain HTTP. */
  readonly challenges: readonly Route[];
}

const placed = new Memo<
  IngressOnHost,
  { readonly ingress: IngressOnHost; result: PlacedIngress | undefined }
>();
const byAge = new Sorter<IngressOnHost>((a, b) => compareAge(a.member, b.member));
const onHttpOnly = new Memo<Route, Route>();

/** Adds the Ingresses' routes to the host's own, and arranges them all. */
export function* withIngresses(
  host: Host,
  unordered: readonly IngressOnHost[],
  rules: HostRules,
): Steps<Host> {
  const ingresses = byAge.sorted(
    unordered.filter(
      ({ isOnlyForAcme, member }) => !isOnlyForAcme || rules.acmeNamespaces?.includes(namespaceOf(member)),
    ),
  );
  if (ingresses.length === 0) return { ...host, routes: rules.arrange(host.routes) };
  const hasOwnTls = Boolean(host.https || host.l4);
  const ingressHttps = hasOwnTls ? undefined : httpsOfIngresses(ingresses);
  // A root without TLS stays HTTP-only, even if an Ingress brings a certificate.
  const keepOnHttp = onHttpOnly.over(host.routes.length);
  const own = ingressHttps
    ? host.routes.map((route) =>
        keepOnHttp(route, NO_INPUTS, () => ({ ...route, scheme: "http", permitInsecure: true })),
      )
    : host.routes;

  const faults = hostWideFaults(ingresses);
  const { handshake, certificates, warnings } = tlsOptionsOf(
    ingresses,
    tlsDecider(host, ingressHttps, ingresses),
  );
  const { policy, acmeNamespaces } = rules;
  const tcpProxy = host.l4?.member.object;
  const terms: Terms = {
    policy,
    acmeNamespaces,
    hasOwnTls,
    hasIngressTls: Boolean(ingressHttps),
    tcpProxy,
    certificates,
  };
  const results = placed.map(ingresses, [terms, faults], (ingress) => ({ ingress, result: undefined }));
  const [challenges, ingressRoutes]: [Route[], Route[]] = [[], []];
  for (const known of results) {
    if (!known.result) {
      known.result = yield* placeIngress(known.ingress, terms, faults.get(namespaceOf(known.ingress.member)));
      yield;
    }
    for (const challenge of known.result.challenges) challenges.push(challenge);
    for (const route of known.result.routes) ingressRoutes.push(route);
  }
  const https = host.https ?? ingressHttps;
  const shared: Host = {
    ...host,
    https: withHandshake(https, handshake),
    routes: challenges.concat(rules.arrange(own.concat(ingressRoutes))),
    members: [...host.members, ...ingresses.map(({ member }) => member)],
    otherNodes: [
      ...host.otherNodes,
      ...warnings,
      ...ingresses
        .filter(({ tls, withoutTls }) => tls || withoutTls)
        .flatMap((ingress) =>
          https || host.l4 ? unusedTls(ingress, https ?? host.l4) : missingTls(ingress),
        ),
    ],
  };
  return withPassthrough(shared, ingresses);
}

function* placeIngress(
  ingress: IngressOnHost,
  terms: Terms,
  ofNamespace: Invalid | undefined,
): Steps<PlacedIngress> {
  const fault = ofNamespace ?? faultOfSize(ingress, terms.policy);
  const { routePolicies } = ingress;
  const clientCertificate = terms.certificates.get(namespaceOf(ingress.member));
  const challenges: Route[] = [];
  const routes = yield* mapInSteps(terms.acmeNamespaces ? besideRoot(ingress) : ingress.routes, (written) => {
    const route = asChallenge(written, terms.acmeNamespaces) ?? written;
    if (route !== written) {
      const exempt = exemptOnHttp(route);
      challenges.push(mergePolicy(exempt, { layers: [] }, exempt.policy, routePolicies));
    }
    const confined = terms.hasOwnTls
      ? httpsOnly(route, terms)
      : terms.hasIngressTls && !isChallenge(route)
        ? withinLimits(route, ingress)
        : route;
    const policy = fault && !isChallenge(route) ? { ...terms.policy, unreadable: fault } : terms.policy;
    const layer = layerOf(confined, ingress, policy);
    const own = clientCertificate && !isChallenge(route) ? { ...layer, clientCertificate } : layer;
    return mergePolicy(confined, policy, own, routePolicies);
  });
  return { routes, challenges };
}

/** On an HTTPProxy's host, the paths that nobody wrote are not for an Ingress's hidden `/` to answer. */
function besideRoot({ routes, nginx }: IngressOnHost): readonly Route[] {
  return nginx ? routes.filter(({ at }) => at.at(-1) !== "rules") : routes;
}

/** Uses the TLS of the oldest Ingress whose certificate works. */
function httpsOfIngresses(ingresses: readonly IngressOnHost[]): Https | undefined {
  const { member, tls } =
    ingresses.find((ingress) => ingress.tls?.termination && !ingress.tls.isImplied) ??
    ingresses.find((ingress) => ingress.tls?.termination) ??
    ingresses.find((ingress) => ingress.tls) ??
    {};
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

function missingTls({ member, withoutTls: problem }: IngressOnHost): TreeNode[] {
  return problem ? [{ member, at: problem.at, verdict: "serving", problems: [problem] }] : [];
}

function unusedTls(
  { member, tls }: IngressOnHost,
  winner: (TreeNode & Partial<Https>) | undefined,
): TreeNode[] {
  if (!tls?.termination || tls.isImplied || !winner || dequal(tls.termination, winner.termination)) return [];
  if (winner.termination?.keyPairs[0] === tls.termination.keyPairs[0] && !isIngress(winner.member)) return [];
  const problem = warning(
    "TLSError/IgnoredField",
    tls.at,
    `is not used, because ${describeObject(winner.member.object)} decides the TLS of that host`,
  );
  return [{ member, at: tls.at, verdict: "serving", problems: [problem] }];
}

/** Redirects plain HTTP, because an HTTPProxy's authorization, JWT and client validation apply only to HTTPS. */
function httpsOnly(route: Route, { tcpProxy }: Terms): Route {
  const redirected = { ...route, permitInsecure: false, scheme: undefined };
  if (!tcpProxy || isChallenge(route)) return redirected;
  const problem = warning(
    "RouteError/HostNotServing",
    route.at,
    `gets no requests, because the host's connections go to the tcpproxy of ${describeObject(tcpProxy)}`,
  );
  return { ...redirected, problems: [...route.problems, problem] };
}

function withinLimits(route: Route, { mayPermitInsecure }: IngressOnHost): Route {
  if (mayPermitInsecure || !route.permitInsecure || route.forceSslRedirect) return route;
  const problem = warning(
    "LimitError/FeatureDenied",
    route.at,
    `plain HTTP beside TLS ${deniedBy("permitInsecure")}, so it is redirected`,
  );
  return { ...route, permitInsecure: false, problems: [...route.problems, problem] };
}
