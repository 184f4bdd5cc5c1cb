import { Memo, type Steps } from "../../incremental/index.ts";
import {
  type Host,
  internalError,
  type Member,
  plainHttp,
  type Route,
  unavailable,
} from "../../model/index.ts";
import { rankAgain } from "../hosts/arrange.ts";
import { preventBypassesAmongPeers } from "../hosts/bypass.ts";
import { dropShadowed } from "../hosts/conflicts.ts";
import { heldRoute } from "../hosts/constructors.ts";
import { type HostPolicy, mergePolicy } from "../policy/merge.ts";
import { faultIfTooLarge } from "../policy/route-policies.ts";
import { actionOf } from "./action.ts";
import { type ActiveListener, tablesOf } from "./active-listeners.ts";
import { type AttachedRoute, emptyHost, memberOf, ownerOf } from "./attached-routes.ts";
import { mergeWeighted } from "./route-policies.ts";
import { bytesOfPolicies } from "./size.ts";

const placed = new Memo<AttachedRoute, { readonly member: Member; readonly routes: readonly Route[] }>();

/** One name of an HTTP or HTTPS listener. `inherited` are the routes of the broader names, which are members of their own hosts only. */
export function* buildHttpHost(
  listener: ActiveListener,
  name: string,
  own: readonly AttachedRoute[],
  inherited: readonly Route[],
  policy: HostPolicy,
): Steps<Host> {
  const { envoyListener, termination } = listener;
  const http = termination
    ? { listener: envoyListener.name, tables: tablesOf(listener), termination, serverName: listener.hostname }
    : plainHttp(envoyListener.name);
  if (!listener.isServing) return { ...emptyHost(listener, name), http, routes: [refuseAll(listener)] };
  const byObject = yield* placed.mapInSteps(own, [listener, policy], (attached) => {
    const member = memberOf(attached);
    return { member, routes: routesOf(attached, member, listener, policy) };
  });
  const written: Route[] = [];
  for (const { routes } of byObject) for (const route of routes) written.push(route);
  const routes = dropShadowed(rankAgain(written).concat(inherited));
  const members = byObject.map(({ member }) => member);
  return { ...emptyHost(listener, name), http, members, routes: preventBypassesAmongPeers(routes) };
}

/** The filter chain of an HTTPS listener. */
export function buildSniChain(listener: ActiveListener, misdirected: readonly string[]): Host {
  const { envoyListener, hostname, at, isServing, termination } = listener;
  const member = ownerOf(listener);
  const https = { member, at, problems: [], listener: envoyListener.name };
  return {
    ...emptyHost(listener, hostname),
    members: [member],
    https: isServing
      ? {
          ...https,
          verdict: "serving",
          termination,
          sharedChain: { tables: tablesOf(listener), misdirected },
        }
      : { ...https, verdict: "held", termination: undefined },
  };
}

export function routesOf(
  { kind, rules, rank, age, copies }: AttachedRoute,
  member: Member,
  listener: ActiveListener,
  ofListener: HostPolicy,
): Route[] {
  // A gRPC client reads 503 as UNAVAILABLE.
  const refusal = kind === "GRPCRoute" ? unavailable : internalError;
  const unreadable = faultIfTooLarge(copies * bytesOfPolicies(rules, ofListener));
  const host = unreadable ? { ...ofListener, unreadable } : ofListener;
  return rules.flatMap((rule) =>
    rule.matches.map(({ match, grpcMethod, isWidened }) => {
      const { action, policy, routePolicies, parts } = actionOf(rule, match.path, listener, refusal);
      const route: Route = {
        member,
        requirements: rule.requirements ?? [],
        permitInsecure: true,
        isAlias: false,
        at: rule.at,
        verdict: rule.verdict,
        problems: rule.problems,
        match,
        action,
        policy,
        isWidened,
        precedence: { host: rank, grpcMethod, age },
        errorResponse: refusal,
      };
      return parts
        ? mergeWeighted(route, parts, host, routePolicies)
        : mergePolicy(route, host, policy, routePolicies);
    }),
  );
}

function refuseAll(listener: ActiveListener): Route {
  return heldRoute(internalError, { member: ownerOf(listener), at: listener.at, problems: [] });
}
