import type { Steps } from "../../incremental/index.ts";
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
import { type IngressOnHost, withIngresses } from "../hosts/ingresses.ts";
import { HTTP_LISTENER, HTTPS_LISTENER } from "../hosts/listeners.ts";
import { withPoliciesOnConnections } from "../policy/connections.ts";
import { type CompiledProxy, hostPolicyOf } from "./compile.ts";
import { memberOfRoot } from "./inclusion.ts";
import { isLarge, type Parts } from "./parts.ts";
import type { ProxyLookup } from "./proxy-index.ts";
import { followTcpProxy, TCP_FIELD } from "./tcp-proxy.ts";
import { Walk, type Walked } from "./walk.ts";

const PLAIN_HTTP = plainHttp(HTTP_LISTENER);
const UNUSED_TCP_PROXY =
  "is unused where the object is included for its routes; name it in the root's tcpproxy.include";
const UNUSED_ROUTES =
  "are unused where the object is included for its tcpproxy; name it in the root's includes";

type Tree = Pick<Host, "routes" | "members" | "otherNodes" | "rejectedChildren" | "l4">;
type Placed = readonly (readonly [Member, CompiledProxy])[];

export interface HostSources {
  readonly lookup: ProxyLookup;
  readonly onCrash: CrashListener;
  readonly ingresses?: readonly IngressOnHost[] | undefined;
  /** They must be those of the same objects as `lookup` has. */
  readonly parts?: Parts | undefined;
}

/** The host that a root has won, with the Ingresses that share it. */
export function* buildHost(
  name: string,
  proxy: CompiledProxy,
  { lookup, onCrash, ingresses = [], parts: available }: HostSources,
): Steps<Host> {
  const parts = available && isLarge(proxy, lookup) ? available : undefined;
  // Any number of objects may be below one child.
  const hasChildren = proxy.includes.length > 0 || lookup.admittedBy(proxy).length > 0;
  const size = hasChildren ? Infinity : proxy.routes.length + ingresses.length;
  const member = parts?.memberOf(proxy) ?? memberOfRoot(proxy, size);
  const { https, fallbackTables, acmeNamespaces = [] } = proxy.root ?? {};
  const policy = hostPolicyOf(proxy);
  const host = newHost(DEFAULT_FLEET, name, {
    http: PLAIN_HTTP,
    https: https && {
      ...https,
      member,
      listener: HTTPS_LISTENER,
      verdict: https.termination ? "serving" : "held",
    },
    ...(fallbackTables && https?.termination && { fallback: fallbackTables }),
    ...(parts && { rootGeneration: proxy.ref.generation }),
    ...(policy.shared && { policy: policy.shared }),
  });
  const arrange = (routes: readonly Route[]): readonly Route[] =>
    arrangeRoutes(routes, Boolean(https || proxy.root?.hasTcpProxy), lookup.hasEndpoints);
  try {
    const walked =
      (parts && (yield* parts.walk(proxy, member))) ?? (yield* walkWhole(proxy, member, lookup, size));
    return yield* withIngresses({ ...host, ...buildTree(proxy, member, lookup, walked) }, ingresses, {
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

function* walkWhole(proxy: CompiledProxy, member: Member, lookup: ProxyLookup, size: number): Steps<Walked> {
  const walk = new Walk(lookup, proxy, size);
  yield* walk.visit(proxy, member);
  return walk;
}

function buildTree(proxy: CompiledProxy, member: Member, lookup: ProxyLookup, walk: Walked): Tree {
  // Reversed, so that of equal matches the last one written is tried first, and a parent's before its includes'.
  const routes = walk.routes.toReversed();
  const inTcpChain: [Member, CompiledProxy][] = [[member, proxy]];
  const l4 =
    proxy.root?.hasTcpProxy && proxy.tcpProxy
      ? followTcpProxy(proxy.tcpProxy, member, lookup, (...place) => inTcpChain.push(place))
      : undefined;
  return {
    routes,
    ...(l4 && {
      l4: withPoliciesOnConnections(
        l4,
        inTcpChain.flatMap(([, one]) => one.routePolicies),
      ),
    }),
    members: walk.members.concat(inTcpChain.slice(1).map(([place]) => place)),
    otherNodes: [
      ...walk.noteworthy.flatMap(([place, object]) =>
        object.otherNodes.map(({ at, verdict, problems }) => ({ member: place, at, verdict, problems })),
      ),
      ...unusedParts(walk, inTcpChain),
    ],
    rejectedChildren: walk.rejectedChildren,
  };
}

/** An include uses only a child's routes, and `tcpproxy.include` only its TCP proxy. Warns of the unused part. */
function unusedParts({ members, noteworthy }: Walked, inTcpChain: Placed): TreeNode[] {
  const onlyInTree = noteworthy.filter(([, { id }]) => !inTcpChain.some(([, other]) => other.id === id));
  const onlyInTcpChain = inTcpChain.filter(([, { id }]) => !members.some(({ object }) => object === id));
  const note = (member: Member, at: TreeNode["at"], message: string): TreeNode[] => [
    { member, at, verdict: "serving", problems: [warning("SpecError/IgnoredField", at, message)] },
  ];
  return [
    ...onlyInTree.flatMap(([member, { tcpProxy }]) =>
      tcpProxy ? note(member, TCP_FIELD, UNUSED_TCP_PROXY) : [],
    ),
    ...onlyInTcpChain.flatMap(([member, { routes, includes }]) =>
      routes.length + includes.length > 0 ? note(member, ["spec", "routes"], UNUSED_ROUTES) : [],
    ),
  ];
}
