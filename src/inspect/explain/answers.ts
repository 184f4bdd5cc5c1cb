/* What a route's action makes of one request. */

import type { PathRewrite, Policy } from "../../model/index.ts";
import {
  type Action,
  type Backend,
  type Cors,
  type Host,
  type L4Proxy,
  type PathMatch,
  type Redirect,
  type Route,
  redirectsToHttps,
  totalWeight,
} from "../../model/index.ts";
import type { View } from "../view.ts";
import { fitsRegex, parameterOf } from "./matching.ts";
import type { HttpRequest } from "./request.ts";

/** One thing that may happen. With neither a status nor a backend, the connection is closed. */
export interface Answer {
  /** From 0 to 1. */
  readonly share: number;
  /** Only where Envoy answers itself. */
  readonly status?: number | undefined;
  readonly location?: string;
  readonly backend?: {
    readonly namespace: string;
    readonly service: string;
    readonly port: number;
    readonly tls: boolean;
    readonly http2: boolean;
    /** The path that it is asked for. A stream has none. */
    readonly path?: string | undefined;
    /** Absent where that cannot be known. */
    readonly hasEndpoints?: boolean | undefined;
  };
}

export interface Outcome {
  readonly answers: readonly Answer[];
  readonly reason: string;
}

export interface Visit {
  readonly request: HttpRequest;
  readonly host: Host;
  readonly side: "plain" | "secure";
  readonly view: View;
}

export function outcomeOf(route: Route, visit: Visit): Outcome {
  const { request, host, side, view } = visit;
  const { action } = route;
  const only = (status: number, reason: string, location?: string): Outcome => ({
    answers: [{ share: 1, status, location }],
    reason,
  });
  const isRedirected = side === "plain" && redirectsToHttps(route, host);
  if (
    request.headers.get("upgrade")?.toLowerCase() === "websocket" &&
    (isRedirected || action.kind !== "forward" || !route.policy.websockets)
  )
    return only(403, "the route does not allow websockets");
  if (isRedirected)
    return only(301, "the route is for HTTPS alone", locationOf(TO_HTTPS, route.match.path, request));
  if (action.kind === "forward" && answersPreflight(route.policy.cors ?? host.policy?.cors, request))
    return only(200, "Envoy answers a CORS preflight itself");
  if (side === "secure" && route.policy.jwt && !hasToken(request))
    return only(401, "the route needs a JWT, and the request has none");
  const answers = answersOf(action, route.policy, route.match.path, request, view);
  return { answers, reason: reasonFor(route, answers) };
}

function reasonFor({ verdict, action }: Route, answers: readonly Answer[]): string {
  if (verdict === "held") return "the route that has this ground is broken, and no other may answer for it";
  if (action.kind === "redirect") return "the route redirects";
  if (action.kind === "respond") return "the route answers itself";
  const starved = answers.flatMap(({ backend }) =>
    backend?.hasEndpoints === false ? `${backend.namespace}/${backend.service}` : [],
  );
  return starved.length > 0
    ? `no endpoint is ready for Service ${starved.join(", ")}`
    : "the route forwards it";
}

function hasToken(request: HttpRequest): boolean {
  return Boolean(
    request.headers.get("authorization")?.includes("Bearer ") || parameterOf("access_token", request),
  );
}

function answersPreflight(cors: Cors | undefined, { method, headers }: HttpRequest): boolean {
  const origin = headers.get("origin");
  if (!cors || !origin || method !== "OPTIONS" || !headers.get("access-control-request-method")) return false;
  const allows = (text: string): boolean =>
    cors.allowOrigins.some((one) =>
      "regex" in one ? fitsRegex(one.regex, text) : one.exact.toLowerCase() === text.toLowerCase(),
    );
  return !cors.forwardNotMatchingPreflights || allows(origin) || allows("*");
}

function answersOf(
  action: Action,
  policy: Policy,
  match: PathMatch,
  request: HttpRequest,
  view: View,
): Answer[] {
  switch (action.kind) {
    case "respond":
      return [{ share: 1, status: action.status }];
    case "redirect":
      return [{ share: 1, status: action.status, location: locationOf(action, match, request) }];
    case "forward":
      return amongBackends(
        action.backends,
        totalWeight(action.backends),
        view,
        newPath(policy.rewrite ?? {}, match, request.path) + request.query,
      );
    case "weighted":
      return action.actions.flatMap(({ weight, action: lot, policy: own }) =>
        answersOf(lot, own, match, request, view).map((answer) => ({
          ...answer,
          share: (answer.share * weight) / totalWeight(action.actions),
        })),
      );
  }
}

export function answersOfStream({ backends, lostWeight }: L4Proxy, view: View): Answer[] {
  const total = totalWeight(backends) + lostWeight;
  if (backends.length === 0) return [{ share: 1 }];
  return [
    ...amongBackends(backends, total, view),
    ...(lostWeight > 0 ? [{ share: lostWeight / total }] : []),
  ];
}

function amongBackends(backends: readonly Backend[], total: number, view: View, path?: string): Answer[] {
  return backends.map(({ upstream, weight }) => {
    const { namespace, service, port, tls, http2 } = upstream;
    const hasEndpoints = view.hasEndpoints(upstream);
    return {
      share: weight / total,
      status: hasEndpoints === false && path !== undefined ? 503 : undefined,
      backend: { namespace, service, port, tls: Boolean(tls), http2, path, hasEndpoints },
    };
  });
}

function newPath({ path: whole, newPrefix }: PathRewrite, { kind, value }: PathMatch, path: string): string {
  if (whole !== undefined || newPrefix === undefined) return whole ?? path;
  const rest = kind === "regex" ? "" : path.slice(value.length);
  return newPrefix + (kind === "segments" && newPrefix === "/" ? rest.replace(/^\//, "") : rest);
}

const TO_HTTPS: Redirect = {
  kind: "redirect",
  status: 301,
  scheme: "https",
  host: undefined,
  port: undefined,
  path: undefined,
  newPrefix: undefined,
};

function locationOf(action: Redirect, match: PathMatch, request: HttpRequest): string {
  const ownScheme = request.isTls ? "https" : "http";
  const { scheme = ownScheme, port } = action;
  // Envoy drops the port that the old scheme implies.
  const dropped = port ? /:\d+$/ : scheme === ownScheme ? /$/ : request.isTls ? /:443$/ : /:80$/;
  const host = action.host ?? request.authority.replace(dropped, "");
  const path = newPath(action, match, request.path);
  return `${scheme}://${host}${port ? `:${port}` : ""}${path}${action.path?.includes("?") ? "" : request.query}`;
}
