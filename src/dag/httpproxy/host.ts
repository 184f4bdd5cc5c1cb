import {
  CRASH_MESSAGE,
  type CrashListener,
  DEFAULT_FLEET,
  error,
  type Host,
  type Member,
  plainHttp,
  type Route,
  type TreeNode,
  unavailable,
  warning,
} from "../../model/index.ts";
import { arrangeRoutes } from "../hosts/arrange.ts";
import { heldRoute, newHost } from "../hosts/constructors.ts";
import { fallbackTables } from "../hosts/fallback-certificate.ts";
import { type IngressOnHost, withIngresses } from "../hosts/ingresses.ts";
import { HTTP_LISTENER, HTTPS_LISTENER } from "../hosts/listeners.ts";
import type { CompiledProxy } from "./compile.ts";
import { memberOfRoot } from "./inclusion.ts";
import type { ProxyLookup } from "./proxy-index.ts";
import { followTcpProxy, TCP_FIELD } from "./tcp-proxy.ts";
import { Walk } from "./walk.ts";

const PLAIN_HTTP = plainHttp(HTTP_LISTENER);
const UNUSED_TCP_PROXY =
  "is unused where the object is included for its routes; name it in the root's tcpproxy.include";
const UNUSED_ROUTES =
  "are unused where the object is included for its tcpproxy; name it in the root's includes";

type Tree = Pick<Host, "routes" | "members" | "otherNodes" | "rejectedChildren" | "l4">;
type Placed = readonly (readonly [Member, CompiledProxy])[];

/** The host that a root has won, with the Ingresses that share it. */
export function buildHost(
  name: string,
  proxy: CompiledProxy,
  lookup: ProxyLookup,
  onCrash: CrashListener,
  ingresses: readonly IngressOnHost[] = [],
): Host {
  // Any number of objects may be below one child.
  const hasChildren = proxy.includes.length > 0 || lookup.admittedBy(proxy).length > 0;
  const size = hasChildren ? Infinity : proxy.routes.length + ingresses.length;
  const member = memberOfRoot(proxy, size);
  const { https, policy = { layers: [] }, hasFallback, acmeNamespaces = [] } = proxy.root ?? {};
  const host = newHost(DEFAULT_FLEET, name, {
    http: PLAIN_HTTP,
    https: https && {
      ...https,
      member,
      listener: HTTPS_LISTENER,
      verdict: https.termination ? "serving" : "held",
    },
    ...(hasFallback && https?.termination && { fallback: fallbackTables }),
    ...(policy.shared && { policy: policy.shared }),
  });
  const arrange = (routes: readonly Route[]): Route[] =>
    arrangeRoutes(routes, Boolean(https || proxy.root?.hasTcpProxy), lookup.hasEndpoints);
  try {
    return withIngresses({ ...host, ...buildTree(proxy, member, lookup, size) }, ingresses, {
      policy,
      acmeNamespaces,
      arrange,
    });
  } catch (cause) {
    onCrash(proxy.id, cause);
    const problems = [error("SpecError/InternalError", ["spec"], CRASH_MESSAGE)];
    const held = heldRoute(unavailable, { member, at: ["spec"], problems, permitInsecure: false });
    return { ...host, routes: [held], members: [member] };
  }
}

function buildTree(proxy: CompiledProxy, member: Member, lookup: ProxyLookup, size: number): Tree {
  const walk = new Walk(lookup, proxy, size);
  walk.visit(proxy, member);
  // Reversed, so that of equal matches the last one written is tried first, and a parent's before its includes'.
  const routes = walk.routes.toReversed();
  const inTcpChain: [Member, CompiledProxy][] = [[member, proxy]];
  const l4 =
    proxy.root?.hasTcpProxy && proxy.tcpProxy
      ? followTcpProxy(proxy.tcpProxy, member, lookup, (...place) => inTcpChain.push(place))
      : undefined;
  return {
    routes,
    ...(l4 && { l4 }),
    members: [...walk.placed, ...inTcpChain.slice(1)].map(([place]) => place),
    otherNodes: [
      ...walk.placed
        .filter(([, object]) => object.otherNodes.length > 0)
        .flatMap(([place, object]) =>
          object.otherNodes.map(({ at, verdict, problems }) => ({ member: place, at, verdict, problems })),
        ),
      ...unusedParts(walk.placed, inTcpChain),
    ],
    rejectedChildren: walk.rejectedChildren,
  };
}

/** An include uses only a child's routes, and `tcpproxy.include` only its TCP proxy. Warns of the unused part. */
function unusedParts(inTree: Placed, inTcpChain: Placed): TreeNode[] {
  const onlyIn = (these: Placed, those: Placed): Placed =>
    these.filter(([, object]) => !those.some(([, other]) => other.id === object.id));
  const note = (member: Member, at: TreeNode["at"], message: string): TreeNode[] => [
    { member, at, verdict: "serving", problems: [warning("SpecError/IgnoredField", at, message)] },
  ];
  return [
    ...onlyIn(
      inTree.filter(([, { tcpProxy }]) => tcpProxy),
      inTcpChain,
    ).flatMap(([member]) => note(member, TCP_FIELD, UNUSED_TCP_PROXY)),
    ...onlyIn(inTcpChain, inTree).flatMap(([member, { routes, includes }]) =>
      routes.length + includes.length > 0 ? note(member, ["spec", "routes"], UNUSED_ROUTES) : [],
    ),
  ];
}
