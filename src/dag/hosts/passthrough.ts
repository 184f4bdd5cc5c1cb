/* ingress-nginx's `ssl-passthrough`, which takes all of a host's TLS connections from its routes. */
import {
  backendsOf,
  describeObject,
  error,
  type FieldPath,
  type Host,
  isWorking,
  type L4Proxy,
  type Problem,
  type Route,
  type TreeNode,
  warning,
} from "../../model/index.ts";
import { ANNOTATIONS } from "../inputs/options.ts";
import { isChallenge } from "./acme.ts";
import type { IngressOnHost } from "./ingresses.ts";
import { HTTPS_LISTENER } from "./listeners.ts";
import { namespaceOf } from "./members.ts";

const FIELD: FieldPath = [...ANNOTATIONS, "nginx.ingress.kubernetes.io/ssl-passthrough"];

/** Only the namespace of the host's first member may ask, and never beside an HTTPProxy. `ingresses` has the oldest first. */
export function withPassthrough(host: Host, ingresses: readonly IngressOnHost[]): Host {
  const asking = ingresses.filter(({ nginx }) => nginx?.passthrough);
  const [first] = host.members;
  if (asking.length === 0 || !first) return host;
  const mayAsk = ({ member }: IngressOnHost): boolean =>
    first === ingresses[0]?.member && namespaceOf(member) === namespaceOf(first);
  const note = ({ member }: IngressOnHost, problem: Problem): TreeNode => ({
    member,
    at: problem.at,
    verdict: "serving",
    problems: [problem],
  });
  const notFirst = `is not served, because ${describeObject(first.object)} decides the TLS of that host`;
  const refused = asking
    .filter((ingress) => !mayAsk(ingress))
    .map((ingress) => note(ingress, warning("IngressError/AnnotationDiffers", FIELD, notFirst)));
  const winner = asking.find(mayAsk);
  if (!winner) return { ...host, otherNodes: [...host.otherNodes, ...refused] };

  const passed = `gets no HTTPS requests, because ${describeObject(winner.member.object)} has ssl-passthrough for that host`;
  const displaced = ingresses
    .filter((ingress) => ingress !== winner && !ingress.routes.every(isChallenge))
    .map((ingress) => note(ingress, warning("RouteError/HostNotServing", ["spec", "rules"], passed)));
  return {
    ...host,
    https: undefined,
    l4: proxyOf(winner, host),
    otherNodes: [...host.otherNodes, ...refused, ...displaced],
  };
}

function proxyOf({ member, nginx }: IngressOnHost, { routes, https }: Host): L4Proxy {
  const written = nginx?.passthrough ?? [];
  const leadsThere = (route: Route): boolean =>
    namespaceOf(route.member) === namespaceOf(member) &&
    (!isWorking(route) ||
      backendsOf(route.action).some(({ upstream }) =>
        written.some((one) => one.upstream.service === upstream.service),
      ));
  const bypassed = https?.termination?.clientValidation
    ? "a client certificate"
    : routes
        .filter((route) => route.member === member || leadsThere(route))
        .flatMap(({ requirements }) => requirements)
        .find(({ limitsClients, isWaived }) => limitsClients && isWaived !== "always")?.name;
  const message = `would bypass ${bypassed}, which Envoy cannot check on such a connection, so they are closed; remove one of the two`;
  const backends = bypassed ? [] : written;
  return {
    member,
    at: FIELD,
    verdict: backends.length > 0 ? "serving" : "held",
    problems: bypassed ? [error("IngressError/UnsupportedAccessControl", FIELD, message)] : [],
    listener: HTTPS_LISTENER,
    transport: "tls",
    backends,
    lostWeight: 0,
  };
}
