import {
  type EnvoySettings,
  fallbackNeeds,
  httpNeeds,
  httpsNeeds,
  l4Needs,
  routeNeeds,
  type SecretUse,
  secretsOfTermination,
  secretsOfUpstream,
  tlsShardNeeds,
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

/** What one object of any kind needs one fleet to have acknowledged. */
export interface DesiredConfig {
  /** A hash of all that it compiles to, the same on every replica. */
  readonly content: string;
  readonly needs: readonly ResourceName[];
  /** A message for each of its routes that leads to a Service with no ready endpoint. */
  readonly missingEndpoints: readonly string[];
}

/** Projections that change less often than their sources, so fewer hosts are recomputed. */
interface Projections {
  readonly hasEndpoints: Source<boolean>;
  readonly keyPairVersions: Source<string>;
  readonly caBundleVersions: Source<string>;
}

/** A route or an L4 proxy. */
interface Part {
  readonly at: FieldPath;
  readonly compiled: unknown;
  /** The upstreams that it cannot work without. */
  readonly upstreams: readonly Upstream[];
  readonly needs: readonly ResourceName[];
}

/** Keyed by `inFleet(fleet, objectId)`. An object that is part of no host has no entry. */
export function defineDesiredConfigs(
  graph: Graph,
  model: Model,
  settings: EnvoySettings,
): Table<DesiredConfig> {
  const projections: Projections = {
    hasEndpoints: model.hasEndpoints,
    keyPairVersions: graph.derive((read, key) => digest(read(model.keyPairs, key)?.chain ?? "")),
    caBundleVersions: graph.derive((read, key) => digest(read(model.caBundles, key) ?? "")),
  };
  const byHost = graph.map(model.hosts, (read, host) => desiredConfigsOf(host, read, projections, settings));
  return graph.map(
    graph.group(byHost, (entries) => entries),
    (_read, shares) => merge(shares),
  );
}

function desiredConfigsOf(
  host: Host,
  read: Reader,
  projections: Projections,
  settings: EnvoySettings,
): (readonly [string, DesiredConfig])[] {
  const versionOf = ({ key, isCa }: SecretUse): string | undefined =>
    read(isCa ? projections.caBundleVersions : projections.keyPairVersions, key);
  const termination = host.https?.termination ?? host.http?.termination;
  const hostContent = [
    host.name,
    host.http?.tables.name,
    termination,
    [host.policy, host.https?.chainPolicy, host.fallback, Boolean(host.l4)],
    secretsOfTermination(termination).map(versionOf),
  ];
  const hostNeeds = [
    ...httpNeeds(host),
    ...httpsNeeds(host),
    ...fallbackNeeds(host),
    ...tlsShardNeeds(host, settings),
    ...l4Needs(host).filter(({ type }) => type === "listener"),
  ];

  return [...partsByObject(host)].map(([object, { generation, parts }]) => {
    const missingEndpoints = [
      ...new Set(parts.flatMap((part) => missingEndpointsOf(part, read, projections))),
    ];
    const compiled = parts.map((part) => [
      part.compiled,
      part.upstreams.flatMap((upstream) => secretsOfUpstream(upstream.tls).map(versionOf)),
    ]);
    const desired: DesiredConfig = {
      content: digest(JSON.stringify([hostContent, generation, compiled, missingEndpoints])),
      needs: unique([...hostNeeds, ...parts.flatMap((part) => part.needs)]),
      missingEndpoints,
    };
    return [inFleet(host.fleet, object), desired];
  });
}

function partsByObject(host: Host): Map<ObjectId, { generation: number; parts: Part[] }> {
  const byObject = new Map(
    host.members.map(({ object, generation }) => [object, { generation, parts: [] as Part[] }]),
  );
  for (const route of host.routes) {
    if (route.verdict !== "dropped") byObject.get(route.member.object)?.parts.push(routePart(route));
  }
  if (host.l4) {
    const { member, at, listener, backends, lostWeight } = host.l4;
    byObject.get(member.object)?.parts.push({
      at,
      compiled: [listener, backends, lostWeight],
      upstreams: backends.map(({ upstream }) => upstream),
      needs: l4Needs(host),
    });
  }
  return byObject;
}

function routePart(route: Route): Part {
  const {
    at,
    match,
    action,
    permitInsecure,
    split,
    policy,
    policyUpstreams = [],
    scheme,
    forceSslRedirect,
  } = route;
  const required = policyUpstreams.filter(({ isRequired }) => isRequired);
  return {
    at,
    compiled: [match, action, permitInsecure, policy, scheme, forceSslRedirect],
    upstreams: [...(split?.written ?? backendsOf(action)), ...required].map(({ upstream }) => upstream),
    needs: routeNeeds(route),
  };
}

/** One backend without endpoints is enough: Envoy keeps sending it its share, and those requests fail. */
function missingEndpointsOf({ at, upstreams }: Part, read: Reader, projections: Projections): string[] {
  return upstreams
    .filter(({ endpoints }) => !read(projections.hasEndpoints, endpoints))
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
    missingEndpoints: [...new Set(shares.flatMap((share) => share.missingEndpoints))],
  };
}

function unique(names: readonly ResourceName[]): ResourceName[] {
  return [...new Map(names.map((name) => [resourceKey(name), name])).values()];
}
