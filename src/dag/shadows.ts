import {
  compareMatches,
  describeMatch,
  describeObject,
  formatPath,
  isWorking,
  type Route,
  warning,
} from "../model/index.ts";

/** Of ranked routes with the same match only the first can ever answer. The others are told so. */
export function dropShadowed(ranked: readonly Route[]): Route[] {
  let winner: Route | undefined;
  return ranked.flatMap((route) => {
    if (route.verdict === "dropped") return [route];
    if (!winner || compareMatches(winner.match, route.match) !== 0) {
      winner = route;
      return [route];
    }
    if (route.isAlias || isSameNode(route, winner)) return [];
    return [isWorking(route) ? shadowed(route, winner) : route];
  });
}

/** One route that two includes bring to the same ground is no conflict. */
function isSameNode(a: Route, b: Route): boolean {
  return a.member.object === b.member.object && formatPath(a.at) === formatPath(b.at);
}

function shadowed(route: Route, winner: Route): Route {
  const isOwn = winner.member.object === route.member.object;
  const rival = `${formatPath(winner.at)}${isOwn ? "" : ` of ${describeObject(winner.member.object)}`}`;
  const message = `gets no requests, because ${rival} has the same match (${describeMatch(route.match)})`;
  const problem = warning(
    isOwn ? "RouteError/RouteRepeated" : "RouteError/RouteOverridden",
    route.at,
    message,
  );
  return { ...route, verdict: "dropped", problems: [...route.problems, problem] };
}
