import { finish, flatMapInSteps, type Steps } from "../incremental/index.ts";
import {
  applyHolds,
  CRASH_MESSAGE,
  type CrashListener,
  type Hold,
  type Host,
  HTTPS_NODE,
  holdRoute,
  L4_NODE,
  type Route,
  routeId,
  widenedMatches,
} from "../model/index.ts";
import type { HostOutput } from "./host.ts";

type Translate = (host: Host) => Steps<HostOutput>;

export interface ContainedOutput extends HostOutput {
  /** The nodes that our own code threw on, and that are held for it. */
  readonly crashes: readonly Hold[];
}

const noCrashes: readonly Hold[] = [];

/** Translates a host so that an exception affects only the node that it came from. */
export function* translateContained(
  host: Host,
  translate: Translate,
  onCrash: CrashListener,
): Steps<ContainedOutput> {
  try {
    return { crashes: noCrashes, ...(yield* translate(host)) };
  } catch (cause) {
    onCrash(`host ${host.name}`, cause);
  }
  const ofChain = crashingChain(host, translate);
  const withSoundChain = applyHolds(host, ofChain);
  const crashes = [
    ...ofChain,
    ...(yield* flatMapInSteps(host.routes, (route) => crashing(route, withSoundChain, translate))),
  ];
  const held = applyHolds(host, crashes);
  if (!throws(held, translate)) return { ...(yield* translate(held)), crashes };

  const everything = [
    crashHold(HTTPS_NODE, 0),
    crashHold(L4_NODE, 0),
    ...host.routes.map((route) => crashHold(routeId(route), Infinity)),
  ];
  return {
    fleet: host.fleet,
    pieces: [],
    secrets: [],
    upstreams: [],
    crashes: everything,
  };
}

function crashingChain(host: Host, translate: Translate): Hold[] {
  const hasCrashed = (host.https || host.l4) && throws({ ...host, routes: [] }, translate);
  return hasCrashed ? [crashHold(host.l4 ? L4_NODE : HTTPS_NODE, 0)] : [];
}

function crashing(route: Route, host: Host, translate: Translate): Hold[] {
  const throwsAlone = (candidate: Route): boolean => throws({ ...host, routes: [candidate] }, translate);
  if (!throwsAlone(route)) return [];
  const holds = widenedMatches(route).map((_, widening) => crashHold(routeId(route), widening));
  return [holds.find((hold) => !throwsAlone(holdRoute(route, hold))) ?? crashHold(routeId(route), Infinity)];
}

function crashHold(node: string, widening: number): Hold {
  return { node, widening, code: "SpecError/InternalError", message: CRASH_MESSAGE };
}

function throws(host: Host, translate: Translate): boolean {
  try {
    finish(translate(host));
    return false;
  } catch {
    return true;
  }
}
