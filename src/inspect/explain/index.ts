import { didYouMean } from "../../config/nearest.ts";
import { DEFAULT_TIMEOUTS } from "../../dag/limits.ts";
/* Follows one request through the tree. */
import {
  DEFAULT_FLEET,
  describeMatch,
  describeProblem,
  emittedRoutes,
  formatPath,
  type Host,
  lineage,
  type Route,
  type TreeNode,
  type Verdict,
} from "../../model/index.ts";
import { UserError } from "../../telemetry/errors.ts";
import { describeTimeout, describeUpstream, guardsOn } from "../describe.ts";
import { nameOf } from "../finding.ts";
import { gatewayOf, hostsIn, type View } from "../view.ts";
import { answersOfStream, type Outcome, outcomeOf, type Visit } from "./answers.ts";
import { type Arrival, arrive } from "./arrival.ts";
import { closeness, failedTests, hasOneLabelTooMany, hostNameIn, normalised, pathHolds } from "./matching.ts";
import { missedHosts, missedRoutes, type NearMiss } from "./near-misses.ts";
import type { HttpRequest } from "./request.ts";

export { type HttpRequest, readRequest } from "./request.ts";

/** One object on the way to a route: the field there that leads on, and all that a request must match to pass it. */
export interface Link {
  readonly object: string;
  readonly field: string;
  readonly match?: string | undefined;
}

/** `--output json` prints this as it is. */
export interface Explanation extends Outcome {
  /** Absent on the Envoys that HTTPProxies and Ingresses share. */
  readonly gateway?: string | undefined;
  readonly host?: string | undefined;
  readonly route?: Link & { readonly verdict: Verdict; readonly problems: readonly string[] };
  /** From the root to the route. */
  readonly chain: readonly Link[];
  readonly guards: readonly string[];
  readonly timeouts?: Readonly<Record<string, string | undefined>> | undefined;
  readonly retries?: string | undefined;
  readonly mirrors?: readonly string[] | undefined;
  readonly nearMisses: readonly NearMiss[];
  /** Other Gateways whose Envoys have a route for it. */
  readonly alsoServedBy?: readonly string[];
}

export function explain(asked: HttpRequest, view: View): Explanation {
  const request = normalised(asked, view.settings);
  const names = [request.serverName, hostNameIn(request)];
  const hosts = [...hostsIn(view, (host) => names.some((name) => closeness(host.name, name) >= 0))].map(
    ([, host]) => host,
  );
  const listeners = [...view.model.listeners.entries()].map(([, listener]) => listener);
  const [best, ...others] = fleetsFor(request, hosts, view)
    .map((fleet) => {
      const isHere = (part: { fleet: string }): boolean => part.fleet === fleet;
      const arrival = arrive(request, listeners.filter(isHere), hosts.filter(isHere));
      return {
        arrival,
        told: {
          gateway: gatewayOf(fleet),
          host: arrival.host?.name,
          ...explainArrival(arrival, request, view),
        },
      };
    })
    .sort(
      (a, b) =>
        Number(Boolean(b.told.route)) - Number(Boolean(a.told.route)) ||
        fit(b.arrival, request) - fit(a.arrival, request),
    );
  if (!best) throw new Error("there is always a fleet");
  const { told, arrival } = best;
  const alsoServedBy = others.flatMap((other) =>
    other.told.route ? (other.told.gateway ?? "the default Envoys") : [],
  );
  return {
    ...told,
    nearMisses: [...told.nearMisses, ...(told.route ? [] : missedHosts(request, arrival.host, view))],
    ...(alsoServedBy.length > 0 && { alsoServedBy }),
  };
}

function fit({ host }: Arrival, request: HttpRequest): number {
  return host && host.members.length > 0 ? closeness(host.name, hostNameIn(request)) : -1;
}

function fleetsFor({ gateway }: HttpRequest, hosts: readonly Host[], { model, settings }: View): string[] {
  if (gateway === undefined) return [...new Set([DEFAULT_FLEET, ...hosts.map(({ fleet }) => fleet)])];
  if (gateway === "default" || gateway === settings.gateway.bound) return [DEFAULT_FLEET];
  const fleets = [...model.fleets.entries()].map(([fleet]) => fleet);
  const fleet = fleets.find((one) => gatewayOf(one) === gateway);
  if (fleet) return [fleet];
  const suggestion =
    didYouMean(
      gateway,
      fleets.flatMap((one) => gatewayOf(one) ?? []),
    ) ?? "write namespace/name";
  throw new UserError(`Bulkhead serves no Gateway ${JSON.stringify(gateway)}; ${suggestion}`);
}

const NOTHING = { chain: [], guards: [], nearMisses: [] };

function explainArrival(arrival: Arrival, request: HttpRequest, view: View): Explanation {
  if (arrival.kind === "routes") return explainRoutes({ ...arrival, request, view });
  if (arrival.kind === "refused") {
    const { status, reason, host, chain } = arrival;
    const guards = chain ? guardsOn({}, { ...chain, policy: undefined }, true) : [];
    return {
      answers: [{ share: 1, status }],
      reason,
      ...NOTHING,
      guards,
      ...(host?.https && wayTo(host.https)),
    };
  }
  const { l4: stream, host } = arrival;
  const guards = guardsOn({}, { ...host, policy: undefined }, true);
  const reason =
    stream.backends.length > 0
      ? "the connection is passed on unread"
      : "the route that has this name has no backend";
  return { answers: answersOfStream(stream, view), reason, ...NOTHING, guards, ...wayTo(stream) };
}

function explainRoutes(visit: Visit): Explanation {
  const { host, side, request, view } = visit;
  const notFound = (reason: string): Explanation => ({
    answers: [{ share: 1, status: 404 }],
    reason,
    ...NOTHING,
    guards: guardsOn({}, host, request.isTls),
    nearMisses: missedRoutes(undefined, visit),
  });
  if (hasOneLabelTooMany(host, request))
    return { ...notFound(`the * of ${host.name} stands for one label`), nearMisses: [] };
  const route = emittedRoutes(host.routes).find(
    ({ match, scheme }) =>
      (!scheme || (scheme === "http") === (side === "plain")) &&
      pathHolds(match, request.path) &&
      failedTests(match, request).length === 0,
  );
  if (!route) return notFound(`no route of ${host.name} matches`);
  const outcome = outcomeOf(route, visit);
  return {
    ...outcome,
    ...wayTo(route, describeMatch(route.match)),
    guards: guardsOn(route, host, request.isTls),
    ...(outcome.answers.some(({ backend }) => backend) && mannerOf(route, view)),
    nearMisses: missedRoutes(route, visit),
  };
}

function wayTo(
  { member, at, verdict, problems }: TreeNode,
  match?: string,
): Pick<Explanation, "route" | "chain"> {
  const last = { object: nameOf(member.object), field: formatPath(at), match };
  const above = [...lineage(member)].flatMap(({ parent, inherited }) =>
    parent
      ? {
          object: nameOf(parent.member.object),
          field: formatPath(parent.at),
          match: describeMatch(inherited),
        }
      : [],
  );
  return {
    route: { ...last, verdict, problems: problems.map(describeProblem) },
    chain: [...above.reverse(), last],
  };
}

function mannerOf(
  { action, policy }: Route,
  { settings }: View,
): Pick<Explanation, "timeouts" | "retries" | "mirrors"> {
  const { timeouts, retry, mirrors } =
    action.kind === "weighted"
      ? (action.actions.find((part) => part.action.kind === "forward")?.policy ?? policy)
      : policy;
  const { response: responseTimeout = DEFAULT_TIMEOUTS.response, idle: idleTimeout } = timeouts ?? {};
  return {
    timeouts: {
      response: describeTimeout(responseTimeout),
      idle: describeTimeout(idleTimeout ?? settings.envoy.timeouts.streamIdle ?? DEFAULT_TIMEOUTS.idle),
      perTry: retry?.perTryTimeout ? describeTimeout(retry.perTryTimeout) : undefined,
    },
    retries: retry && `${retry.count}, on ${retry.on.join(", ")}`,
    mirrors: mirrors?.map(({ upstream }) => describeUpstream(upstream)),
  };
}
