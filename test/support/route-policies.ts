/* IP filters that are easy to tell apart, to show which RoutePolicies a route is under. */
import type { Offline } from "./offline.ts";

export const allow = (n: number) => ({ ipAllowPolicy: [{ source: "Peer", cidr: `10.${n}.0.0/16` }] });

export const extensionRef = (name: string) => ({
  type: "ExtensionRef",
  extensionRef: { group: "bulkhead.dev", kind: "RoutePolicy", name },
});

/** The routes of a.test on every listener, by path. */
export function routesOf(offline: Offline) {
  const hosts = [...offline.pipeline.model.hosts.entries()].filter(([, { name }]) => name === "a.test");
  return Object.fromEntries(
    hosts.flatMap(([, { routes }]) => routes.map((one) => [one.match.path.value, one])),
  );
}

/** For each path, the number of each list that a client must pass, or the status of a route that is held. */
export function listsOn(offline: Offline) {
  const listsOf = ({ verdict, action, policy: { ipFilter } }) =>
    verdict === "held"
      ? action.status
      : (ipFilter ? [ipFilter, ...(ipFilter.and ?? [])] : []).map(({ ranges }) =>
          Number(ranges[0].address.split(".")[1]),
        );
  return Object.fromEntries(Object.entries(routesOf(offline)).map(([path, one]) => [path, listsOf(one)]));
}
