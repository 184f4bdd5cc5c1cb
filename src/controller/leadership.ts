import { setMaxListeners } from "node:events";
import { type RecordOwner, resources } from "../api/index.ts";
import type { Settings } from "../config/index.ts";
import { AckAggregator, type Delivery, type FleetAbilities, type Rejection } from "../delivery/index.ts";
import { workloadKey } from "../fleet/names.ts";
import type { Provisioner } from "../fleet/provisioner.ts";
import type { KubeContext, Membership } from "../kube/index.ts";
import { DEFAULT_FLEET, type ObjectId, objectId, ROUTE_POLICY, splitFleetKey } from "../model/index.ts";
import {
  Addresses,
  fieldManagerOf,
  hasForeignAddresses,
  type Observed,
  Reachability,
  Readiness,
  RecordKeeper,
  Records,
  readObserved,
  StatusWriter,
} from "../status/index.ts";
import type { DataPlanes } from "./data-planes.ts";
import { LastHostGrants } from "./last-host-grants.ts";
import { REJECTIONS } from "./overtaking.ts";
import type { Pipeline } from "./pipeline.ts";
import type { Rebuilder } from "./rebuilder.ts";
import type { SettingsPublisher } from "./settings-publisher.ts";
import { createStatusBuilders, followReports } from "./status-builders.ts";

export interface LeadershipContext {
  readonly kube: KubeContext;
  readonly settings: Settings;
  readonly pipeline: Pipeline;
  readonly rebuilder: Rebuilder;
  readonly delivery: Delivery;
  readonly membership: Membership | undefined;
  readonly dataPlanes: DataPlanes;
  readonly publisher: SettingsPublisher;
  readonly identity: string;
  readonly namespace: string;
}

interface Term {
  readonly aggregator: AckAggregator;
  readonly writer: StatusWriter;
  readonly keeper: RecordKeeper;
  readonly provisioner: Provisioner;
  readonly reachability: Reachability;
  readonly ending: AbortController;
}

/** Runs what only the leader does. A follower keeps just enough state to take over at once. */
export class Leadership {
  private readonly observed = new Map<ObjectId, Observed>();
  private readonly addresses: Addresses;
  private readonly records: Records;
  private readonly fieldManager: string;
  readonly lastHostGrants: LastHostGrants;
  private term: Term | undefined;
  private hostsWithRejections: readonly string[] = [];
  private fleetsWithEnvoys: readonly string[] = [];

  constructor(private readonly context: LeadershipContext) {
    const { kube, settings, pipeline, namespace } = context;
    this.fieldManager = fieldManagerOf(namespace, settings.leaderElection.name);
    this.addresses = new Addresses(kube, settings.status, namespace);
    this.records = new Records(namespace, settings.kubernetes.watchNamespaces);
    this.lastHostGrants = new LastHostGrants(pipeline.inputs, namespace);
    kube.metrics.collectors.add(() => kube.metrics.statusBacklog.set(this.term?.writer.backlog ?? 0));
    this.addresses.onChange = () => this.term?.writer.enqueueAll();
    followReports(pipeline, (id) => this.term?.writer.enqueue(id));
    pipeline.inputs.unreadableKinds.listen((kind) => kind === ROUTE_POLICY && this.term?.writer.enqueueAll());
    pipeline.plans.listen((gateway) => this.term?.provisioner.enqueue(gateway));
    this.followDataPlanes(context.dataPlanes);
  }

  get aggregator(): AckAggregator | undefined {
    return this.term?.aggregator;
  }

  observe(id: ObjectId, raw: unknown): void {
    const [before, observed] = [this.observed.get(id), raw === undefined ? undefined : readObserved(raw)];
    if (observed && observed.resourceVersion === before?.resourceVersion) return;
    if (observed) this.observed.set(id, observed);
    else this.observed.delete(id);
    this.term?.writer.enqueue(id);
    if (before && before.uid !== observed?.uid) this.term?.keeper.check(before.uid);
  }

  observeRecord(owner: RecordOwner, configMap: unknown): void {
    this.records.observe(owner, configMap);
    this.term?.keeper.check(owner.uid);
    this.term?.writer.enqueue(objectId(owner.kind, owner.namespace, owner.name));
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
    const { kube, settings, pipeline, delivery, membership, identity, dataPlanes, rebuilder } = this.context;
    const aggregator = new AckAggregator(
      { identity, delivery, membership, vanishedWait: settings.ready.vanishedWait },
      {
        objectsChanged: (desiredConfigs) => {
          for (const desired of desiredConfigs)
            this.noteProgress(splitFleetKey(desired).key, writer, readiness);
        },
        fleetChanged: () => writer.enqueueLater(readiness.undecided),
        rejectionsChanged: (rejections) => this.showRejections(rejections),
        abilitiesChanged: (abilities) => this.showAbilities(abilities),
      },
    );
    const ending = new AbortController();
    setMaxListeners(0, ending.signal);
    const duringTerm = { ...kube, signal: ending.signal };
    const { observed, addresses, records, fieldManager } = this;
    const reachability = new Reachability(settings.ready.kubeProxyWait, (fleet) =>
      dataPlanes.serviceOf(fleet),
    );
    const readiness = new Readiness(
      settings.ready,
      pipeline.desiredConfigs,
      aggregator,
      (seconds) => kube.metrics.timeToReady.observe(seconds),
      reachability,
    );
    const provisioner = dataPlanes.provisioner(duringTerm, pipeline.plans, {
      onChange: (gateway) => writer.enqueue(`Gateway/${gateway}`),
      onSynced: () => writer.enqueueAll(),
    });
    const builders = createStatusBuilders(pipeline, {
      readiness,
      reachability,
      fleets: aggregator,
      addresses,
      provisioner,
      settings,
      fieldManager,
      showsForeignAddress: (shown) =>
        settings.routing.unclassedIngresses !== "takeOver" && hasForeignAddresses(shown, fieldManager),
    });
    const keeper = new RecordKeeper(duringTerm, { records, observed });
    const writer = new StatusWriter(
      duringTerm,
      { observed, builders, fieldManager, settle: () => rebuilder.catchUp(REJECTIONS) },
      keeper,
    );
    this.term = { aggregator, writer, keeper, provisioner, reachability, ending };
    this.lastHostGrants.lead(duringTerm);
    this.context.publisher.lead(ending.signal);
    aggregator.refresh();
    writer.enqueueAll();
  }

  private followDataPlanes({ workloads, services, pods }: DataPlanes): void {
    services.onChange = (service) => this.term?.writer.enqueueLater(this.term.reachability.release(service));
    workloads.onChange = (gateway) => {
      this.term?.provisioner.enqueue(gateway);
      services.onChange(workloadKey(gateway));
    };
    pods.onAccess = () => this.term?.writer.enqueueAll();
    pods.onChange = (deployment) => {
      const gateway = workloads.get(resources.deployment, deployment)?.gateway;
      if (gateway) this.term?.writer.enqueue(`Gateway/${gateway}`);
    };
  }

  /** A policy waits for the objects that it affects. */
  private noteProgress(id: ObjectId, writer: StatusWriter, readiness: Readiness): void {
    writer.enqueue(id);
    for (const { policy } of this.context.pipeline.reports.policyEffects.policiesOn.get(id) ?? [])
      if (readiness.isUndecided(policy)) writer.enqueue(policy);
  }

  private end(): void {
    this.term?.ending.abort();
    this.term?.writer.stop();
    this.term?.keeper.stop();
    this.term?.provisioner.stop();
    this.term?.aggregator.close();
    this.term = undefined;
    this.showRejections([]);
    this.showAbilities([]);
  }

  private showAbilities(abilities: readonly FleetAbilities[]): void {
    const { pipeline, rebuilder } = this.context;
    const before = this.fleetsWithEnvoys;
    this.fleetsWithEnvoys = abilities.map(({ fleet }) => fleet);
    this.context.publisher.noteSharedEnvoys(this.fleetsWithEnvoys.includes(DEFAULT_FLEET));
    for (const fleet of new Set([...before, ...this.fleetsWithEnvoys])) {
      const list = abilities.filter((one) => one.fleet === fleet);
      rebuilder.set(REJECTIONS, pipeline.abilities, fleet, list.length > 0 ? list : undefined);
    }
  }

  private showRejections(rejections: readonly Rejection[]): void {
    const { pipeline, rebuilder } = this.context;
    const byHost = new Map<string, Rejection[]>(this.hostsWithRejections.map((host) => [host, []]));
    this.hostsWithRejections = rejections.map(({ host }) => host);
    // Sorted, so that a status message does not depend on which replica reported first.
    for (const rejection of rejections.toSorted((a, b) => (a.message < b.message ? -1 : 1))) {
      byHost.set(rejection.host, [...(byHost.get(rejection.host) ?? []), rejection]);
    }
    for (const [host, list] of byHost)
      rebuilder.set(REJECTIONS, pipeline.rejections, host, list.length > 0 ? list : undefined);
  }
}
