import {
  CRASH_MESSAGE,
  type CrashListener,
  DEFAULT_FLEET,
  error,
  everyRequest,
  type Host,
  type Member,
  plainHttp,
  type Route,
  unavailable,
} from "../../model/index.ts";
import { arrangeRoutes } from "../arrange.ts";
import { HTTP_LISTENER, HTTPS_LISTENER } from "../listeners.ts";
import type { CompiledProxy } from "./compile.ts";
import type { Directory } from "./directory.ts";
import { rootMember } from "./members.ts";
import { Walk } from "./walk.ts";

const PLAIN_HTTP = plainHttp(HTTP_LISTENER);

type Tree = Pick<Host, "routes" | "members" | "lostPolicies" | "turnedAway">;

/** The host that a root has won. */
export function buildHost(
  name: string,
  proxy: CompiledProxy,
  directory: Directory,
  onCrash: CrashListener,
): Host {
  const member = rootMember(proxy);
  const https = proxy.root?.https;
  return {
    fleet: DEFAULT_FLEET,
    name,
    http: PLAIN_HTTP,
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
    return { routes: [heldAfterCrash(member)], members: [member], lostPolicies: [], turnedAway: [] };
  }
}

function grow(proxy: CompiledProxy, member: Member, directory: Directory): Tree {
  const walk = new Walk(directory);
  // Reversed, so that of equal matches the last one written is tried first, and a parent's before its includes'.
  const routes = walk.visit(proxy, member).reverse();
  return {
    routes: arrangeRoutes(routes, Boolean(proxy.root?.https), directory.hasEndpoints),
    members: walk.placed.map(([place]) => place),
    lostPolicies: walk.placed.flatMap(([place, object]) =>
      object.lostPolicies.map(({ at, verdict, problems }) => ({ member: place, at, verdict, problems })),
    ),
    turnedAway: walk.turnedAway,
  };
}

function heldAfterCrash(member: Member): Route {
  return {
    member,
    at: ["spec"],
    verdict: "held",
    problems: [error("SpecError/InternalError", ["spec"], CRASH_MESSAGE)],
    match: everyRequest,
    action: unavailable,
    guards: [],
    allowsPlain: false,
    isWidened: true,
    isAlias: false,
  };
}
