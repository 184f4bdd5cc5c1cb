import { setMaxListeners } from "node:events";
import { objectKey, type RecordOwner } from "../api/index.ts";
import type { Settings } from "../config/index.ts";
import { type Delivery, type Rejection, Tally } from "../delivery/index.ts";
import type { KubeContext, Membership } from "../kube/index.ts";
import {
  Addresses,
  type Observed,
  Readiness,
  RecordKeeper,
  Records,
  readObserved,
  StatusWriter,
} from "../status/index.ts";
import type { Pipeline } from "./pipeline.ts";
import type { Waves } from "./waves.ts";

export interface LeadershipContext {
  readonly kube: KubeContext;
  readonly settings: Settings;
  readonly pipeline: Pipeline;
  readonly waves: Waves;
  readonly delivery: Delivery;
  readonly membership: Membership | undefined;
  readonly identity: string;
  readonly namespace: string;
}

interface Term {
  readonly tally: Tally;
  readonly writer: StatusWriter;
  readonly keeper: RecordKeeper;
  readonly ending: AbortController;
}

/** All that only the leader does. A follower keeps just enough to take over at once. */
export class Leadership {
  private readonly observed = new Map<string, Observed>();
  private readonly addresses: Addresses;
  private readonly records: Records;
  private term: Term | undefined;

  constructor(private readonly context: LeadershipContext) {
    const { kube, settings, pipeline, namespace } = context;
    this.addresses = new Addresses(kube, settings.status, namespace);
    this.records = new Records(namespace, settings.kubernetes.watchNamespaces);
    kube.metrics.collectors.add(() => kube.metrics.statusBacklog.set(this.term?.writer.backlog ?? 0));
    this.addresses.onChange = () => this.term?.writer.touchAll();
    pipeline.reports.httpProxies.listen((key) => this.term?.writer.touch(key));
  }

  get tally(): Tally | undefined {
    return this.term?.tally;
  }

  observeProxy(key: string, raw: unknown): void {
    const [before, observed] = [this.observed.get(key), raw === undefined ? undefined : readObserved(raw)];
    if (observed && observed.resourceVersion === before?.resourceVersion) return;
    if (observed) this.observed.set(key, observed);
    else this.observed.delete(key);
    this.term?.writer.touch(key);
    if (before && before.uid !== observed?.uid) this.term?.keeper.check(before.uid);
  }

  observeRecord(owner: RecordOwner, configMap: unknown): void {
    this.records.observe(owner, configMap);
    this.term?.keeper.check(owner.uid);
    this.term?.writer.touch(objectKey(owner.namespace, owner.name));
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
    const { kube, settings, pipeline, delivery, membership, identity } = this.context;
    const tally = new Tally(
      { identity, delivery, membership, vanishedWait: settings.ready.vanishedWait },
      {
        objectsChanged: (objects) => writer.touchDemands(objects),
        fleetChanged: () => writer.touchUndecided(),
        rejectionsChanged: (rejections) => this.showRejections(rejections),
      },
    );
    const ending = new AbortController();
    setMaxListeners(0, ending.signal);
    const sources = {
      reports: pipeline.reports.httpProxies,
      demands: pipeline.demands,
      observed: this.observed,
      addresses: this.addresses,
      records: this.records,
      proxies: pipeline.inputs.httpProxies,
      settle: (): void => this.context.waves.finish(),
    };
    const duringTerm = { ...kube, signal: ending.signal };
    const readiness = new Readiness(settings.ready, tally, (seconds) =>
      kube.metrics.timeToReady.observe(seconds),
    );
    const keeper = new RecordKeeper(duringTerm, sources);
    const writer = new StatusWriter(duringTerm, sources, readiness, keeper);
    this.term = { tally, writer, keeper, ending };
    tally.recount();
    writer.touchAll();
  }

  private end(): void {
    this.term?.ending.abort();
    this.term?.writer.stop();
    this.term?.keeper.stop();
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
