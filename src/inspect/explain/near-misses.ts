/* The routes and hosts that the user may have expected to match, and why they did not. */

import { nearest } from "../../config/nearest.ts";
import {
  describeMatch,
  describeProblem,
  describeTest,
  type Host,
  isError,
  type ObjectId,
  type Route,
  splitObjectId,
} from "../../model/index.ts";
import { type Link, linkTo } from "../describe.ts";
import { nameOf } from "../finding.ts";
import { statusesIn, takesTraffic, type View } from "../view.ts";
import { meets, pathMeets, specificity } from "./match.ts";
import { type HttpRequest, schemeOf } from "./request.ts";

export interface NearMiss extends Partial<Link> {
  readonly why: string;
}

const MAX_MISSES = 10;

export function missedRoutes(host: Host, winner: Route | undefined, request: HttpRequest): NearMiss[] {
  const isWinner = ({ member, at, split }: Route): boolean =>
    (member === winner?.member && at === winner.at) ||
    (split !== undefined && split.id === winner?.split?.id);
  if (!meets({}, request, host)) return [];
  const misses = host.routes.flatMap((route) => {
    const why = !isWinner(route) && whyNot(route, request);
    return why ? { ...linkTo(route, describeMatch(route.match)), why } : [];
  });
  return misses.slice(0, MAX_MISSES);
}

function whyNot({ match, verdict, problems, scheme }: Route, request: HttpRequest): string | undefined {
  const { path } = request;
  if (!pathMeets(match, path)) {
    if (match.path.kind === "regex") return undefined;
    const { value } = match.path;
    const lowered = { ...match, path: { ...match.path, value: value.toLowerCase() } };
    if (pathMeets(lowered, path.toLowerCase())) return "the path differs in case";
    if ([`${path}/`, path.replace(/\/$/, "")].some((other) => pathMeets(match, other)))
      return "the path differs by a trailing slash";
    const start = path.split("/", value.replace(/\/$/, "").split("/").length).join("/");
    return value.length > 4 && nearest(start, [value]) ? "the path is nearly the same" : undefined;
  }
  const failed = [
    ...match.headers
      .filter((one) => !meets({ headers: [one] }, request))
      .map((one) => describeTest("header", one)),
    ...match.query
      .filter((one) => !meets({ query: [one] }, request))
      .map((one) => describeTest("query", one)),
  ];
  if (failed.length > 0) return `the request fails ${failed.join(", and ")}`;
  if (verdict === "dropped") return `it is dropped: ${problems.map(({ message }) => message).join("; ")}`;
  if (scheme && scheme !== schemeOf(request)) return `it is only for ${scheme.toUpperCase()}`;
  return "it matches too, and ranks lower";
}

/** For a request that matches no route: hosts with a similar name, and objects that ask for the host and are not accepted. */
export function missedHosts(name: string, reached: Host | undefined, view: View): NearMiss[] {
  const names = [...view.model.hosts.entries()].flatMap(([, host]) => (takesTraffic(host) ? host.name : []));
  const similar = reached?.name === name ? undefined : nearest(name, names);
  const isElsewhere = !reached && names.includes(name);
  const unplaced = [...statusesIn(view)].flatMap(({ id, reports }) => {
    const refusal = reports.flatMap(({ report }) => report.notAccepted).find(isError);
    const asked = refusal && namesAskedBy(id, view).find((one) => specificity(one.toLowerCase(), name) >= 0);
    return asked
      ? { object: nameOf(id), match: `host ${asked}`, why: `it is not accepted: ${describeProblem(refusal)}` }
      : [];
  });
  const other = isElsewhere
    ? { match: `host ${name}`, why: "it is served with another scheme, port or Gateway" }
    : similar && { match: `host ${similar}`, why: "its name is nearly the same" };
  return [...(other ? [other] : []), ...unplaced].slice(0, MAX_MISSES);
}

function namesAskedBy(id: ObjectId, { inputs }: View): readonly string[] {
  const { kind, namespace, name } = splitObjectId(id);
  if (kind !== "HTTPProxy") return inputs.gatewayRoutes.get(id)?.spec.hostnames ?? [];
  return [inputs.httpProxies.get(`${namespace}/${name}`)?.spec.virtualhost?.fqdn ?? []].flat();
}
