import {
  type Host,
  internalError,
  type Member,
  plainHttp,
  type Route,
  rankRoutes,
  unavailable,
} from "../../model/index.ts";
import { dropShadowed } from "../hosts/conflicts.ts";
import { heldRoute } from "../hosts/constructors.ts";
import type { HostPolicy } from "../policy/merge.ts";
import { mergePolicy } from "../policy/merge.ts";
import { actionOf } from "./action.ts";
import { type ActiveListener, tablesOf } from "./active-listeners.ts";
import { type AttachedRoute, emptyHost, memberOf, ownerOf } from "./attached-routes.ts";

/**
 * One name of an HTTP or HTTPS listener. Envoy picks one host for a request and looks no further, so
 * the host also has the routes of the broader names, `inherited`. They are members of their own hosts only.
 */
export function buildHttpHost(
  section: ActiveListener,
  name: string,
  own: readonly AttachedRoute[],
  inherited: readonly AttachedRoute[],
  policy: HostPolicy,
): Host {
  const { socket, termination } = section;
  const http = termination
    ? { listener: socket.name, tables: tablesOf(section), termination }
    : plainHttp(socket.name);
  if (!section.isServing) return { ...emptyHost(section, name), http, routes: [refuseAll(section)] };
  const members = own.map(memberOf);
  const routes = [
    ...own.flatMap((claim, index) => routesOf(claim, members[index] ?? memberOf(claim), section)),
    ...inherited.flatMap((claim) =>
      routesOf(claim, memberOf(claim), section).map((route) => ({ ...route, isAlias: true })),
    ),
  ];
  return {
    ...emptyHost(section, name),
    http,
    members,
    routes: dropShadowed(rankRoutes(routes)).map((route) => mergePolicy(route, policy)),
  };
}

/** The filter chain of an HTTPS listener. */
export function buildFront(section: ActiveListener, misdirected: readonly string[]): Host {
  const { socket, hostname, at, isServing, termination } = section;
  const member = ownerOf(section);
  const https = { member, at, problems: [], listener: socket.name };
  return {
    ...emptyHost(section, hostname),
    members: [member],
    https: isServing
      ? { ...https, verdict: "serving", termination, sharedChain: { tables: tablesOf(section), misdirected } }
      : { ...https, verdict: "held", termination: undefined },
  };
}

function routesOf(
  { kind, rules, rank, age }: AttachedRoute,
  member: Member,
  section: ActiveListener,
): Route[] {
  // A gRPC client reads 503 as UNAVAILABLE.
  const refusal = kind === "GRPCRoute" ? unavailable : internalError;
  return rules.flatMap((rule) =>
    rule.matches.map(({ match, call, isWidened }) => ({
      member,
      requirements: [],
      permitInsecure: true,
      isAlias: false,
      at: rule.at,
      verdict: rule.verdict,
      problems: rule.problems,
      match,
      ...actionOf(rule, match.path, section, refusal),
      isWidened,
      precedence: { host: rank, grpcMethod: call, age: age },
      errorResponse: refusal,
    })),
  );
}

function refuseAll(section: ActiveListener): Route {
  return heldRoute(internalError, { member: ownerOf(section), at: section.at, problems: [] });
}
