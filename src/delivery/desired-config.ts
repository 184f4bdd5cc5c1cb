import {
  type EnvoySettings,
  fallbackNeeds,
  httpNeeds,
  httpsNeeds,
  l4Needs,
  routeNeeds,
  type SecretUse,
  secretsOfRoute,
  secretsOfTermination,
  secretsOfUpstream,
  tlsShardNeeds,
} from "../envoy/index.ts";
import {
  endsStep,
  flatMapInSteps,
  type Graph,
  Memo,
  mapInSteps,
  type Reader,
  type Source,
  type Steps,
  type Table,
} from "../incremental/index.ts";
import type { Upstream } from "../model/index.ts";
import {
  backendsOf,
  DEFAULT_FLEET,
  describeNoEndpoints,
  type FieldPath,
  formatPath,
  generationOf,
  type Host,
  inFleet,
  type Listener,
  listenerKeyOf,
  type Model,
  type ObjectOnHost,
  objectsOn,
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
  readonly listeners: Source<Listener>;
  readonly hasEndpoints: Source<boolean>;
  readonly secretVersions: Readonly<Record<SecretUse["kind"], Source<string>>>;
}

/** A route or an L4 proxy. */
interface Part {
  readonly at: FieldPath;
  readonly compiled: unknown;
  /** The upstreams that it cannot work without. */
  readonly upstreams: readonly Upstream[];
  /** Besides those of its upstreams. */
  readonly secrets?: readonly SecretUse[];
  readonly needs: readonly ResourceName[];
}

/** What all objects on a host depend on. */
interface OfHost {
  readonly content: string;
  readonly needs: readonly ResourceName[];
}

/** What one object has on one host. It stays the same object while only its siblings change. */
interface Share {
  readonly ofHost: OfHost;
  readonly generation: number;
  readonly routes: readonly Route[];
  readonly l4: Part | undefined;
}

type KeyedShare = readonly [key: string, Share];

const knownShares = new Memo<ObjectOnHost, KeyedShare>();

/** Keyed by `inFleet(fleet, objectId)`. An object that is part of no host has no entry. */
export function defineDesiredConfigs(
  graph: Graph,
  model: Model,
  settings: EnvoySettings,
): Table<DesiredConfig> {
  const projections: Projections = {
    listeners: model.listeners,
    hasEndpoints: model.hasEndpoints,
    secretVersions: {
      keyPair: graph.derive((read, key) => digest(read(model.keyPairs, key)?.chain ?? "")),
      ca: graph.derive((read, key) => digest(read(model.caBundles, key) ?? "")),
      generic: graph.derive((read, key) => digest(read(model.genericSecrets, key) ?? "")),
    },
  };
  const byHost = graph.map(model.hosts, (read, host) =>
    sharesOf(host, commonTo(host, read, projections, settings)),
  );
  return graph.mapInSteps(
    graph.group(byHost, (entries) => entries),
    function* (read, shares) {
      const onHosts: DesiredConfig[] = [];
      for (const share of shares) {
        if (endsStep(onHosts.length)) yield;
        onHosts.push(yield* desiredConfigOf(share, read, projections));
      }
      return yield* merge(onHosts);
    },
  );
}

function versionOf({ key, kind }: SecretUse, read: Reader, projections: Projections): string | undefined {
  return read(projections.secretVersions[kind], key);
}

function commonTo(host: Host, read: Reader, projections: Projections, settings: EnvoySettings): OfHost {
  const termination = host.https?.termination ?? host.http?.termination;
  // A Gateway's parameters change how its listeners read requests.
  const listener =
    host.fleet === DEFAULT_FLEET ? undefined : read(projections.listeners, listenerKeyOf(host));
  const overrides = [listener?.readsProxyProtocol, listener?.trustedHops];
  const content = [
    ...(overrides.some((value) => value !== undefined) ? overrides : []),
    host.name,
    host.http?.tables.name,
    termination,
    [host.policy, host.https?.chainPolicy, host.fallback, Boolean(host.l4)],
    secretsOfTermination(termination).map((use) => versionOf(use, read, projections)),
  ];
  const needs = [
    ...httpNeeds(host),
    ...httpsNeeds(host),
    ...fallbackNeeds(host),
    ...tlsShardNeeds(host, settings),
    ...l4Needs(host).filter(({ type }) => type === "listener"),
  ];
  return { content: digest(JSON.stringify(content)), needs };
}

function sharesOf(host: Host, ofHost: OfHost): readonly KeyedShare[] {
  const shareOf = ({ object, members, routes }: ObjectOnHost): KeyedShare => {
    const member = members.at(-1);
    const generation = member ? generationOf(member, host) : 0;
    const l4 = host.l4?.member.object === object ? l4Part(host) : undefined;
    return [inFleet(host.fleet, object), { ofHost, generation, routes, l4 }];
  };
  const objects = objectsOn(host);
  const shares = knownShares.map(objects, [host.fleet, ofHost, host.l4?.member.object], shareOf).slice();
  // These two depend on more of the host.
  for (const special of [host.rootGeneration !== undefined && host.members[0], host.l4?.member]) {
    const index = special ? objects.findIndex(({ object }) => object === special.object) : -1;
    if (objects[index]) shares[index] = shareOf(objects[index]);
  }
  return shares;
}

function* desiredConfigOf(
  { ofHost, generation, routes, l4 }: Share,
  read: Reader,
  projections: Projections,
): Steps<DesiredConfig> {
  const parts = [
    ...(yield* mapInSteps(
      routes.filter(({ verdict }) => verdict !== "dropped"),
      routePart,
    )),
    ...(l4 ? [l4] : []),
  ];
  const missing = yield* flatMapInSteps(parts, (part) => missingEndpointsOf(part, read, projections));
  const missingEndpoints = [...new Set(missing)];
  const compiled = yield* mapInSteps(parts, (part) => {
    const secrets = part.upstreams.flatMap(({ tls }) => secretsOfUpstream(tls)).concat(part.secrets ?? []);
    return JSON.stringify([part.compiled, secrets.map((use) => versionOf(use, read, projections))]);
  });
  return {
    content: digest(JSON.stringify([ofHost.content, generation, missingEndpoints]) + compiled.join()),
    needs: yield* unique([...ofHost.needs, ...parts.flatMap((part) => part.needs)]),
    missingEndpoints,
  };
}

function l4Part(host: Host): Part | undefined {
  if (!host.l4) return undefined;
  const { at, listener, backends, lostWeight } = host.l4;
  return {
    at,
    compiled: [listener, backends, lostWeight],
    upstreams: backends.map(({ upstream }) => upstream),
    needs: l4Needs(host),
  };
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
    secrets: secretsOfRoute(route),
    needs: routeNeeds(route),
  };
}

/** One backend without endpoints is enough: Envoy keeps sending it its share, and those requests fail. */
function missingEndpointsOf({ at, upstreams }: Part, read: Reader, projections: Projections): string[] {
  return upstreams
    .filter(({ endpoints }) => !read(projections.hasEndpoints, endpoints))
    .map((upstream) => `${formatPath(at)}: ${describeNoEndpoints(upstream)}`);
}

function* merge(shares: readonly DesiredConfig[]): Steps<DesiredConfig | undefined> {
  if (shares.length <= 1) return shares[0];
  return {
    content: digest(shares.map((share) => share.content).join()),
    needs: yield* unique(shares.flatMap((share) => share.needs)),
    missingEndpoints: [...new Set(shares.flatMap((share) => share.missingEndpoints))],
  };
}

function* unique(names: readonly ResourceName[]): Steps<ResourceName[]> {
  return [...new Map(yield* mapInSteps(names, (name) => [resourceKey(name), name] as const)).values()];
}
