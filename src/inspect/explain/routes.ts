/* Walks a virtual host's routes as Envoy does, and maps the result back to the model. */
import { DEFAULT_TIMEOUTS, describeDuration } from "../../dag/limits.ts";
import type { EnvoyRoute } from "../../envoy/filters/filter.ts";
import { objectOfRoute } from "../../envoy/routes/metadata.ts";
import { describeNode, emittedRoutes, type Route } from "../../model/index.ts";
import { duration, type Message } from "../../proto/index.ts";
import { describeUpstream } from "../describe.ts";
import { type Answer, answersOf } from "./action.ts";
import { refusalWithoutCredentials } from "./credentials.ts";
import { localReplyTo } from "./filters.ts";
import type { Routing } from "./listener.ts";
import { matchesRoute, meets } from "./match.ts";
import { routesTried } from "./matcher-tree.ts";
import { hostNameIn, schemeOf } from "./request.ts";

export interface Outcome {
  readonly answers: readonly Answer[];
  readonly reason: string;
  readonly timeouts?: Readonly<Record<string, string | undefined>> | undefined;
  readonly retries?: string | undefined;
  readonly mirrors?: readonly string[] | undefined;
}

const MILLION = 1e6;
const MILLIONTHS = { HUNDRED: 1e4, TEN_THOUSAND: 100, MILLION: 1 };

/** What Envoy does when no route matches. */
const NOT_FOUND: EnvoyRoute = { match: { prefix: "/" }, direct_response: { status: 404 } };

export function walkRoutes(routing: Routing): Outcome & { node?: Route; redirectsToHttps?: boolean } {
  const { request, resources } = routing;
  const chosen = chooseRoutes(routing).map(({ route, share }) => {
    const node = nodeOf(route, routing);
    // The redirect to HTTPS has none of its route's policies.
    const policy = route.redirect?.https_redirect ? undefined : node?.policy;
    const reply =
      (route === NOT_FOUND ? undefined : localReplyTo(route, routing)) ??
      (policy && refusalWithoutCredentials(policy, request));
    const answers = reply ? [{ share: 1, status: reply.status }] : answersOf(route, request, resources);
    const reason = reply?.reason ?? (node ? reasonFor(route, node, answers) : whyNoRoute(route, routing));
    return { route, node, reason, answers: answers.map((one) => ({ ...one, share: one.share * share })) };
  });
  const forwarding = chosen.find(({ answers }) => answers.some((answer) => "backend" in answer));
  return {
    answers: chosen.flatMap(({ answers }) => answers),
    reason: [...new Set(chosen.map(({ reason }) => reason))].join("; "),
    node: chosen[0]?.node,
    redirectsToHttps: chosen[0]?.route.redirect?.https_redirect,
    ...(forwarding && settingsOf(forwarding.route, routing)),
  };
}

/** Envoy draws one random number for a request, and compares it with each matching route's fraction in turn. */
function chooseRoutes({ virtualHost, request }: Routing): { route: EnvoyRoute; share: number }[] {
  let taken = 0;
  return [...routesTried(virtualHost, request), NOT_FOUND].flatMap((route) => {
    const { numerator = 0, denominator = "HUNDRED" } = route.match?.runtime_fraction?.default_value ?? {};
    const bound = route.match?.runtime_fraction ? numerator * MILLIONTHS[denominator as "HUNDRED"] : MILLION;
    const share = matchesRoute(route.match ?? {}, request) ? bound - taken : 0;
    if (share <= 0) return [];
    taken = bound;
    return { route, share: share / MILLION };
  });
}

/** An Envoy route names its object. The first of that object's routes whose match applies is the one. */
function nodeOf(route: EnvoyRoute, { host, request }: Routing): Route | undefined {
  const [object, scheme] = [objectOfRoute(route), schemeOf(request)];
  if (!object || !host) return undefined;
  const node = emittedRoutes(host.routes).find(
    (one) =>
      one.member.object === object && (one.scheme ?? scheme) === scheme && meets(one.match, request, host),
  );
  if (!node) throw new Error(`explain cannot tell which route of ${host.name} Envoy would choose`);
  return node;
}

function reasonFor({ redirect, direct_response }: EnvoyRoute, node: Route, answers: Answer[]): string {
  if (redirect) return redirect.https_redirect ? "the route requires HTTPS" : "the route redirects";
  if (node.verdict === "held") return `the matching route, ${describeNode(node)}, is invalid`;
  if (direct_response)
    return node.action.kind === "respond" ? "the route has a direct response" : "a backend is invalid";
  const unready = answers.flatMap(({ backend }) =>
    backend?.hasEndpoints === false ? `${backend.namespace}/${backend.service}` : [],
  );
  return unready.length > 0
    ? `no endpoint is ready for Service ${unready.join(", ")}`
    : "the route forwards it";
}

/** For an Envoy route that no object wrote. */
function whyNoRoute({ direct_response }: EnvoyRoute, { host, request }: Routing): string {
  const name = hostNameIn(request);
  if (direct_response?.status === 421)
    return `the connection was made for ${request.serverName}, and ${name} needs a connection of its own`;
  if (direct_response?.status !== 404) return "Envoy answers this request before any route of the host";
  if (!host) return `no host has the name ${name} on this listener`;
  return meets({}, request, host)
    ? `no route of ${host.name} matches`
    : `the * of ${host.name} matches only one label`;
}

function settingsOf({ route }: EnvoyRoute, { manager, virtualHost, resources }: Routing): Partial<Outcome> {
  const { num_retries, retry_on, per_try_timeout } = route?.retry_policy ?? virtualHost?.retry_policy ?? {};
  const mirrors = route?.request_mirror_policies?.flatMap((one) => resources.upstreamOf(one.cluster) ?? []);
  return {
    timeouts: {
      response: timeoutOf(route?.timeout ?? duration(DEFAULT_TIMEOUTS.response)),
      idle: timeoutOf(route?.idle_timeout ?? manager.stream_idle_timeout ?? duration(DEFAULT_TIMEOUTS.idle)),
      perTry: per_try_timeout ? timeoutOf(per_try_timeout) : undefined,
    },
    retries: retry_on && `${num_retries?.value ?? 1}, on ${retry_on.replaceAll(",", ", ")}`,
    mirrors: mirrors?.map(describeUpstream),
  };
}

/** Envoy reads zero as no timeout. */
function timeoutOf({ seconds = 0, nanos = 0 }: Message<"google.protobuf.Duration">): string {
  return describeDuration(Number(seconds) * 1000 + nanos / 1e6 || Infinity);
}
