import type { Settings } from "../config/settings.ts";
import type { Graph, Source, Table } from "../incremental/index.ts";
import {
  type CrashListener,
  DEFAULT_FLEET,
  type Hold,
  type Model,
  type Plan,
  type Report,
} from "../model/index.ts";
import { defineEndpoints } from "./endpoints.ts";
import { defineGateways, type GatewayReports } from "./gateway/index.ts";
import { defineHTTPProxies } from "./httpproxy/index.ts";
import { defineInputs, type Inputs } from "./inputs.ts";
import { defineListeners } from "./listeners.ts";
import { definePlacements } from "./reports.ts";
import { defineSecrets } from "./secrets.ts";

export { secretsOfGateway, secretsOfListenerSet, secretsOfPolicy } from "./gateway/index.ts";
export { secretsNamedBy } from "./httpproxy/compile.ts";
export { AUTHORITY_CONFIG_MAPS, type Inputs, NOW } from "./inputs.ts";

/** By kind, and there by `namespace/name`. */
export interface Reports extends GatewayReports {
  readonly httpProxies: Table<Report>;
}

export interface Dag {
  readonly inputs: Inputs;
  readonly model: Model;
  /** For each Gateway, by `namespace/name`. */
  readonly plans: Table<Plan>;
  /** Reports come last in the graph, because they also tell of faults that later stages find. */
  defineReports(holdsByHost: Source<readonly Hold[]>): Reports;
}

/** Objects in, the model out. Pure: no I/O, clock or randomness. */
export function defineDag(graph: Graph, settings: Settings, onCrash: CrashListener): Dag {
  const inputs = defineInputs(graph);
  const listeners = defineListeners(graph, settings.envoy);
  const endpoints = defineEndpoints(graph, inputs);
  const secrets = defineSecrets(graph, inputs);
  const hasEndpoints = graph.derive((read, key) => Boolean(read(endpoints, key)?.length));
  const httpProxies = defineHTTPProxies(graph, { inputs, secrets, hasEndpoints, settings, onCrash });
  const gateways = defineGateways(graph, {
    inputs,
    secrets,
    settings,
    onCrash,
    proxyHolding: httpProxies.proxyHolding,
  });
  const hosts = graph.merge(httpProxies.hosts, gateways.hosts);
  const defaultFleet = graph.input<true>();
  defaultFleet.set(DEFAULT_FLEET, true);
  return {
    inputs,
    model: {
      fleets: graph.merge(defaultFleet, gateways.fleets),
      listeners: graph.merge(listeners, gateways.listeners),
      hosts,
      endpoints,
      hasEndpoints,
      keyPairs: secrets.keyPairs,
      authorities: secrets.authorities,
    },
    plans: gateways.plans,
    defineReports: (holdsByHost) => {
      const placements = definePlacements(graph, hosts, holdsByHost);
      return {
        httpProxies: httpProxies.defineReports(placements),
        ...gateways.defineReports(placements, holdsByHost),
      };
    },
  };
}
