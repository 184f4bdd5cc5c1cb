import { parentOfSet } from "../../api/index.ts";
import type { Graph, Source, Table } from "../../incremental/index.ts";
import {
  type ClassReport,
  type CrashListener,
  DEFAULT_FLEET,
  type GatewayReport,
  type Hold,
  type Host,
  idOf,
  inFleet,
  type Listener,
  type ListenerSetReport,
  type MissingParentsReport,
  type ObjectId,
  type Plan,
  type PolicyReport,
  type RouteReport,
  refOf,
  splitObjectId,
} from "../../model/index.ts";
import type { Dependencies } from "../context.ts";
import type { WildcardBuilder } from "../hosts/placeholders.ts";
import type { Placement } from "../reports/placements.ts";
import type { Displaced, SharedHostWarnings } from "../reports/shared-hosts.ts";
import { activeListenersIn } from "./active-listeners.ts";
import { defineAncestorLimit } from "./ancestor-limit.ts";
import { contextOf, type GatewayDependencies } from "./context.ts";
import { defineDefaultGateways } from "./default-gateways.ts";
import { readGateway, readListenerSet } from "./gateway.ts";
import { isAccepted, planFor, reportOnGateway, reportOnSet } from "./gateway-report.ts";
import { policyOfListener } from "./global-ext-auth.ts";
import { defineHosts, type HostnameOwners } from "./hosts.ts";
import { defineListenerOwners, type OwnerSources } from "./listener-owners.ts";
import { asParent, defineMergedGateways, type MergedGateway } from "./merged-gateway.ts";
import { defineMissingParents } from "./missing-parents.ts";
import { defineTlsOverlaps } from "./overlapping-tls.ts";
import { classParameters } from "./parameters.ts";
import { type CompiledRoute, compileRoute } from "./route.ts";
import { policiesOfListener } from "./route-policies.ts";
import { hasValidRule, lostToRoots, reportOnRoute } from "./route-report.ts";
import { defineVerifyingRoutes } from "./verifying-routes.ts";

/** Each table has only the objects that we control, under the keys of its input. */
export interface GatewayReports {
  readonly gatewayClasses: Table<ClassReport>;
  readonly gateways: Table<GatewayReport>;
  readonly listenerSets: Table<ListenerSetReport>;
  readonly gatewayRoutes: Table<RouteReport>;
  readonly backendTlsPolicies: Table<PolicyReport>;
  /** By a Service's `namespace/name`: the routes that verify it under a BackendTLSPolicy. */
  readonly verifyingRoutes: Table<readonly ObjectId[]>;
  /** By the route's id. These routes may be of no controller. */
  readonly missingParents: Table<MissingParentsReport>;
}

export interface GatewayStages {
  readonly fleets: Table<true>;
  readonly listeners: Table<Listener>;
  readonly hosts: Table<Host>;
  readonly buildWildcard: WildcardBuilder;
  /** By the Gateway's `namespace/name`. */
  readonly plans: Table<Plan>;
  defineReports(
    placements: Source<readonly Placement[]>,
    holds: Source<readonly Hold[]>,
    warnings: SharedHostWarnings,
  ): GatewayReports;
  /** The routes of the bound Gateway that lost a name to a root. */
  defineDisplaced(): Table<readonly Displaced[]>;
}

export interface GatewayOptions extends Dependencies {
  readonly onCrash: CrashListener;
  readonly proxyOwning: HostnameOwners["proxyOwning"];
}

export function defineGateways(
  graph: Graph,
  { onCrash, proxyOwning, ...dependencies }: GatewayOptions,
): GatewayStages {
  const { inputs, backendTls } = dependencies;
  const classes = defineClasses(graph, dependencies);
  const { gateways, sets } = defineGatewaysAndSets(graph, dependencies, classes);
  const listenerOwners = defineListenerOwners(graph, { ...dependencies, gateways, sets, proxyOwning });
  const mergedGateways = defineMergedGateways(graph, gateways, listenerOwners);
  const parents = graph.map(listenerOwners, (_read, owner) => asParent(owner));
  const owners = {
    activeListeners: graph.distinct(listenerOwners, (owner) =>
      activeListenersIn(owner).map((listener) => [listener.key, listener] as const),
    ),
    ownership: dependencies.ownership,
    proxyOwning,
  };
  const defaultGateways = defineDefaultGateways(graph, mergedGateways);
  const written = graph.mapInSteps(inputs.gatewayRoutes, (read, route, id) =>
    compileRoute(route, {
      ...contextOf(refOf(splitObjectId(id).kind, route.metadata), read, dependencies),
      parents,
      defaultGateways,
      onCrash,
    }),
  );
  const { routes, ancestors, fullPolicies } = defineAncestorLimit(graph, written, backendTls, inputs);

  return {
    fleets: graph.distinct(mergedGateways, ({ gateway }) =>
      gateway.fleet === DEFAULT_FLEET ? [] : [[gateway.fleet, true as const]],
    ),
    listeners: graph.distinct(owners.activeListeners, ({ envoyListener }) => [
      [inFleet(envoyListener.fleet, envoyListener.name), envoyListener],
    ]),
    ...defineHosts(graph, routes, owners, (read, listener) => ({
      ...policyOfListener(listener, { ...dependencies, read }),
      routePolicies: policiesOfListener(listener, { ...dependencies, read }),
    })),
    plans: definePlans(graph, dependencies, mergedGateways),
    defineDisplaced: () => graph.map(routes, (read, route) => lostToRoots(route, read, owners)),
    defineReports: (placements, holds, warnings) => {
      const accepted = graph.map(mergedGateways, (_read, merged) => isAccepted(merged));
      const sources = {
        tlsOverlaps: defineTlsOverlaps(graph, owners.activeListeners),
        attachedRoutes: countAttachedRoutes(graph, routes),
        holds,
        fullPolicies,
      };
      return {
        gatewayClasses: classes,
        gateways: graph.map(mergedGateways, (read, merged) => reportOnGateway(merged, read, sources)),
        listenerSets: graph.map(sets, (read, set) => {
          const listeners = read(listenerOwners, idOf(set.object))?.listeners ?? [];
          return reportOnSet(set, listeners, read(accepted, set.gateway) ?? false, read, sources);
        }),
        gatewayRoutes: graph.map(routes, (read, route) =>
          reportOnRoute(route, read, { owners, placements, holds, warnings }),
        ),
        backendTlsPolicies: backendTls.defineReports(ancestors),
        verifyingRoutes: defineVerifyingRoutes(graph, routes),
        missingParents: defineMissingParents(graph, dependencies, classes),
      };
    },
  };
}

function defineClasses(graph: Graph, dependencies: GatewayDependencies): Table<ClassReport> {
  const { inputs, settings } = dependencies;
  const releases = graph.group(inputs.gatewayReleases, (release) => [["all", release]]);
  return graph.map(inputs.gatewayClasses, (read, { metadata, spec }) => {
    if (spec.controllerName !== settings.gateway.controllerName) return undefined;
    const object = refOf("GatewayClass", metadata);
    const parameters = classParameters(spec.parametersRef, contextOf(object, read, dependencies));
    return { object, parameters, releases: [...new Set(read(releases, "all"))] };
  });
}

function defineGatewaysAndSets(
  graph: Graph,
  dependencies: GatewayDependencies,
  classes: Table<ClassReport>,
): Pick<OwnerSources, "gateways" | "sets"> {
  const { inputs, settings } = dependencies;
  const gateways = graph.map(inputs.gateways, (read, gateway, key) => {
    const ofClass = read(classes, gateway.spec.gatewayClassName);
    // The Gateway that gateway.gatewayRef names is ours, whatever its class.
    if (!ofClass && key !== settings.gateway.bound) return undefined;
    return readGateway(
      gateway,
      ofClass?.parameters.values,
      contextOf(refOf("Gateway", gateway.metadata), read, dependencies),
    );
  });
  const sets = graph.map(inputs.listenerSets, (read, set) => {
    const parent = read(gateways, parentOfSet(set) ?? "");
    return (
      parent &&
      readListenerSet(set, parent, contextOf(refOf("ListenerSet", set.metadata), read, dependencies))
    );
  });
  return { gateways, sets };
}

/** A Gateway's Pods are deleted only if its class belongs to another controller. A missing class may be a typo. */
function definePlans(
  graph: Graph,
  { inputs }: GatewayDependencies,
  mergedGateways: Table<MergedGateway>,
): Table<Plan> {
  return graph.map(inputs.gateways, (read, { spec }, key) => {
    const merged = read(mergedGateways, key);
    if (merged) return planFor(merged);
    return read(inputs.gatewayClasses, spec.gatewayClassName) ? "none" : undefined;
  });
}

/** By `listenerKey`. */
function countAttachedRoutes(graph: Graph, routes: Table<CompiledRoute>): Table<number> {
  return graph.count(
    routes,
    (route) => new Set(hasValidRule(route) ? route.attachments.flatMap(({ listeners }) => listeners) : []),
  );
}
