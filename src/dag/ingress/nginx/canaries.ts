/*
 * A canary Ingress has no routes. It finds the Ingress with its host and path, and then shares every route to that one's
 * Service. Unlike in ingress-nginx, all of them must be in one namespace.
 */
import { dequal } from "dequal";
import type { Ingress, IngressPath } from "../../../api/index.ts";
import type { Graph, Reader, Source } from "../../../incremental/index.ts";
import {
  describeNoEndpoints,
  describeObject,
  type FieldPath,
  formatPath,
  type ObjectId,
  objectId,
  type Problem,
  type Route,
  uniqueProblems,
} from "../../../model/index.ts";
import { type Context, contextIn, type Dependencies } from "../../context.ts";
import { Findings } from "../../findings.ts";
import { oldest } from "../../hosts/age.ts";
import { isForIngressNginx } from "../../inputs/classes.ts";
import { controlsAccess, policiesOfObject } from "../../policy/route-policies.ts";
import { readForward } from "../compile.ts";
import { readShaping, type Shaping } from "./families/canaries.ts";
import type { Location } from "./family.ts";
import { locationsOf, type WrittenLocation } from "./locations.ts";
import { DIFFERS } from "./reader.ts";
import { isCanary, laterNameFirst } from "./servers.ts";
import { readerOf } from "./table.ts";

type Backend = NonNullable<IngressPath["backend"]>;

export interface Canary extends Shaping {
  readonly object: ObjectId;
  readonly age: string;
  readonly backend: Backend;
  /** The RoutePolicies that control access to it. It joins only an Ingress that has them too. */
  readonly policies: readonly ObjectId[];
}

export interface Canaries {
  /** The canary that shares the requests of this Ingress for this backend. */
  of(context: Context, ingress: ObjectId, backend: Backend): Canary | undefined;
  /** Undefined unless the Ingress with this `namespace/name` is a canary. */
  outcomeOf(read: Reader, key: string): CanaryOutcome | undefined;
}

export interface CanaryOutcome {
  readonly problems: readonly Problem[];
  /** Each of its paths that has a primary, with that one's path. */
  readonly joins: readonly {
    readonly at: FieldPath;
    readonly primary: ObjectId;
    readonly primaryAt: FieldPath;
  }[];
  readonly missingEndpoints: readonly string[];
}

/** One path of an Ingress that is no canary. */
interface Primary extends Pick<Canary, "object" | "age" | "backend"> {
  readonly namespace: string;
  readonly at: FieldPath;
  readonly serviceSettings: readonly (string | undefined)[];
}

interface Joined extends CanaryOutcome {
  readonly shares: readonly { readonly service: string; readonly at: FieldPath; readonly canary: Canary }[];
}

/** In ingress-nginx a canary has its own of these. */
const SERVICE_SETTINGS = ["load-balance", "upstream-hash-by", "service-upstream"];
const NOT_JOINED = "RouteError/RouteConflict";

export function defineCanaries(
  graph: Graph,
  dependencies: Dependencies,
  hasEndpoints: Source<boolean>,
): Canaries {
  const { inputs, settings } = dependencies;
  if (settings.routing.ingressNginx.classes.length === 0)
    return { of: () => undefined, outcomeOf: () => undefined };
  const primaries = graph.group(inputs.ingresses, (ingress) =>
    isForIngressNginx(ingress, settings) && !isCanary(ingress) ? primariesIn(ingress) : [],
  );
  const joined = graph.map(inputs.ingresses, (read, ingress) =>
    isForIngressNginx(ingress, settings) && isCanary(ingress)
      ? join(ingress, contextIn(ingress.metadata.namespace, read, dependencies), primaries, hasEndpoints)
      : undefined,
  );
  const byService = graph.map(
    graph.group(
      joined,
      ({ shares }) => new Map(shares.toReversed().map(({ service, canary }) => [service, canary])),
    ),
    (_read, candidates) => oldest(candidates),
  );
  return {
    of(context, ingress, backend) {
      const canary = context.read(byService, serviceKey(context.namespace, backend));
      return canary && !lackedPolicy(canary.policies, ingress, context) ? canary : undefined;
    },
    outcomeOf(read, key) {
      const found = read(joined, key);
      if (!found) return undefined;
      const { shares, problems, ...rest } = found;
      const lost: Problem[] = [];
      for (const { service, at, canary } of shares) {
        const first = read(byService, service) ?? canary;
        if (dequal(first, canary)) continue;
        const message = `gets no requests, because ${describeObject(first.object)} already has a canary for that Service`;
        new Findings(at, lost).warn(NOT_JOINED, message);
      }
      return { problems: uniqueProblems([...problems, ...lost]), ...rest };
    },
  };
}

function serviceKey(namespace: string, { name, port }: Backend): string {
  return `${namespace}/${name}/${port}`;
}

function pathKey({ host, path, pathType }: WrittenLocation): string {
  return `${host} ${pathType === "Exact" ? "=" : "~"}${path}`;
}

function identityOf({ metadata }: Ingress): Pick<Canary, "object" | "age"> {
  return {
    object: objectId("Ingress", metadata.namespace, metadata.name),
    age: `${metadata.creationTimestamp} ${laterNameFirst(metadata)}`,
  };
}

function primariesIn(ingress: Ingress): Map<string, Primary> {
  const annotations = readerOf(ingress.metadata.annotations);
  const common = {
    namespace: ingress.metadata.namespace,
    serviceSettings: SERVICE_SETTINGS.map((name) => annotations.written(name)),
    ...identityOf(ingress),
  };
  const entries = [...locationsOf(ingress, () => false)].flatMap((location) =>
    location.backend
      ? [[pathKey(location), { backend: location.backend, at: location.at, ...common }] as const]
      : [],
  );
  // Of equal paths, the first counts.
  return new Map(entries.toReversed());
}

function lackedPolicy(
  needed: readonly ObjectId[],
  ingress: ObjectId,
  context: Context,
): ObjectId | undefined {
  const own = needed.length > 0 ? policiesOfObject(ingress, context) : [];
  return needed.find((policy) => !own.some(({ source }) => source.policy === policy));
}

function join(
  ingress: Ingress,
  context: Context,
  primaries: Source<readonly Primary[]>,
  hasEndpoints: Source<boolean>,
): Joined {
  const { read, namespace } = context;
  const annotations = readerOf(ingress.metadata.annotations);
  const identity = identityOf(ingress);
  const policies = policiesOfObject(identity.object, context)
    .filter(controlsAccess)
    .map(({ source }) => source.policy);
  const common = { policies, ...identity, ...readShaping(annotations) };
  const { problems } = annotations.findings;
  const [joins, missingEndpoints]: [CanaryOutcome["joins"][number][], string[]] = [[], []];
  const shares = [...locationsOf(ingress, () => false)].flatMap((location) => {
    const { at, backend } = location;
    const findings = new Findings(at, problems);
    const primary = primaryAmong(read(primaries, pathKey(location)) ?? [], policies, context, findings);
    const upstream = readForward(location, undefined, context, findings)?.backends[0]?.upstream;
    if (!primary || !backend || !upstream) return [];
    const isUp = read(hasEndpoints, upstream.endpoints);
    joins.push({ at, primary: primary.object, primaryAt: primary.at });
    if (!isUp) missingEndpoints.push(`${formatPath(at)}: ${describeNoEndpoints(upstream)}`);
    if (dequal(backend, primary.backend)) return [];
    for (const [index, name] of SERVICE_SETTINGS.entries()) {
      if (
        annotations.written(name) !== undefined &&
        annotations.written(name) !== primary.serviceSettings[index]
      )
        annotations.differs(
          name,
          `is not read on a canary, which gets that of ${describeObject(primary.object)}`,
        );
    }
    if (!isUp) return [];
    return { service: serviceKey(namespace, primary.backend), at, canary: { backend, ...common } };
  });
  return { shares, problems, joins, missingEndpoints };
}

function primaryAmong(
  candidates: readonly Primary[],
  policies: readonly ObjectId[],
  context: Context,
  findings: Findings,
): Primary | undefined {
  const primary = oldest(candidates.filter(({ namespace }) => namespace === context.namespace));
  if (!primary && candidates.length > 0)
    return findings.error(
      DIFFERS,
      "gets no requests: the Ingress with this host and path is in another namespace, which a canary cannot join here",
    );
  if (!primary)
    return findings.warn(NOT_JOINED, "gets no requests, because no other Ingress has this host and path");
  const lacked = lackedPolicy(policies, primary.object, context);
  if (!lacked) return primary;
  return findings.error(
    NOT_JOINED,
    `gets no requests, because ${describeObject(lacked)} protects it and not ${describeObject(primary.object)}, whose policies would apply`,
  );
}

/** `build` gives the routes of a location. The canary's are built like the primary's, and only their backends are kept. */
export function withCanary(
  location: Location,
  canary: Canary | undefined,
  build: (location: Location) => Route[],
): Route[] {
  const routes = build(location);
  if (!canary) return routes;
  const { backend, weight, total, pins, keepsSessions } = canary;
  const theirs = build({ ...location, backend, findings: new Findings(location.findings.path) });
  return routes.map((route) => {
    const other = theirs.find(({ match }) => dequal(match, route.match))?.action;
    const [first, second] = [route.action, other].map((action) =>
      action?.kind === "forward" ? action.backends[0] : undefined,
    );
    if (!first || !second) return route;
    const backends = [
      { ...first, weight: total - weight },
      { ...second, weight, ...(!keepsSessions && { keepsNoSessions: true as const }) },
    ];
    return { ...route, action: { kind: "forward", backends, weights: "given", pins } };
  });
}
