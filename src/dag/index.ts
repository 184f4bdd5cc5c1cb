import type { Settings } from "../config/settings.ts";
import type { Graph, Source, Table } from "../incremental/index.ts";
import type { CrashListener, Hold, Model, Report } from "../model/index.ts";
import { defineEndpoints } from "./endpoints.ts";
import { defineHTTPProxies } from "./httpproxy/index.ts";
import { defineInputs, type Inputs } from "./inputs.ts";
import { defineListeners } from "./listeners.ts";
import { definePlacements } from "./reports.ts";
import { defineSecrets } from "./secrets.ts";

export { secretsNamedBy } from "./httpproxy/compile.ts";
export { type Inputs, NOW } from "./inputs.ts";

/** By kind, and there by `namespace/name`. */
export interface Reports {
  readonly httpProxies: Table<Report>;
}

export interface Dag {
  readonly inputs: Inputs;
  readonly model: Model;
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
  const { hosts } = httpProxies;
  return {
    inputs,
    model: {
      listeners,
      hosts,
      endpoints,
      hasEndpoints,
      keyPairs: secrets.keyPairs,
      authorities: secrets.authorities,
    },
    defineReports: (holdsByHost) => ({
      httpProxies: httpProxies.defineReports(definePlacements(graph, hosts, holdsByHost)),
    }),
  };
}
