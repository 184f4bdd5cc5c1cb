import {
  fallbackNeeds,
  httpNeeds,
  httpsNeeds,
  routeNeeds,
  type SecretUse,
  secretsOfTermination,
  secretsOfUpstream,
  streamNeeds,
} from "../envoy/index.ts";
import type { Graph, Reader, Source, Table } from "../incremental/index.ts";
import type { Upstream } from "../model/index.ts";
import {
  backendsOf,
  type FieldPath,
  formatPath,
  type Host,
  inFleet,
  type Model,
  type ObjectId,
  type Route,
} from "../model/index.ts";
import { digest, type ResourceName, resourceKey } from "../proto/resource.ts";

/** What one object asks of one fleet, whatever its kind. */
export interface DesiredConfig {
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

/** One node that sends traffic somewhere. */
interface Part {
  readonly at: FieldPath;
  readonly compiled: unknown;
  /** Those that it cannot work without. */
  readonly upstreams: readonly Upstream[];
  readonly needs: readonly ResourceName[];
}

/** By `inFleet(fleet, objectId)`. An object with no place in any tree has none. */
export function defineDesiredConfigs(graph: Graph, model: Model): Table<DesiredConfig> {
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

function demandsOn(host: Host, read: Reader, facts: Facts): (readonly [string, DesiredConfig])[] {
  const versionOf = ({ key, isAuthority }: SecretUse): string | undefined =>
    read(isAuthority ? facts.authorityVersions : facts.keyPairVersions, key);
  const termination = host.https?.termination ?? host.http?.behind;
  const ground = [
    host.name,
    host.http?.tables.name,
    termination,
    [host.checks, host.cors, host.fallback, Boolean(host.stream)],
    secretsOfTermination(termination).map(versionOf),
  ];
  const hostNeeds = [
    ...httpNeeds(host),
    ...httpsNeeds(host),
    ...fallbackNeeds(host),
    ...streamNeeds(host).filter(({ type }) => type === "listener"),
  ];

  return [...partsByObject(host)].map(([object, { generation, parts }]) => {
    const starved = [...new Set(parts.flatMap((part) => starvation(part, read, facts)))];
    const compiled = parts.map((part) => [
      part.compiled,
      part.upstreams.flatMap((upstream) => secretsOfUpstream(upstream.tls).map(versionOf)),
    ]);
    const demand: DesiredConfig = {
      content: digest(JSON.stringify([ground, generation, compiled, starved])),
      needs: unique([...hostNeeds, ...parts.flatMap((part) => part.needs)]),
      starved,
    };
    return [inFleet(host.fleet, object), demand];
  });
}

function partsByObject(host: Host): Map<ObjectId, { generation: number; parts: Part[] }> {
  const byObject = new Map(
    host.members.map(({ object, generation }) => [object, { generation, parts: [] as Part[] }]),
  );
  for (const route of host.routes) {
    if (route.verdict !== "dropped") byObject.get(route.member.object)?.parts.push(routePart(route));
  }
  if (host.stream) {
    const { member, at, listener, backends, lostWeight } = host.stream;
    byObject.get(member.object)?.parts.push({
      at,
      compiled: [listener, backends, lostWeight],
      upstreams: backends.map(({ upstream }) => upstream),
      needs: streamNeeds(host),
    });
  }
  return byObject;
}

function routePart(route: Route): Part {
  const { at, match, action, allowsPlain, split, checks, only, alwaysRedirects } = route;
  const vital = checks?.helpers?.filter(({ isVital }) => isVital) ?? [];
  return {
    at,
    compiled: [match, action, allowsPlain, checks, only, alwaysRedirects],
    upstreams: [...(split?.written ?? backendsOf(action)), ...vital].map(({ upstream }) => upstream),
    needs: routeNeeds(route),
  };
}

/** One empty backend is enough: Envoy keeps sending it its share, and those requests fail. */
function starvation({ at, upstreams }: Part, read: Reader, facts: Facts): string[] {
  return upstreams
    .filter(({ endpoints }) => !read(facts.hasEndpoints, endpoints))
    .map(({ service, port, extension }) => {
      const lack = extension
        ? `ExtensionService ${extension.cluster.split("/", 3).slice(1).join("/")} has no ready endpoint`
        : `Service ${service} has no ready endpoint for port ${port}`;
      return `${formatPath(at)}: ${lack}`;
    });
}

function merge(shares: readonly DesiredConfig[]): DesiredConfig | undefined {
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
