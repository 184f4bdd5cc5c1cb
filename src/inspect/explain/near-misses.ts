/* What the asker may have expected to win, and why it did not. */

import { nearest } from "../../config/nearest.ts";
import {
  describeMatch,
  describeProblem,
  formatPath,
  type Host,
  isError,
  type ObjectId,
  type Route,
  splitObjectId,
} from "../../model/index.ts";
import { nameOf } from "../finding.ts";
import { statusesIn, takesTraffic, type View } from "../view.ts";
import type { Visit } from "./answers.ts";
import { closeness, failedTests, hostNameIn, pathHolds } from "./matching.ts";
import type { HttpRequest } from "./request.ts";

export interface NearMiss {
  readonly object?: string;
  readonly field?: string;
  readonly match: string;
  readonly why: string;
}

const MAX_MISSES = 10;

export function missedRoutes(winner: Route | undefined, visit: Visit): NearMiss[] {
  const isWinner = ({ member, at, split }: Route): boolean =>
    (member === winner?.member && at === winner.at) ||
    (split !== undefined && split.id === winner?.split?.id);
  const misses = visit.host.routes.flatMap((route) => {
    const why = !isWinner(route) && whyNot(route, visit);
    return why
      ? {
          object: nameOf(route.member.object),
          field: formatPath(route.at),
          match: describeMatch(route.match),
          why,
        }
      : [];
  });
  return misses.slice(0, MAX_MISSES);
}

function whyNot({ match, verdict, problems, scheme }: Route, { request, side }: Visit): string | undefined {
  const { path } = request;
  if (!pathHolds(match, path)) {
    if (match.path.kind === "regex") return undefined;
    const { value } = match.path;
    const lowered = { ...match, path: { ...match.path, value: value.toLowerCase() } };
    if (pathHolds(lowered, path.toLowerCase())) return "the path differs in case";
    if ([`${path}/`, path.replace(/\/$/, "")].some((other) => pathHolds(match, other)))
      return "the path differs by a slash at its end";
    const start = path.split("/", value.replace(/\/$/, "").split("/").length).join("/");
    return value.length > 4 && nearest(start, [value]) ? "the path is nearly the same" : undefined;
  }
  const failed = failedTests(match, request);
  if (failed.length > 0) return `the request fails ${failed.join(", and ")}`;
  if (verdict === "dropped") return `it is left out: ${problems.map(({ message }) => message).join("; ")}`;
  if (scheme && (scheme === "http") !== (side === "plain"))
    return `it is only for ${scheme === "http" ? "plain HTTP" : "HTTPS"}`;
  return "it matches too, and ranks lower";
}

/** For a request that no route takes: hosts with much the same name, and objects that have been left without a place. */
export function missedHosts(request: HttpRequest, reached: Host | undefined, view: View): NearMiss[] {
  const name = hostNameIn(request);
  const names = [...view.model.hosts.entries()].flatMap(([, host]) => (takesTraffic(host) ? host.name : []));
  const similar = reached?.name === name ? undefined : nearest(name, names);
  const isElsewhere = !reached && names.includes(name);
  const unplaced = [...statusesIn(view)].flatMap(({ id, reports }) => {
    const refusal = reports.flatMap(({ report }) => report.notAccepted).find(isError);
    const asked = refusal && namesAskedBy(id, view).find((one) => closeness(one.toLowerCase(), name) >= 0);
    return asked
      ? { object: nameOf(id), match: `host ${asked}`, why: `it is not accepted: ${describeProblem(refusal)}` }
      : [];
  });
  return [
    ...(isElsewhere
      ? [{ match: `host ${name}`, why: "it is served with another scheme, port or Gateway" }]
      : []),
    ...(similar && !isElsewhere ? [{ match: `host ${similar}`, why: "its name is nearly the same" }] : []),
    ...unplaced,
  ].slice(0, MAX_MISSES);
}

function namesAskedBy(id: ObjectId, { inputs }: View): readonly string[] {
  const { kind, namespace, name } = splitObjectId(id);
  if (kind !== "HTTPProxy") return inputs.gatewayRoutes.get(id)?.spec.hostnames ?? [];
  return [inputs.httpProxies.get(`${namespace}/${name}`)?.spec.virtualhost?.fqdn ?? []].flat();
}
