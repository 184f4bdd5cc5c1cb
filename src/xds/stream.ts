import {
  createResource,
  type Resource,
  type ResourceName,
  type ResourceType,
  resourceKey,
} from "../proto/resource.ts";
import { Outbox, type Response } from "./outbox.ts";
import { Resumption } from "./resumption.ts";
import { Retirement } from "./retirement.ts";
import { SlowClusters } from "./slow-clusters.ts";
import { type Item, REMOVED, type ResourceState, Subscription } from "./subscription.ts";
import { type Nack, type Peer, type ResourceView, UNKNOWN_VERSION } from "./view.ts";
import { LATE_AFTER, WarmingWatch } from "./warming.ts";
import type { Request, Wire } from "./wire.ts";

export interface StreamObserver {
  /** Envoy has sent a request, so what it has acknowledged may have changed. */
  answered(): void;
  rejected(nack: Nack): void;
  closed(): void;
}

/** Dependencies are sent first, because routes do not wait for their clusters. */
const SEND_ORDER: readonly ResourceType[] = [
  "runtime",
  "cluster",
  "endpoints",
  "secret",
  "listener",
  "scope",
  "routes",
];
const UNSOLICITED_RESPONSE_LIFETIME = 60_000;

/** One Envoy's delta ADS stream: sends what differs from its view, and tracks ACKs and NACKs. */
export class EnvoyStream {
  private readonly subscriptions: Readonly<Record<ResourceType, Subscription>>;
  private readonly outbox: Outbox;
  private readonly retirement = new Retirement();
  private readonly warming: WarmingWatch;
  private readonly slowClusters: SlowClusters;
  private readonly resumption: Resumption;
  private isFlushScheduled = false;
  private isClosed = false;

  constructor(
    readonly peer: Peer,
    wire: Wire,
    private readonly view: ResourceView,
    private readonly observer: StreamObserver,
    private readonly warmingTimeout: number,
  ) {
    const subscription = (type: ResourceType): [ResourceType, Subscription] => [
      type,
      new Subscription(type, view, (name, state) => this.keepsForNow(type, name, state)),
    ];
    this.subscriptions = Object.fromEntries(SEND_ORDER.map(subscription)) as Record<
      ResourceType,
      Subscription
    >;
    this.outbox = new Outbox(wire);
    this.warming = new WarmingWatch(this.outbox, warmingTimeout);
    this.slowClusters = new SlowClusters(this.subscriptions, this.outbox, view, {
      send: (item, variant) => this.deliver("cluster", [item], variant),
      push: (name) => this.push(name),
      confirmed: () => observer.answered(),
    });
    this.resumption = new Resumption(this.subscriptions, this.outbox, view);
  }

  /** Envoy connected with configuration from an earlier stream. */
  get isResumed(): boolean {
    return this.resumption.isResumed;
  }

  /** The listeners that Envoy has, or is being sent. */
  get listenerNames(): string[] {
    return [...this.subscriptions.listener.states.keys()];
  }

  /** No listener is warming, so what Envoy has accepted is also what it serves. */
  get isWarm(): boolean {
    const { listener, scope, routes, secret } = this.subscriptions;
    const hasScopes = !scope.isStarted || scope.hasFirstAnswer;
    return listener.hasFirstAnswer && hasScopes && routes.awaited.size === 0 && secret.awaited.size === 0;
  }

  /** Envoy has ACKed or NACKed everything that it should have. */
  get isCaughtUp(): boolean {
    const nothingIsDue = Object.values(this.subscriptions).every(({ due }) => due.size === 0);
    return this.isWarm && nothingIsDue && this.outbox.pending().next().done === true;
  }

  /** How long its oldest unanswered response has waited, in milliseconds. */
  get lag(): number {
    return this.outbox.lag(() => true);
  }

  /** Whether Envoy has accepted a version of this resource that was current at or after revision `since`. A withheld resource counts. */
  hasAcked({ type, name }: ResourceName, since: number): boolean {
    const current = this.view.get({ type, name });
    if (!current) return true;
    if (type === "cluster" && this.slowClusters.isUnconfirmed(name)) return false;
    const state = this.subscriptions[type].states.get(name);
    if (state?.accepted === undefined) return false;
    return state.acceptedAsOf >= since || (state.inFlight === 0 && state.accepted === current.version);
  }

  /** The resources that Envoy has not ACKed or NACKed yet. */
  *unanswered(): Generator<ResourceName> {
    for (const { type, items } of this.outbox.pending()) {
      for (const { name } of items) yield { type, name };
    }
  }

  /** The namespaces that cause changes take turns. */
  invalidate({ type, name }: ResourceName, namespace?: string): void {
    this.subscriptions[type].invalidate(name, namespace);
  }

  /** Sends a rejected resource again. */
  retry({ type, name }: ResourceName): void {
    const state = this.subscriptions[type].states.get(name);
    if (!state?.rejected) return;
    state.rejected = undefined;
    this.subscriptions[type].resend(name);
  }

  /** The resources whose last response from Envoy was a NACK. */
  *nacks(): Generator<Nack> {
    for (const { type, states } of Object.values(this.subscriptions)) {
      for (const [name, { rejected }] of states) if (rejected) yield { type, name, ...rejected };
    }
  }

  /** Whether this NACK is still Envoy's last response to the resource. */
  stillRejects({ type, name, version }: Nack): boolean {
    return this.subscriptions[type].states.get(name)?.rejected?.version === version;
  }

  /** The view's revision at which it last accepted this resource. */
  acceptedAsOf({ type, name }: ResourceName): number {
    return this.subscriptions[type].states.get(name)?.acceptedAsOf ?? 0;
  }

  receive(request: Request): void {
    const subscription = this.subscriptions[request.type];
    const resumes = !subscription.isStarted && Object.keys(request.initialVersions).length > 0;
    const opensStream = SEND_ORDER.every((type) => !this.subscriptions[type].isStarted);
    const initialVersions =
      request.type === "cluster" ? this.slowClusters.adopt(request.initialVersions) : request.initialVersions;
    subscription.apply({ ...request, initialVersions });
    this.resumption.isResumed ||= resumes;
    if (resumes && opensStream) this.resumption.gather(request.type);

    const response = request.nonce === undefined ? undefined : this.outbox.take(request.nonce);
    if (response) this.settle(response, request.nack);
    this.observer.answered();
    this.scheduleFlush();
  }

  /**
   * Sends these bytes under a resource's name, and returns Envoy's NACK message. They should be invalid: if Envoy accepts them,
   * the real resource is sent again.
   */
  async probe({ type, name }: ResourceName, body: Buffer): Promise<string | undefined> {
    const subscription = this.subscriptions[type];
    const items = [{ name, state: subscription.stateOf(name), resource: createResource(type, name, body) }];
    const nack = await new Promise<string | undefined>((onAnswer) => {
      if (this.isClosed) onAnswer(undefined);
      else this.outbox.send({ type, items, revision: this.view.revision, isUnsolicited: false, onAnswer });
    });
    if (this.isClosed) throw new StreamClosed();
    if (nack === undefined) subscription.forget(name);
    return nack;
  }

  flush(): void {
    if (this.isClosed || this.resumption.isGathering) return;
    if (this.isEnvoy) this.resumption.subscribeIfCdsIsPaused();
    this.slowClusters.advance();
    for (const type of SEND_ORDER) {
      while (this.outbox.hasRoom && this.maySend(type)) {
        const isOwed = this.subscriptions[type].owesFirstResponse;
        const due = this.subscriptions[type].takeNext();
        if (!due) break;
        const items = type === "cluster" && this.isEnvoy ? this.slowClusters.admit(due, this.isResumed) : due;
        if (isOwed || items.length > 0) this.deliver(type, items);
      }
    }
  }

  /** To be called a few times a second. */
  tick(): void {
    this.outbox.forgetUnsolicitedOlderThan(UNSOLICITED_RESPONSE_LIFETIME);
    this.removeClusters(
      [...this.retirement.takeDue(this.hasCurrentRoutes)].filter((name) => this.isRetired(name)),
    );
    // Removing a stuck cluster is the only way to make Envoy answer again. One from an earlier stream cannot be identified.
    const stuck = this.subscriptions.cluster.isAssumed ? undefined : this.warming.findStuck();
    if (stuck) this.removeClusters(stuck.items.map((item) => item.name));
    this.slowClusters.tick();
    this.unblockInit();
    this.flush();
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    for (const response of this.outbox.pending()) response.onAnswer?.(undefined);
    this.observer.closed();
  }

  /** Other clients may want only some types. */
  private get isEnvoy(): boolean {
    return this.peer.version !== UNKNOWN_VERSION;
  }

  /** Several requests often arrive together, and one flush serves them all. */
  private scheduleFlush(): void {
    if (this.isFlushScheduled) return;
    this.isFlushScheduled = true;
    setImmediate(() => {
      this.isFlushScheduled = false;
      this.flush();
    });
  }

  private maySend(type: ResourceType): boolean {
    if (type === "routes") return this.outbox.hasRoomForRoutes;
    if (type === "listener" && this.slowClusters.delaysStart) return false;
    // A listener that is replaced while it warms never serves, so each gets to finish first.
    if (type !== "listener" || this.subscriptions.listener.owesFirstResponse) return true;
    return this.isWarm && this.outbox.count("listener") === 0;
  }

  private deliver(type: ResourceType, items: readonly Item[], variant?: Resource): void {
    this.send(type, items, variant);
    if (type !== "cluster") return;
    // A new Envoy asks for what its first batch needs, and drops what comes before that.
    if (items.length > 1 && !this.isResumed) return;
    const companions = items.flatMap(({ resource }) => resource?.companions ?? []);
    for (const companion of new Map(companions.map((one) => [resourceKey(one), one])).values())
      this.push(companion);
  }

  /** A new or changed cluster warms until its endpoints arrive, even unchanged ones, and Envoy may not ask. */
  private push({ type, name }: ResourceName): void {
    const resource = this.view.get({ type, name });
    if (!resource) return;
    const subscription = this.subscriptions[type];
    const state = subscription.stateOf(name);
    if (state.rejected?.version === resource.version) return;
    if (subscription.isStarted) this.send(type, [{ name, state, resource }]);
    else
      this.outbox.send({
        type,
        items: [{ name, state, resource }],
        revision: this.view.revision,
        isUnsolicited: true,
      });
  }

  private send(type: ResourceType, items: readonly Item[], variant?: Resource): void {
    for (const { state, resource } of items) {
      state.sent = resource?.version ?? REMOVED;
      state.inFlight++;
    }
    const written = variant && items.map((item) => ({ ...item, resource: variant }));
    this.outbox.send({ type, items, revision: this.view.revision, isUnsolicited: false }, written);
  }

  private settle(response: Response, nack: string | undefined): void {
    if (response.onAnswer) {
      response.onAnswer(nack);
      return;
    }
    if (response.isUnsolicited && nack === undefined) return;
    const subscription = this.subscriptions[response.type];
    const stuckMessage = `the cluster was still warming after ${this.warmingTimeout / 1000} s`;
    const fault = nack ?? (this.warming.hasGivenUp(response) ? stuckMessage : undefined);
    const isCertain = response.items.length === 1 && (nack !== undefined || this.warming.isCulprit(response));
    for (const item of response.items) {
      if (!response.isUnsolicited) subscription.noteAnswer(item);
      if (subscription.states.get(item.name) !== item.state) continue;
      if (fault === undefined) subscription.accept(item, response.revision);
      else if (!isCertain) subscription.retryAlone(item);
      else subscription.reject(item, fault, (nack) => this.observer.rejected(nack));
    }
    subscription.hasFirstAnswer = true;
  }

  /** Whether to delay the removal of a resource that is gone from the view. */
  private keepsForNow(type: ResourceType, name: string, state: ResourceState): boolean {
    if (type === "cluster" && !state.rejected) this.retirement.add(name);
    if (type === "cluster") return !state.rejected;
    // These go when their last user does, and until then that user needs them.
    return (type === "endpoints" || type === "secret") && state.sent !== undefined;
  }

  private get hasCurrentRoutes(): boolean {
    const { listener, routes } = this.subscriptions;
    const isAnswering = this.outbox.lag((type) => type === "listener" || type === "routes") < LATE_AFTER;
    return isAnswering && listener.due.size === 0 && routes.due.size === 0;
  }

  /** Unblocks an Envoy that is stuck initializing by removing its clusters. Sending them back one by one shows the stuck one. */
  private unblockInit(): void {
    const { cluster, endpoints, listener } = this.subscriptions;
    const isStarting = this.isEnvoy && endpoints.isStarted && !listener.isStarted;
    if (!isStarting || this.isResumed || !this.warming.isStuckStarting(cluster.states.size)) return;
    const names = [...cluster.states.keys()];
    this.removeClusters(names);
    for (const name of names) cluster.resend(name);
  }

  private isRetired(name: string): boolean {
    return this.subscriptions.cluster.states.has(name) && !this.view.get({ type: "cluster", name });
  }

  private removeClusters(names: readonly string[]): void {
    const { cluster } = this.subscriptions;
    const removals = names.map((name) => ({ name, state: cluster.stateOf(name), resource: undefined }));
    if (removals.length > 0) this.send("cluster", removals);
  }
}

export class StreamClosed extends Error {}
