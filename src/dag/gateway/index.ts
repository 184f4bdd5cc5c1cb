import type { Graph, Source, Table } from "../../incremental/index.ts";
import {
  type ClassReport,
  type CrashListener,
  DEFAULT_FLEET,
  type GatewayReport,
  type Hold,
  type Host,
  inFleet,
  type Listener,
  type ListenerSetReport,
  type Plan,
  type PolicyReport,
  type RouteReport,
  refOf,
  splitObjectId,
} from "../../model/index.ts";
import type { Dependencies } from "../context.ts";
import { administratorsPolicy } from "../policy/administrator.ts";
import { defineReferenceGrants } from "../refs/reference-grants.ts";
import type { Placement } from "../reports/placements.ts";
import { sectionsIn } from "./active-listeners.ts";
import { defineBackendTls } from "./backend-tls.ts";
import type { Scene } from "./context.ts";
import { contextOf } from "./context.ts";
import { parentOfSet, readGateway, readListenerSet, type WrittenSet } from "./gateway.ts";
import { planFor, reportOnGateway, reportOnSet } from "./gateway-report.ts";
import { defineHosts, type Grounds } from "./hosts.ts";
import { allListeners, layOut, type MergedGateway, parentsIn } from "./merged-gateway.ts";
import { classParameters } from "./parameters.ts";
import { type CompiledRoute, compileRoute } from "./route.ts";
import { hasSoundRule, reportOnRoute } from "./route-report.ts";

/** Each has only the objects that are ours, under the keys of its input. */
export interface GatewayReports {
  readonly gatewayClasses: Table<ClassReport>;
  readonly gateways: Table<GatewayReport>;
  readonly listenerSets: Table<ListenerSetReport>;
  readonly gatewayRoutes: Table<RouteReport>;
  readonly backendTlsPolicies: Table<PolicyReport>;
}

export interface GatewayStages {
  readonly fleets: Table<true>;
  readonly listeners: Table<Listener>;
  readonly hosts: Table<Host>;
  /** By the Gateway's `namespace/name`. */
  readonly plans: Table<Plan>;
  defineReports(placements: Source<readonly Placement[]>, holds: Source<readonly Hold[]>): GatewayReports;
}

export interface GatewayGroundwork extends Dependencies {
  readonly onCrash: CrashListener;
  readonly proxyHolding: Grounds["proxyHolding"];
}

export function defineGateways(
  graph: Graph,
  { onCrash, proxyHolding, ...groundwork }: GatewayGroundwork,
): GatewayStages {
  const { inputs } = groundwork;
  const scene = { ...groundwork, referenceGrants: defineReferenceGrants(graph, inputs) };
  const classes = defineClasses(graph, scene);
  const { layouts, sets } = defineLayouts(graph, scene, classes, proxyHolding);
  const parents = graph.distinct(layouts, parentsIn);
  const grounds = {
    sections: graph.distinct(layouts, (layout) =>
      sectionsIn(layout).map((section) => [section.key, section] as const),
    ),
    proxyHolding,
  };
  const backendTls = defineBackendTls(graph, scene);
  const routes = graph.map(inputs.gatewayRoutes, (read, route, id) =>
    compileRoute(route, {
      ...contextOf(refOf(splitObjectId(id).kind, route.metadata), read, scene),
      parents,
      backendTls,
      onCrash,
    }),
  );

  return {
    fleets: graph.distinct(layouts, ({ gateway }) =>
      gateway.fleet === DEFAULT_FLEET ? [] : [[gateway.fleet, true as const]],
    ),
    listeners: graph.distinct(layouts, (layout) =>
      allListeners(layout).flatMap(({ socket }) =>
        socket ? [[inFleet(socket.fleet, socket.name), socket] as const] : [],
      ),
    ),
    hosts: defineHosts(graph, layouts, routes, grounds, (read, fleet) =>
      // A Gateway's own Envoys get no ExtensionService.
      fleet === DEFAULT_FLEET ? administratorsPolicy({ ...scene, read }) : { layers: [] },
    ),
    plans: definePlans(graph, scene, layouts),
    defineReports: (placements, holds) => {
      const attachedRoutes = graph.count(
        routes,
        (route) =>
          new Set(hasSoundRule(route) ? route.attachments.flatMap(({ listeners }) => listeners) : []),
      );
      const gatewaysByService = defineGatewaysByService(graph, routes);
      const tallies = { attachedRoutes, holds };
      return {
        gatewayClasses: classes,
        gateways: graph.map(layouts, (read, layout) => reportOnGateway(layout, read, tallies)),
        listenerSets: graph.map(sets, (read, set) => {
          const layout = read(layouts, set.gateway);
          return layout && reportOnSet(set, layout, read, tallies);
        }),
        gatewayRoutes: graph.map(routes, (read, route) =>
          reportOnRoute(route, read, { grounds, placements, holds }),
        ),
        backendTlsPolicies: backendTls.defineReports(
          (read, _kind, key) => read(gatewaysByService, key) ?? [],
        ),
      };
    },
  };
}

function defineClasses(graph: Graph, scene: Scene): Table<ClassReport> {
  const { inputs, settings } = scene;
  const releases = graph.group(inputs.gatewayReleases, (release) => [["all", release]]);
  return graph.map(inputs.gatewayClasses, (read, { metadata, spec }) => {
    if (spec.controllerName !== settings.gateway.controllerName) return undefined;
    const object = refOf("GatewayClass", metadata);
    const parameters = classParameters(spec.parametersRef, contextOf(object, read, scene));
    return { object, parameters, releases: [...new Set(read(releases, "all"))] };
  });
}

function defineLayouts(
  graph: Graph,
  scene: Scene,
  classes: Table<ClassReport>,
  proxyHolding: Grounds["proxyHolding"],
): { layouts: Table<MergedGateway>; sets: Table<WrittenSet> } {
  const { inputs, settings } = scene;
  const gateways = graph.map(inputs.gateways, (read, gateway, key) => {
    const ofClass = read(classes, gateway.spec.gatewayClassName);
    // The administrator's own choice of a Gateway stands, whatever its class says.
    if (!ofClass && key !== settings.gateway.bound) return undefined;
    return readGateway(
      gateway,
      ofClass?.parameters.values,
      contextOf(refOf("Gateway", gateway.metadata), read, scene),
    );
  });
  const sets = graph.map(inputs.listenerSets, (read, set) => {
    const parent = read(gateways, parentOfSet(set) ?? "");
    return parent && readListenerSet(set, parent, contextOf(refOf("ListenerSet", set.metadata), read, scene));
  });
  const setsByGateway = graph.group(sets, (set) => [[set.gateway, set]]);
  const layouts = graph.map(gateways, (read, gateway, key) =>
    layOut(gateway, read(setsByGateway, key) ?? [], settings, (name) => proxyHolding(read, name)),
  );
  return { layouts, sets };
}

/** A Gateway loses its Pods only to another controller. A class that is merely missing may be a typo. */
function definePlans(graph: Graph, { inputs }: Scene, layouts: Table<MergedGateway>): Table<Plan> {
  return graph.map(inputs.gateways, (read, { spec }, key) => {
    const layout = read(layouts, key);
    if (layout) return planFor(layout);
    return read(inputs.gatewayClasses, spec.gatewayClassName) ? "none" : undefined;
  });
}

function defineGatewaysByService(graph: Graph, routes: Table<CompiledRoute>): Source<readonly string[]> {
  const uses = graph.distinct(routes, ({ services, attachments }) =>
    attachments
      .filter(({ refusal }) => !refusal)
      .flatMap(({ gateway }) =>
        services.map((service) => [`${service} ${gateway}`, { service, gateway }] as const),
      ),
  );
  return graph.group(uses, ({ service, gateway }) => [[service, gateway]]);
}
