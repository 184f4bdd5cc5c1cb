import {
  compareMatches,
  describeMatch,
  describeNode,
  error,
  formatPath,
  isIngress,
  isWorking,
  type Route,
  warning,
} from "../../model/index.ts";

/** Of ranked routes with the same match only the first can ever answer, with those that joined it. The others are told so. */
export function dropShadowed(ranked: readonly Route[]): Route[] {
  let winner: Route | undefined;
  return ranked.flatMap((route) => {
    if (route.verdict === "dropped") return [route];
    if (!winner || compareMatches(winner.match, route.match) !== 0) {
      // One that is kept off a part of its match leaves that part to those after it.
      winner = route.match.excludedPrefixes ? undefined : route;
      return [route];
    }
    if (route.split && route.split.id === winner.split?.id) return [route];
    return route.isAlias || isSameNode(route, winner) ? [] : [shadowed(route, winner)];
  });
}

/** One route that is brought to the same ground twice is no conflict. */
export function isSameNode(a: Route, b: Route): boolean {
  return a.member.object === b.member.object && formatPath(a.at) === formatPath(b.at);
}

function shadowed(route: Route, winner: Route): Route {
  const isRival = route.member.attachment !== winner.member.attachment;
  if (!isWorking(route)) return isRival ? { ...route, verdict: "dropped" } : route;

  const isOwn = winner.member.object === route.member.object;
  const rival = isOwn ? formatPath(winner.at) : describeNode(winner);
  const message = `gets no requests, because ${rival} has the same match (${describeMatch(route.match)})`;
  const problem = isRival
    ? error(
        "RouteError/RouteConflict",
        route.at,
        isIngress(route.member)
          ? message
          : `${message}; only a working route with services from the same namespace can be joined`,
      )
    : warning(isOwn ? "RouteError/RouteRepeated" : "RouteError/RouteOverridden", route.at, message);
  return { ...route, verdict: "dropped", problems: [...route.problems, problem] };
}
