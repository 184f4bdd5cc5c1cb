import { EventEmitter, once, setMaxListeners } from "node:events";
import { ChannelCredentials } from "@grpc/grpc-js";
import type { Settings } from "../config/index.ts";
import {
  collectReports,
  Delivery,
  describeFleet,
  replicasService,
  reportToLeader,
  Snapshot,
} from "../delivery/index.ts";
import {
  CrdWatch,
  Credentials,
  Election,
  KubeClient,
  type KubeContext,
  Membership,
  RefusalProbe,
  Throttle,
} from "../kube/index.ts";
import { readIdentity } from "../pki/identity.ts";
import { type Logger, Metrics, startHttpServers } from "../telemetry/index.ts";
import { type Keyring, XdsServer } from "../xds/index.ts";
import { openKeyring } from "./certificates.ts";
import { DataPlanes } from "./data-planes.ts";
import { advertisedAddress, newIdentity, ownNamespace } from "./identity.ts";
import { logConfigProblems } from "./ingress-nginx.ts";
import { Leadership } from "./leadership.ts";
import { measureObjects } from "./object-metrics.ts";
import { pages } from "./pages.ts";
import { definePipeline, type Pipeline, viewOf } from "./pipeline.ts";
import { Rebuilder } from "./rebuilder.ts";
import { SettingsPublisher } from "./settings-publisher.ts";
import { hintAtTlsShards } from "./tls-shards-hint.ts";
import { watchCluster } from "./watch-cluster.ts";
import { Watches } from "./watches.ts";

/** Runs one replica until the signal. */
export async function runController(
  version: string,
  settings: Settings,
  logger: Logger,
  signal: AbortSignal,
): Promise<void> {
  // Reports a wrong certificate path before anything else is tried.
  if (settings.xds.tls) readIdentity(settings.xds.tls);
  if (signal.aborted) return;
  // An exec plugin may take minutes.
  const stopped = once(signal, "abort").then(() => undefined);
  const credentials = await Promise.race([Credentials.load(settings.kubernetes), stopped]);
  if (!credentials) return;
  const { qps, burst, logsCalls } = settings.kubernetes;
  const clientOptions = { isReadOnly: settings.isShadow, logger: logsCalls ? logger : undefined };
  const client = new KubeClient(credentials, {
    ...clientOptions,
    throttle: qps ? new Throttle(qps, burst) : undefined,
  });
  // Every watch and every call in flight listens to the signal.
  setMaxListeners(0, signal);
  const metrics = new Metrics();
  metrics.watchProcess();
  metrics.buildInfo.set({ branch: "", revision: "", version }, 1);
  // A throttled replica would lose its Leases and certificates to its own status writes.
  const unthrottled = new KubeClient(credentials, clientOptions);
  const probe = new RefusalProbe(unthrottled, settings.kubernetes.watchNamespaces[0], signal);
  const context = { client, probe, logger, metrics, signal };
  const kube = { ...context, crds: new CrdWatch(context) };
  const leaseKube = { ...kube, client: unthrottled };
  await new Controller(settings, kube, leaseKube, ownNamespace(credentials.contextNamespace)).run();
}

/** Wires the parts together, and orders the start and the stop. */
class Controller {
  private readonly identity = newIdentity();
  private readonly events = new EventEmitter();
  private readonly pipeline: Pipeline;
  private readonly rebuilder: Rebuilder;
  private readonly delivery: Delivery;
  private readonly membership: Membership | undefined;
  private readonly dataPlanes: DataPlanes;
  private readonly publisher: SettingsPublisher;
  private readonly leadership: Leadership;
  private keyring: Keyring | undefined;
  private xds: XdsServer | undefined;
  private isLoaded = false;

  constructor(
    private readonly settings: Settings,
    private readonly kube: KubeContext,
    private readonly leaseKube: KubeContext,
    private readonly namespace: string,
  ) {
    const { logger, metrics } = kube;
    this.pipeline = definePipeline(settings, (subject, cause) => {
      metrics.internalErrors.inc();
      logger.error({ err: cause, subject }, "internal error");
    });
    const { model, translation, desiredConfigs } = this.pipeline;
    hintAtTlsShards(translation, settings, logger);
    const snapshot = new Snapshot(translation.resources);
    const loaded = once(this.events, "loaded").then(() => undefined);
    logConfigProblems(this.pipeline.ingressNginxProblems, loaded, logger);
    this.delivery = new Delivery(
      { model, translation, snapshot, settings, ownNamespace: namespace, logger, metrics },
      desiredConfigs,
      loaded,
    );
    this.rebuilder = new Rebuilder(
      this.pipeline,
      (namespace) => this.delivery.publish(namespace),
      metrics.rebuilds,
    );
    metrics.collectors.add(() => measureObjects(this.pipeline, viewOf(this.pipeline, settings), metrics));
    this.membership =
      settings.leaderElection.enabled && !settings.isShadow ? this.createMembership() : undefined;
    this.dataPlanes = new DataPlanes(kube, settings, namespace);
    const { pipeline, rebuilder, delivery, membership, identity, dataPlanes } = this;
    this.publisher = new SettingsPublisher(leaseKube, {
      settings,
      inputs: pipeline.inputs,
      identity,
      namespace,
    });
    this.leadership = new Leadership({
      kube,
      settings,
      pipeline,
      rebuilder,
      delivery,
      membership,
      dataPlanes,
      publisher: this.publisher,
      identity,
      namespace,
    });
  }

  async run(): Promise<void> {
    const { logger, metrics, signal } = this.kube;
    const stopped = signal.aborted ? Promise.resolve() : once(signal, "abort");
    const view = viewOf(this.pipeline, this.settings);
    const sources = {
      metrics,
      view,
      isLoaded: () => this.isLoaded,
      describeFleet: () => this.describeFleet(),
    };
    const http = await startHttpServers(pages(this.settings, sources), logger);

    await Promise.race([this.serveXds().then(() => this.load()), stopped]);
    const leases = signal.aborted || this.settings.isShadow ? undefined : this.joinReplicas();
    void this.runWebhook();
    await stopped;
    logger.info("stopping");
    this.leadership.set(false);
    this.xds?.close();
    await Promise.all([leases, this.publisher.released, http.close()]);
  }

  private async serveXds(): Promise<void> {
    const { address, port } = this.settings.xds;
    this.keyring = await openKeyring(this.settings, this.leaseKube, this.namespace);
    const mtls = this.keyring !== undefined;
    this.xds = new XdsServer(this.delivery, this.kube.logger);
    this.xds.addService(
      replicasService,
      collectReports(() => this.leadership.aggregator, mtls),
    );
    await this.xds.listen(address, port, this.keyring);
    this.kube.logger.info({ address, port, mtls }, "listening for Envoys");
  }

  private async load(): Promise<void> {
    const watches = new Watches(this.kube, {
      inputs: this.pipeline.inputs,
      settings: this.settings,
      rebuilder: this.rebuilder,
      ownNamespace: this.namespace,
      observe: (id, raw) => this.leadership.observe(id, raw),
    });
    const listed = watchCluster(watches, {
      onRecord: (owner, raw) => this.leadership.observeRecord(owner, raw),
      onGatewayApi: () => this.dataPlanes.watch(this.keyring),
    });
    await Promise.all([listed, this.leadership.lastHostGrants.watch(watches)]);
    this.rebuilder.start();
    this.isLoaded = true;
    this.events.emit("loaded");
    this.kube.logger.info("loaded the cluster, and serving it");
    if (this.settings.isShadow) this.kube.logger.info("this is a shadow, and writes nothing to the cluster");
  }

  private async runWebhook(): Promise<void> {
    const { settings, leaseKube: kube, namespace, pipeline, rebuilder, leadership } = this;
    if (!settings.webhook || kube.signal.aborted) return;
    // Loaded late, since it is off by default.
    const { Webhook } = await import("./webhook/index.ts");
    const isLeader = (): boolean => leadership.aggregator !== undefined;
    await new Webhook(settings.webhook, { kube, settings, namespace, pipeline, rebuilder, isLeader }).run();
  }

  /** Joins the other replicas and the leader election. Resolves once this replica has released its Leases. */
  private async joinReplicas(): Promise<void> {
    const { membership, identity, delivery, kube } = this;
    if (!membership) return this.leadership.set(true);

    let leader: string | undefined;
    const leaderAddress = (): string | undefined =>
      membership.others.find((one) => one.identity === leader)?.address;
    const credentials = (): ChannelCredentials =>
      this.keyring?.forReplica() ?? ChannelCredentials.createInsecure();
    reportToLeader({ identity, delivery, credentials, logger: kube.logger, leaderAddress }, kube.signal);

    const options = { ...this.settings.leaderElection, namespace: this.leaseNamespace, identity };
    const election = new Election(this.leaseKube, options, (holder) => {
      leader = holder;
      this.leadership.set(holder === identity);
    });
    const renewals = membership.run();
    // A leader must know whom to wait for before it calls anything ready.
    await Promise.race([membership.watch(), once(kube.signal, "abort")]);
    await Promise.all([election.run(), renewals]);
  }

  private get leaseNamespace(): string {
    return this.settings.leaderElection.namespace ?? this.namespace;
  }

  private createMembership(): Membership {
    const { xds, leaderElection, ready } = this.settings;
    const options = {
      namespace: this.leaseNamespace,
      group: leaderElection.name,
      identity: this.identity,
      address: advertisedAddress(xds.address, xds.port),
      renewPeriod: ready.vanishedWait / RENEWALS_PER_WAIT,
    };
    const { layouts } = this.delivery;
    const membership = new Membership(this.leaseKube, options, () => {
      const { envoys, joining, vanished } = this.delivery.envoyList;
      return { envoys: [...envoys, ...joining, ...vanished], unshardedFleets: layouts.onThisReplica };
    });
    // Ages count from our own last renewal, so that an outage of the API server changes no layout.
    layouts.onOtherReplicas = (): string[] =>
      membership.others
        .filter(({ renewedAt }) => membership.ownRenewedAt - renewedAt < ready.vanishedWait)
        .flatMap(({ unshardedFleets }) => unshardedFleets);
    return membership;
  }

  private describeFleet(): object {
    const { aggregator } = this.leadership;
    return {
      replica: this.identity,
      leads: Boolean(aggregator),
      ...describeFleet(this.delivery),
      ...aggregator?.describe(),
    };
  }
}

/** A replica may miss a few renewals before it is considered gone. */
const RENEWALS_PER_WAIT = 6;
