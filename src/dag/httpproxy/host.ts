import {
  CRASH_MESSAGE,
  type CrashListener,
  DEFAULT_FLEET,
  describeObject,
  error,
  everyRequest,
  formatPath,
  type Host,
  isWorking,
  type Member,
  type Route,
  rankRoutes,
  type TreeNode,
  unavailable,
  warning,
} from "../../model/index.ts";
import { HTTP_LISTENER, HTTPS_LISTENER } from "../listeners.ts";
import { dropShadowed } from "../shadows.ts";
import type { CompiledProxy } from "./compile.ts";
import type { CompiledRoot, RootNode } from "./root.ts";
import { type Directory, Walk } from "./walk.ts";

type Tree = Pick<Host, "routes" | "members" | "lostPolicies">;

/** The host that a root has won. */
export function buildHost(
  name: string,
  proxy: CompiledProxy,
  directory: Directory,
  onCrash: CrashListener,
): Host {
  const member: Member = {
    object: proxy.id,
    generation: proxy.ref.generation,
    inherited: everyRequest,
    parent: undefined,
  };
  const https = proxy.root?.https;
  return {
    fleet: DEFAULT_FLEET,
    name,
    http: { listener: HTTP_LISTENER },
    https: https && {
      ...https,
      member,
      listener: HTTPS_LISTENER,
      verdict: https.termination ? "serving" : "held",
    },
    ...growOrHold(proxy, member, directory, onCrash),
  };
}

function growOrHold(
  proxy: CompiledProxy,
  member: Member,
  directory: Directory,
  onCrash: CrashListener,
): Tree {
  try {
    return grow(proxy, member, directory);
  } catch (cause) {
    onCrash(proxy.id, cause);
    return { routes: [heldAfterCrash(member)], members: [member], lostPolicies: [] };
  }
}

function grow(proxy: CompiledProxy, member: Member, directory: Directory): Tree {
  const walk = new Walk(directory);
  // Reversed, so that of equal matches the last one written is tried first, and a parent's before its includes'.
  const routes = dropShadowed(rankRoutes(walk.visit(proxy, member).reverse()));
  const { brokenGuards = [], brokenConveniences = [] }: Partial<CompiledRoot> = proxy.root ?? {};
  const [guard] = brokenGuards;
  return {
    routes: guard ? routes.map((route) => holdBehind(guard, proxy, route)) : routes,
    members: walk.placed.map(([place]) => place),
    lostPolicies: [
      ...brokenGuards.map((node) => lost(node, member, "held")),
      ...brokenConveniences.map((node) => lost(node, member, "dropped")),
      ...walk.placed.flatMap(([place, object]) =>
        object.brokenTcpProxy.map((node) => lost(node, place, "held")),
      ),
    ],
  };
}

function lost(node: RootNode, member: Member, verdict: TreeNode["verdict"]): TreeNode {
  return { ...node, member, verdict };
}

function holdBehind(guard: RootNode, root: CompiledProxy, route: Route): Route {
  if (!isWorking(route)) return route;
  const message = `answers 503 while ${formatPath(guard.at)} of ${describeObject(root.id)} does not work`;
  const problem = warning("RouteError/HostNotServing", route.at, message);
  return { ...route, verdict: "held", action: unavailable, problems: [...route.problems, problem] };
}

function heldAfterCrash(member: Member): Route {
  return {
    member,
    at: ["spec"],
    verdict: "held",
    problems: [error("SpecError/InternalError", ["spec"], CRASH_MESSAGE)],
    match: everyRequest,
    action: unavailable,
    allowsPlain: false,
    isWidened: true,
    isAlias: false,
  };
}
