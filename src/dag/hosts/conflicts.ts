import { Memo, NO_INPUTS, Tally } from "../../incremental/index.ts";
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

const descriptions = new Memo<Route, string>();
const dropped = new Memo<Route, Route>();
const paths = new Tally<Route>(({ match }) => match.path.value);

/** Of ranked routes with the same match, only the first and its canaries get requests. The others are dropped and reported. */
export function dropShadowed(ranked: readonly Route[]): readonly Route[] {
  const byPath = paths.of(ranked);
  if (byPath.size === ranked.length) return ranked;
  const describe = descriptions.over(ranked.length);
  const recall = dropped.over(ranked.length);
  const winners = new Map<string, Route>();
  const outcomeOf = (route: Route): Route | undefined => {
    if (route.verdict === "dropped" || byPath.get(route.match.path.value) === 1) return route;
    const key = describe(route, NO_INPUTS, () => describeMatch(route.match));
    const winner = winners.get(key);
    // The description omits options such as ignoreCase.
    if (!winner || compareMatches(winner.match, route.match) !== 0) {
      // A route with excluded prefixes or headers leaves those to the routes after it.
      if (!route.match.excludedPrefixes && !route.match.excludedHeaders) winners.set(key, route);
      return route;
    }
    if (route.split && route.split.id === winner.split?.id) return route;
    // A held Gateway API rule keeps every match, repeated or not.
    const isRepeat = isSameNode(route, winner) && (isWorking(route) || !route.precedence);
    return route.isAlias || isRepeat ? undefined : recall(route, [winner], () => shadowed(route, winner));
  };
  return ranked.map(outcomeOf).filter((route) => route !== undefined);
}

/** One route that reaches the same match twice, by two includes for example, is not a conflict. */
function isSameNode(a: Route, b: Route): boolean {
  return a.member.object === b.member.object && formatPath(a.at) === formatPath(b.at);
}

function shadowed(route: Route, winner: Route): Route {
  const isConflict = route.member.attachment !== winner.member.attachment;
  if (!isWorking(route)) return isConflict ? { ...route, verdict: "dropped" } : route;

  const isOwn = winner.member.object === route.member.object;
  const other = isOwn ? formatPath(winner.at) : describeNode(winner);
  const message = `gets no requests, because ${other} has the same match (${describeMatch(route.match)})`;
  const problem = isConflict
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
