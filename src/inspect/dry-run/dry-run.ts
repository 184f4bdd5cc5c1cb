import { z } from "zod";
import { type Fields, objectKey, readMeta } from "../../api/index.ts";
import type { Settings } from "../../config/index.ts";
import {
  type Dag,
  defineDag,
  everyKind,
  type Inputs,
  NOW,
  type Reports,
  SELF_SIGNED,
  secretsOfSettings,
} from "../../dag/index.ts";
import { Graph, type Reader } from "../../incremental/index.ts";
import { type Hold, type Model, type ObjectId, objectId, type Upstream } from "../../model/index.ts";
import type { View } from "../view.ts";

const KINDS = new Map(everyKind.map((kind) => [kind.type.kind, kind]));

/** The model and the reports that `serve` would build from some objects. */
export class DryRun implements View {
  readonly graph = new Graph();
  readonly inputs: Inputs;
  readonly ingressNginxProblems: Dag["ingressNginxProblems"];
  readonly model: Model;
  readonly reports: Reports;
  /** The raw objects. */
  readonly objects = new Map<ObjectId, Fields>();
  /** The keys of the Secrets and ConfigMaps that an object or the configuration refers to. */
  readonly namedSecrets: Set<string>;
  /** The Services whose EndpointSlices Kubernetes has not created yet, by `namespace/name`. */
  readonly awaitingEndpoints = new Set<string>();
  /** The kinds that the user may not list in the cluster. */
  readonly unreadKinds = new Set<string>();
  /** For calling the code of `dag` from outside the graph. */
  readonly read: Reader = (source, key) => source.peek(key);

  constructor(readonly settings: Settings) {
    const dag = defineDag(this.graph, settings, (_subject, cause) => {
      throw cause;
    });
    this.inputs = dag.inputs;
    this.model = dag.model;
    this.ingressNginxProblems = dag.ingressNginxProblems;
    this.reports = dag.defineReports(this.graph.input<readonly Hold[]>());
    this.namedSecrets = new Set(secretsOfSettings(settings));
    this.assumeSecret(SELF_SIGNED);
    this.inputs.clock.set(NOW, Date.now());
  }

  /** Ignores an object that cannot be parsed, which the API server would refuse too. */
  put(raw: Fields): void {
    const kind = KINDS.get(String(raw.kind));
    if (!kind || this.settings.kubernetes.disabledKinds.includes(kind.type.plural)) return;
    const { namespace, name } = readMeta(raw);
    const key = objectKey(namespace, name);
    try {
      const value = kind.read(raw);
      kind.input(this.inputs).set(kind.keyOf(key), value);
      for (const secret of kind.secretsOf?.(value) ?? []) this.namedSecrets.add(secret);
      this.objects.set(objectId(kind.type.kind, namespace, name), raw);
    } catch (cause) {
      if (!(cause instanceof z.ZodError)) throw cause;
    }
  }

  /** Assumes that a Secret which we cannot read is valid for every use. */
  assumeSecret(key: string): void {
    this.inputs.secrets.set(key, { type: "Opaque", data: {}, isAssumed: true });
  }

  settle(): this {
    this.graph.settle();
    return this;
  }

  holdsOn(): undefined {
    return undefined;
  }

  hasEndpoints({ endpoints, namespace, service }: Upstream): boolean | undefined {
    if (this.model.hasEndpoints.peek(endpoints)) return true;
    return this.awaitingEndpoints.has(objectKey(namespace, service)) ? undefined : false;
  }
}
