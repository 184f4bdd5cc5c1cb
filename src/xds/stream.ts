import { createResource, type ResourceName, type ResourceType } from "../proto/resource.ts";
import { Outbox, type Response } from "./outbox.ts";
import { Retirement } from "./retirement.ts";
import { type Holding, type Item, REMOVED, Subscription } from "./subscription.ts";
import { type Peer, type Refusal, type ResourceView, UNKNOWN_VERSION } from "./view.ts";
import { PROMPT, WarmingWatch } from "./warming.ts";
import type { Request, Wire } from "./wire.ts";

export interface StreamObserver {
  /** Envoy has said something, so what it holds may have changed. */
  answered(): void;
  refused(refusal: Refusal): void;
  closed(): void;
}

/** Nothing is sent ahead of what it needs: routes do not wait for their clusters. */
const SEND_ORDER: readonly ResourceType[] = [
  "runtime",
  "cluster",
  "endpoints",
  "secret",
  "listener",
  "scope",
  "routes",
];
const BLIND_RESPONSE_LIFETIME = 60_000;

/** One Envoy's delta ADS stream: sends what differs from its view, and keeps track of the answers. */
export class EnvoyStream {
  /** It came with configuration from an earlier stream. */
  isResumed = false;
  private readonly subscriptions: Readonly<Record<ResourceType, Subscription>>;
  private readonly outbox: Outbox;
  private readonly retirement = new Retirement();
  private readonly warming: WarmingWatch;
  private gatheringSince: number | undefined;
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
      new Subscription(type, view, (name, holding) => this.keepsForNow(type, name, holding)),
    ];
    this.subscriptions = Object.fromEntries(SEND_ORDER.map(subscription)) as Record<
      ResourceType,
      Subscription
    >;
    this.outbox = new Outbox(wire);
    this.warming = new WarmingWatch(this.outbox, warmingTimeout);
  }

  /** Its listeners have all that they wait for, so what it has accepted is also what it serves. */
  get isWarm(): boolean {
    const { listener, scope, routes, secret } = this.subscriptions;
    const hasScopes = !scope.isStarted || scope.hasFirstAnswer;
    return listener.hasFirstAnswer && hasScopes && routes.awaited.size === 0 && secret.awaited.size === 0;
  }

  /** It has answered for all that it should have. */
  get isCaughtUp(): boolean {
    const nothingIsDue = Object.values(this.subscriptions).every(({ due }) => due.size === 0);
    return this.isWarm && nothingIsDue && this.outbox.owed().next().done === true;
  }

  /** How long its oldest unanswered response has waited, in milliseconds. */
  get lag(): number {
    return this.outbox.lag(() => true);
  }

  /** Whether it has accepted a version of this resource that was current at or after that revision. It owes none that is withheld. */
  holds({ type, name }: ResourceName, since: number): boolean {
    const current = this.view.get({ type, name });
    if (!current) return true;
    const holding = this.subscriptions[type].holdings.get(name);
    if (holding?.accepted === undefined) return false;
    return holding.acceptedAsOf >= since || (holding.inFlight === 0 && holding.accepted === current.version);
  }

  /** The resources that it has not answered for. */
  *unanswered(): Generator<ResourceName> {
    for (const { type, items } of this.outbox.owed()) {
      for (const { name } of items) yield { type, name };
    }
  }

  invalidate({ type, name }: ResourceName): void {
    this.subscriptions[type].invalidate(name);
  }

  /** Sends a refused resource once more, for a fresh verdict. */
  retry({ type, name }: ResourceName): void {
    const holding = this.subscriptions[type].holdings.get(name);
    if (!holding?.refused) return;
    holding.refused = undefined;
    this.subscriptions[type].resend(name);
  }

  /** The resources that it has refused and has had no better version of. */
  *refusals(): Generator<Refusal> {
    for (const { type, holdings } of Object.values(this.subscriptions)) {
      for (const [name, { refused }] of holdings) if (refused) yield { type, name, ...refused };
    }
  }

  /** Whether that refusal is still its last word on the resource. */
  stillRefuses({ type, name, version }: Refusal): boolean {
    return this.subscriptions[type].holdings.get(name)?.refused?.version === version;
  }

  /** The view's revision at which it last accepted this resource. */
  acceptedAsOf({ type, name }: ResourceName): number {
    return this.subscriptions[type].holdings.get(name)?.acceptedAsOf ?? 0;
  }

  receive(request: Request): void {
    const subscription = this.subscriptions[request.type];
    const held = subscription.isStarted ? [] : Object.keys(request.initialVersions);
    const opensStream = SEND_ORDER.every((type) => !this.subscriptions[type].isStarted);
    subscription.apply(request);
    if (held.length > 0) this.resume(subscription, held, opensStream);

    const response = request.nonce === undefined ? undefined : this.outbox.take(request.nonce);
    if (response) this.settle(response, request.refusal);
    this.observer.answered();
    this.scheduleFlush();
  }

  /**
   * Sends these bytes under a resource's name to hear what Envoy says, and gives its refusal.
   * The bytes should be ones that it cannot accept. If it does, the real resource follows.
   */
  async probe({ type, name }: ResourceName, body: Buffer): Promise<string | undefined> {
    const subscription = this.subscriptions[type];
    const items = [
      { name, holding: subscription.holdingOf(name), resource: createResource(type, name, body) },
    ];
    const refusal = await new Promise<string | undefined>((onAnswer) => {
      if (this.isClosed) onAnswer(undefined);
      else this.outbox.send({ type, items, revision: this.view.revision, isBlind: false, onAnswer });
    });
    if (this.isClosed) throw new StreamClosed();
    if (refusal === undefined) subscription.forget(name);
    return refusal;
  }

  flush(): void {
    if (this.isClosed || this.gatheringSince !== undefined) return;
    for (const type of SEND_ORDER) {
      while (this.outbox.hasRoom && this.maySend(type)) {
        const items = this.subscriptions[type].takeNext();
        if (!items) break;
        this.deliver(type, items);
      }
    }
  }

  /** To be called a few times a second. */
  tick(): void {
    if (performance.now() - (this.gatheringSince ?? Infinity) > PROMPT) this.gatheringSince = undefined;
    this.outbox.forgetBlindOlderThan(BLIND_RESPONSE_LIFETIME);
    this.removeClusters(
      [...this.retirement.takeDue(this.hasCurrentRoutes)].filter((name) => this.isRetired(name)),
    );
    // Removing a stuck cluster is the only way to make Envoy answer again.
    const stuck = this.warming.findStuck();
    if (stuck) this.removeClusters(stuck.items.map((item) => item.name));
    this.freeStart();
    this.flush();
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    for (const response of this.outbox.owed()) response.onAnswer?.(undefined);
    this.observer.closed();
  }

  private resume(subscription: Subscription, held: readonly string[], opensStream: boolean): void {
    this.isResumed = true;
    // An Envoy that does not ask for clusters has one warming from before, and it waits for endpoints.
    if (subscription.type === "endpoints" && !this.subscriptions.cluster.isStarted) {
      for (const name of held) subscription.resend(name);
    }
    if (!opensStream) return;
    // Envoy sends all its first requests before it reads anything, in no useful order. Once it has
    // answered this empty response we know all that it holds, and can send the rest in the right order.
    this.gatheringSince = performance.now();
    const onAnswer = (): void => {
      this.gatheringSince = undefined;
    };
    this.outbox.send({
      type: subscription.type,
      items: [],
      revision: this.view.revision,
      isBlind: false,
      onAnswer,
    });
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
    // A listener that is replaced while it warms never serves, so each gets to finish first.
    if (type !== "listener" || this.subscriptions.listener.owesFirstResponse) return true;
    return this.isWarm && this.outbox.count("listener") === 0;
  }

  private deliver(type: ResourceType, items: readonly Item[]): void {
    const [first] = items;
    this.send(type, items);
    if (type === "cluster") for (const item of items) this.warming.allowFor(item);
    // A new Envoy asks for what its first batch needs, and drops what comes before that.
    if (type !== "cluster" || !first || items.length > 1) return;
    for (const companion of first.resource?.companions ?? []) this.push(companion);
  }

  /** A new or changed cluster warms until its endpoints arrive, even unchanged ones, and Envoy may not ask. */
  private push({ type, name }: ResourceName): void {
    const resource = this.view.get({ type, name });
    if (!resource) return;
    const subscription = this.subscriptions[type];
    const holding = subscription.holdingOf(name);
    if (holding.refused?.version === resource.version) return;
    if (subscription.isStarted) this.send(type, [{ name, holding, resource }]);
    else
      this.outbox.send({
        type,
        items: [{ name, holding, resource }],
        revision: this.view.revision,
        isBlind: true,
      });
  }

  private send(type: ResourceType, items: readonly Item[]): void {
    for (const { holding, resource } of items) {
      holding.sent = resource?.version ?? REMOVED;
      holding.inFlight++;
    }
    this.outbox.send({ type, items, revision: this.view.revision, isBlind: false });
  }

  private settle(response: Response, refusal: string | undefined): void {
    if (response.onAnswer) {
      response.onAnswer(refusal);
      return;
    }
    if (response.isBlind && refusal === undefined) return;
    const subscription = this.subscriptions[response.type];
    const stuckMessage = `the cluster was still warming after ${this.warmingTimeout / 1000} s`;
    const fault = refusal ?? (this.warming.hasGivenUp(response) ? stuckMessage : undefined);
    const isCertain =
      response.items.length === 1 && (refusal !== undefined || this.warming.isCulprit(response));
    for (const item of response.items) {
      if (!response.isBlind) item.holding.inFlight--;
      if (subscription.holdings.get(item.name) !== item.holding) continue;
      if (fault === undefined) subscription.accept(item, response.revision);
      else if (!isCertain) subscription.retryAlone(item);
      else subscription.refuse(item, fault, (refusal) => this.observer.refused(refusal));
    }
    subscription.hasFirstAnswer = true;
  }

  /** Whether Envoy keeps, for now, something that is gone from the view. */
  private keepsForNow(type: ResourceType, name: string, holding: Holding): boolean {
    if (type === "cluster" && !holding.refused) this.retirement.add(name);
    if (type === "cluster") return !holding.refused;
    // These go when their last user does, and until then that user needs them.
    return (type === "endpoints" || type === "secret") && holding.sent !== undefined;
  }

  private get hasCurrentRoutes(): boolean {
    const { listener, routes } = this.subscriptions;
    const isAnswering = this.outbox.lag((type) => type === "listener" || type === "routes") < PROMPT;
    return isAnswering && listener.due.size === 0 && routes.due.size === 0;
  }

  /** With its clusters gone, a starting Envoy starts. They then return one by one, which shows the stuck one. */
  private freeStart(): void {
    const { cluster, endpoints, listener } = this.subscriptions;
    // Other clients may want clusters and no listeners.
    const isStartingEnvoy =
      this.peer.version !== UNKNOWN_VERSION && endpoints.isStarted && !listener.isStarted;
    if (!isStartingEnvoy || this.isResumed || !this.warming.isStuckStarting(cluster.holdings.size)) return;
    const names = [...cluster.holdings.keys()];
    this.removeClusters(names);
    for (const name of names) cluster.resend(name);
  }

  private isRetired(name: string): boolean {
    return this.subscriptions.cluster.holdings.has(name) && !this.view.get({ type: "cluster", name });
  }

  private removeClusters(names: readonly string[]): void {
    const { cluster } = this.subscriptions;
    const removals = names.map((name) => ({ name, holding: cluster.holdingOf(name), resource: undefined }));
    if (removals.length > 0) this.send("cluster", removals);
  }
}

export class StreamClosed extends Error {}
