import type { Settings } from "../config/index.ts";
import { type Dag, defineDag, type Inputs, type Reports } from "../dag/index.ts";
import { type DesiredConfig, defineDesiredConfigs, holdsOn, type Rejection } from "../delivery/index.ts";
import {
  defineTranslation,
  dependsOnAbilities,
  type EnvoyAbilities,
  holdsForAbilities,
  type Translation,
} from "../envoy/index.ts";
import { Graph, type Input, type Table } from "../incremental/index.ts";
import type { View } from "../inspect/view.ts";
import type { CrashListener, Hold, Model, Plan } from "../model/index.ts";

/** The pure part of the controller: objects in; Envoy's resources and each object's report out. */
export interface Pipeline {
  readonly graph: Graph;
  readonly inputs: Inputs;
  /** What any Envoy of any replica has rejected, by host. Only the reports read it. */
  readonly rejections: Input<readonly Rejection[]>;
  /** What the Envoys of all replicas can enforce, by fleet. Only the reports read it. */
  readonly abilities: Input<readonly EnvoyAbilities[]>;
  readonly model: Model;
  /** The nodes of each host that Envoy rejected or cannot enforce, or that our code threw on. */
  readonly holds: Table<readonly Hold[]>;
  readonly plans: Table<Plan>;
  readonly ingressNginxProblems: Dag["ingressNginxProblems"];
  readonly translation: Translation;
  readonly desiredConfigs: Table<DesiredConfig>;
  readonly reports: Reports;
}

export function definePipeline(settings: Settings, onCrash: CrashListener): Pipeline {
  const graph = new Graph(onCrash);
  const { inputs, model, plans, ingressNginxProblems, defineReports } = defineDag(graph, settings, onCrash);
  const translation = defineTranslation(graph, model, settings.envoy, onCrash);
  const rejections = graph.input<readonly Rejection[]>();
  const abilities = graph.input<readonly EnvoyAbilities[]>();
  const holds = graph.map(model.hosts, (read, host, key) => {
    const all = [
      ...(read(translation.outputs, key)?.crashes ?? []),
      ...holdsOn(host, read(rejections, key) ?? []),
      ...(dependsOnAbilities(host) ? holdsForAbilities(host, read(abilities, host.fleet) ?? []) : []),
    ];
    return all.length > 0 ? all : undefined;
  });
  const desiredConfigs = defineDesiredConfigs(graph, model, settings.envoy);
  return {
    graph,
    inputs,
    rejections,
    abilities,
    model,
    holds,
    plans,
    ingressNginxProblems,
    translation,
    desiredConfigs,
    reports: defineReports(holds),
  };
}

export function viewOf({ inputs, model, reports, holds }: Pipeline, settings: Settings): View {
  return {
    settings,
    inputs,
    model,
    reports,
    holdsOn: (key) => holds.get(key),
    hasEndpoints: ({ endpoints }) => model.hasEndpoints.peek(endpoints) ?? false,
  };
}
