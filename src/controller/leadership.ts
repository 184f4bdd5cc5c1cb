import { setMaxListeners } from "node:events";
import type { RecordOwner } from "../api/index.ts";
import type { Settings } from "../config/index.ts";
import { type Delivery, type Rejection, Tally } from "../delivery/index.ts";
import type { Provisioner } from "../fleet/provisioner.ts";
import type { KubeContext, Membership } from "../kube/index.ts";
import { type ObjectId, objectId, splitFleetKey } from "../model/index.ts";
import {
  Addresses,
  type Observed,
  Readiness,
  RecordKeeper,
  Records,
  readObserved,
  StatusWriter,
} from "../status/index.ts";
import type { DataPlanes } from "./data-planes.ts";
import type { Pipeline } from "./pipeline.ts";
import { createScribes, followReports } from "./scribes.ts";
import type { Waves } from "./waves.ts";

export interface LeadershipContext {
  readonly kube: KubeContext;
  readonly settings: Settings;
  readonly pipeline: Pipeline;
  readonly waves: Waves;
  readonly delivery: Delivery;
  readonly membership: Membership | undefined;
  readonly dataPlanes: DataPlanes;
  readonly identity: string;
  readonly namespace: string;
}

interface Term {
  readonly tally: Tally;
  readonly writer: StatusWriter;
  readonly keeper: RecordKeeper;
  readonly provisioner: Provisioner;
  readonly ending: AbortController;
}

/** All that only the leader does. A follower keeps just enough to take over at once. */
export class Leadership {
  private readonly observed = new Map<ObjectId, Observed>();
  private readonly addresses: Addresses;
  private readonly records: Records;
  private term: Term | undefined;

  constructor(private readonly context: LeadershipContext) {
    const { kube, settings, pipeline, namespace } = context;
    this.addresses = new Addresses(kube, settings.status, namespace);
    this.records = new Records(namespace, settings.kubernetes.watchNamespaces);
    kube.metrics.collectors.add(() => kube.metrics.statusBacklog.set(this.term?.writer.backlog ?? 0));
    this.addresses.onChange = () => this.term?.writer.touchAll();
    followReports(pipeline, (id) => this.term?.writer.touch(id));
    pipeline.plans.listen((gateway) => this.term?.provisioner.touch(gateway));
    context.dataPlanes.workloads.onChange = (gateway) => this.term?.provisioner.touch(gateway);
  }

  get tally(): Tally | undefined {
    return this.term?.tally;
  }

  observe(id: ObjectId, raw: unknown): void {
    const [before, observed] = [this.observed.get(id), raw === undefined ? undefined : readObserved(raw)];
    if (observed && observed.resourceVersion === before?.resourceVersion) return;
    if (observed) this.observed.set(id, observed);
    else this.observed.delete(id);
    this.term?.writer.touch(id);
    if (before && before.uid !== observed?.uid) this.term?.keeper.check(before.uid);
  }

  observeRecord(owner: RecordOwner, configMap: unknown): void {
    this.records.observe(owner, configMap);
    this.term?.keeper.check(owner.uid);
    this.term?.writer.touch(objectId(owner.kind, owner.namespace, owner.name));
  }

  set(leads: boolean): void {
    if (leads === Boolean(this.term)) return;
    const { logger, metrics } = this.context.kube;
    metrics.leader.set(Number(leads));
    logger.info(leads ? "this replica leads, and writes status" : "this replica no longer leads");
    if (leads) this.begin();
    else this.end();
  }

  private begin(): void {
    const { kube, settings, pipeline, delivery, membership, identity, dataPlanes, waves } = this.context;
    const tally = new Tally(
      { identity, delivery, membership, vanishedWait: settings.ready.vanishedWait },
      {
        objectsChanged: (demands) => {
          for (const demand of demands) writer.touch(splitFleetKey(demand).key);
        },
        fleetChanged: () => writer.touchLater(readiness.undecided),
        rejectionsChanged: (rejections) => this.showRejections(rejections),
      },
    );
    const ending = new AbortController();
    setMaxListeners(0, ending.signal);
    const duringTerm = { ...kube, signal: ending.signal };
    const { observed, addresses, records } = this;
    const readiness = new Readiness(settings.ready, pipeline.demands, tally, (seconds) =>
      kube.metrics.timeToReady.observe(seconds),
    );
    const provisioner = dataPlanes.provisioner(duringTerm, pipeline.plans, {
      onChange: (gateway) => writer.touch(`Gateway/${gateway}`),
      onInformed: () => writer.touchAll(),
    });
    const scribes = createScribes(pipeline, {
      readiness,
      addresses,
      provisioner,
      controllerName: settings.gateway.controllerName,
    });
    const keeper = new RecordKeeper(duringTerm, { records, observed });
    const writer = new StatusWriter(duringTerm, { observed, scribes, settle: () => waves.finish() }, keeper);
    this.term = { tally, writer, keeper, provisioner, ending };
    tally.recount();
    writer.touchAll();
  }

  private end(): void {
    this.term?.ending.abort();
    this.term?.writer.stop();
    this.term?.keeper.stop();
    this.term?.provisioner.stop();
    this.term?.tally.close();
    this.term = undefined;
    this.showRejections([]);
  }

  private showRejections(rejections: readonly Rejection[]): void {
    const { pipeline, waves } = this.context;
    const byHost = new Map<string, Rejection[]>(
      [...pipeline.rejections.entries()].map(([host]) => [host, []]),
    );
    // In one order, so that the words in a status do not depend on which replica spoke first.
    for (const rejection of rejections.toSorted((a, b) => (a.message < b.message ? -1 : 1))) {
      byHost.set(rejection.host, [...(byHost.get(rejection.host) ?? []), rejection]);
    }
    for (const [host, list] of byHost) pipeline.rejections.set(host, list.length > 0 ? list : undefined);
    waves.schedule();
  }
}
