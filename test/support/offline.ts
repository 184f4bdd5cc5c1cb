/* The controller's pure part, fed by hand, with a model of how Envoy picks a route. */

import { defaultSettings } from "../../src/config/index.ts";
import { definePipeline, type Pipeline } from "../../src/controller/pipeline.ts";
import { everyKind } from "../../src/dag/index.ts";
import { Snapshot } from "../../src/delivery/index.ts";
import { shardName, shardsOf } from "../../src/envoy/routes/shards.ts";
import type { Scheduler } from "../../src/incremental/index.ts";
import { routesTried } from "../../src/inspect/explain/matcher-tree.ts";
import { DEFAULT_FLEET, describeProblem, inFleet } from "../../src/model/index.ts";
import { decode } from "../../src/proto/index.ts";
import { resourceMessages } from "../../src/proto/resource.ts";
import type { KubeObject } from "../cluster/api.ts";
import { CaseLog } from "./case-log.ts";

const kindsByName = Object.fromEntries(everyKind.map((kind) => [kind.type.kind, kind]));

export interface Request {
  readonly host: string;
  readonly path: string;
  readonly headers?: Record<string, string>;
  readonly isTls?: boolean;
}

function rethrow(_subject: string, cause: unknown): void {
  throw cause;
}

export class Offline {
  readonly pipeline: Pipeline;
  private readonly snapshot: Snapshot;
  private readonly tables = new WeakMap();
  private readonly log = new CaseLog();

  constructor(objects: readonly KubeObject[] = [], settings = defaultSettings, onCrash = rethrow) {
    this.pipeline = definePipeline(settings, onCrash);
    this.snapshot = new Snapshot(this.pipeline.translation.resources);
    this.apply(...objects);
  }

  /** Runs one rebuild. Returns the keys of the resources that changed. */
  apply(...objects: KubeObject[]): string[] {
    for (const object of objects) this.set(object, kindsByName[object.kind].read(object));
    return this.settle();
  }

  delete(...objects: KubeObject[]): string[] {
    for (const object of objects) this.set(object, undefined);
    return this.settle();
  }

  /** Stores this version of an HTTPProxy or a route as its last valid one. */
  record(object: KubeObject): this {
    this.log.lastValid.push(object);
    const { metadata, spec } = kindsByName[object.kind].read(object);
    this.pipeline.inputs[object.kind === "HTTPProxy" ? "lastValidProxies" : "lastValidRoutes"].set(
      metadata.uid,
      { generation: metadata.generation, spec },
    );
    this.settle();
    return this;
  }

  /** All that the pipeline gives, as plain data. */
  output() {
    const { translation, reports, desiredConfigs, plans } = this.pipeline;
    const { policyEffects, ...tables } = reports;
    const resources = translation.resources.flatMap((table) => [...table.entries()]);
    return {
      resources: Object.fromEntries(resources.map(([key, { body }]) => [key, body.toString("latin1")])),
      reports: Object.values({ ...tables, ...policyEffects }).map((table) =>
        Object.fromEntries(table.entries()),
      ),
      plans: Object.fromEntries(plans.entries()),
      desiredConfigs: Object.fromEntries(desiredConfigs.entries()),
    };
  }

  host(name: string) {
    return this.pipeline.model.hosts.get(inFleet(DEFAULT_FLEET, name));
  }

  report(key: string) {
    return this.pipeline.reports.httpProxies.get(key);
  }

  /** Each as `severity Type/Reason field`. */
  problems(key: string): string[] {
    return this.report(key).problems.map(
      (problem) => `${problem.severity} ${problem.code} ${describeProblem(problem).split(":")[0]}`,
    );
  }

  /** A status, or the clusters that the request may go to with its new path, as the encoded tables have it. */
  answer(request: Request): string | number {
    const name = request.isTls
      ? `https/${request.host}`
      : shardName("ingress_http", shardsOf(request.host)[0]);
    const table = this.snapshot.get(DEFAULT_FLEET, { type: "routes", name });
    if (!table) return 0;
    if (!this.tables.has(table)) this.tables.set(table, decode(resourceMessages.routes, table.body));
    const virtualHost = this.tables
      .get(table)
      .virtual_hosts?.find(({ domains }) => domains.includes(request.host));
    const route = routesTried(virtualHost, request).find(({ match }) => envoyMatches(match, request));
    if (!route?.route) return route?.direct_response?.status ?? (route ? 301 : 404);
    const { cluster, weighted_clusters: weighted, prefix_rewrite: rewrite } = route.route;
    const targets = cluster ? [cluster] : weighted.clusters.map((one) => `${one.name}*${one.weight.value}`);
    const shortTargets = targets.map((target) => target.replace(/\/\d+\/\w+/, "")).join(" ");
    return rewrite
      ? `${shortTargets} ${rewrite}${request.path.slice((route.match.prefix ?? route.match.path).length)}`
      : shortTargets;
  }

  /** Hands an object, or its deletion, to a scheduler of this pipeline's graph. */
  schedule(scheduler: Scheduler, object: KubeObject, isDeletion = false): void {
    const { namespace = "", name } = object.metadata;
    const { input, keyOf, read } = kindsByName[object.kind];
    scheduler.set(
      namespace,
      input(this.pipeline.inputs),
      keyOf(`${namespace}/${name}`),
      isDeletion ? undefined : read(object),
    );
  }

  private set(object: KubeObject, value: unknown): void {
    const { kind, metadata } = object;
    const { namespace, name } = metadata;
    this.log.objects.set(`${kind}/${namespace}/${name}`, value === undefined ? undefined : object);
    const { input, keyOf } = kindsByName[kind];
    input(this.pipeline.inputs).set(keyOf(`${namespace ?? ""}/${name}`), value);
  }

  private settle(): string[] {
    this.pipeline.graph.settle();
    this.log.write();
    return [...this.snapshot.takeChanges().values()].flatMap((keys) => [...keys]).sort();
  }
}

function envoyMatches(match, { path, headers = {} }: Request): boolean {
  const all = { ...headers, ":path": path };
  const headerHolds = ({ name, string_match: test, invert_match: inverts = false }) => {
    if (!test) return name in all !== inverts;
    return (
      name in all && (test.prefix ? all[name].startsWith(test.prefix) : all[name] === test.exact) !== inverts
    );
  };
  if (!(match.headers ?? []).every(headerHolds)) return false;
  if (match.safe_regex) return new RegExp(`^(?:${match.safe_regex.regex})$`).test(path);
  return match.path ? path === match.path : path.startsWith(match.prefix);
}
