/*
 * Envoy routes by one spelling of a path, and backends read many: `/%2Fadmin`, `/x/..;/admin`, `/Admin`. So a route
 * refuses the paths that its backend may read as those of a stricter route, or as outside its own rewrite.
 */
import type { Settings } from "../../../config/index.ts";
import { Memo, mapInSteps, type Steps } from "../../../incremental/index.ts";
import { type Host, isWorking, type Route } from "../../../model/index.ts";
import { SpellingCheck } from "./check.ts";
import { simplified } from "./regexes.ts";
import { escapesFromRewrite, madeDotSegments, mayRewrite, withRefusals } from "./rewrites.ts";

const withOwnRefusals = new Memo<Route, Route>();

/** Returns the host itself if none of its routes has anything to refuse. */
export function* refuseOtherSpellings(host: Host, { routing, envoy }: Settings): Steps<Host> {
  const { checksPathSpellings } = routing;
  const check = checksPathSpellings ? yield* SpellingCheck.of(host, envoy.mergeSlashes) : undefined;
  if (!check && !host.routes.some(mayRewrite)) return host;
  const recall = withOwnRefusals.over(host.routes.length);
  const routes = yield* mapInSteps(host.routes, (route) => {
    if (!isWorking(route) || route.match.path.kind === "exact") return route;
    const checked = check?.apply(route);
    if (checked || !mayRewrite(route)) return checked ?? route;
    const confines = checksPathSpellings && !(check && simplified(route.match.path).kind === "exact");
    return recall(route, [confines], () =>
      withRefusals(route, [...madeDotSegments(route), ...(confines ? escapesFromRewrite(route) : [])]),
    );
  });
  return routes.every((route, index) => route === host.routes[index]) ? host : { ...host, routes };
}
