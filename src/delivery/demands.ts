import { httpsNeeds, plainNeeds, routeNeeds } from "../envoy/index.ts";
import type { Graph, Reader, Source, Table } from "../incremental/index.ts";
import {
  backendsOf,
  formatPath,
  type Host,
  inFleet,
  type Model,
  type ObjectId,
  type Route,
} from "../model/index.ts";
import { digest, type ResourceName, resourceKey } from "../proto/resource.ts";

/** What one object asks of one fleet, whatever its kind. */
export interface Demand {
  /** A hash of all that it compiles to, the same on every replica. */
  readonly content: string;
  readonly needs: readonly ResourceName[];
  /** Its routes that send requests to a Service with no ready endpoint, in words. */
  readonly starved: readonly string[];
}

/** Facts that change less often than what they are read from. */
interface Facts {
  readonly hasEndpoints: Source<boolean>;
  readonly keyPairVersions: Source<string>;
  readonly authorityVersions: Source<string>;
}

/** By `inFleet(fleet, objectId)`. An object with no place in any tree has none. */
export function defineDemands(graph: Graph, model: Model): Table<Demand> {
  const facts: Facts = {
    hasEndpoints: model.hasEndpoints,
    keyPairVersions: graph.derive((read, key) => digest(read(model.keyPairs, key)?.chain ?? "")),
    authorityVersions: graph.derive((read, key) => digest(read(model.authorities, key) ?? "")),
  };
  const byHost = graph.map(model.hosts, (read, host) => demandsOn(host, read, facts));
  return graph.map(
    graph.group(byHost, (entries) => entries),
    (_read, shares) => merge(shares),
  );
}

function demandsOn(host: Host, read: Reader, facts: Facts): (readonly [string, Demand])[] {
  const termination = host.https?.termination;
  const ground = [host.name, termination, termination && read(facts.keyPairVersions, termination.keyPair)];
  const hostNeeds = [...plainNeeds(host), ...httpsNeeds(host)];

  return [...routesByObject(host)].map(([object, { generation, routes }]) => {
    const starved = [...new Set(routes.flatMap((route) => starvation(route, read, facts)))];
    const compiled = routes.map((route) => [
      route.match,
      route.action,
      route.allowsPlain,
      trust(route, read, facts),
    ]);
    const demand: Demand = {
      content: digest(JSON.stringify([ground, generation, compiled, starved])),
      needs: unique([...hostNeeds, ...routes.flatMap(routeNeeds)]),
      starved,
    };
    return [inFleet(host.fleet, object), demand];
  });
}

function routesByObject(host: Host): Map<ObjectId, { generation: number; routes: Route[] }> {
  const byObject = new Map(
    host.members.map(({ object, generation }) => [object, { generation, routes: [] as Route[] }]),
  );
  for (const route of host.routes) {
    if (route.verdict !== "dropped") byObject.get(route.member.object)?.routes.push(route);
  }
  return byObject;
}

/** One empty backend is enough: Envoy keeps sending it its share, and those requests fail. */
function starvation(route: Route, read: Reader, facts: Facts): string[] {
  return (route.split?.written ?? backendsOf(route.action))
    .filter(({ upstream }) => !read(facts.hasEndpoints, upstream.endpoints))
    .map(
      ({ upstream }) =>
        `${formatPath(route.at)}: Service ${upstream.service} has no ready endpoint for port ${upstream.port}`,
    );
}

function trust(route: Route, read: Reader, facts: Facts): unknown[] {
  return backendsOf(route.action).map(
    ({ upstream }) =>
      upstream.tls?.validation && read(facts.authorityVersions, upstream.tls.validation.authority),
  );
}

function merge(shares: readonly Demand[]): Demand | undefined {
  if (shares.length <= 1) return shares[0];
  return {
    content: digest(shares.map((share) => share.content).join()),
    needs: unique(shares.flatMap((share) => share.needs)),
    starved: [...new Set(shares.flatMap((share) => share.starved))],
  };
}

function unique(names: readonly ResourceName[]): ResourceName[] {
  return [...new Map(names.map((name) => [resourceKey(name), name])).values()];
}
