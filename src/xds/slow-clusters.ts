import {
  createResource,
  type Resource,
  type ResourceName,
  type ResourceType,
  type SlowWarming,
} from "../proto/resource.ts";
import { NamespaceTurns } from "./namespace-turns.ts";
import type { Outbox } from "./outbox.ts";
import { type Item, REMOVED, type Subscription } from "./subscription.ts";
import type { ResourceView } from "./view.ts";

/** How long a new cluster may keep Envoy from acknowledging others. */
const TURN = 1000;
/** Longer for a cluster that replaces one which is serving, since ending its wait early can fail its requests. */
const REPLACEMENT_TURN = 3000;
/** How long a new Envoy's listeners wait for these clusters. */
const LONGEST_START_DELAY = 3000;
/** An Envoy that takes longer than this to answer for other types is busy, and its clusters are not to blame. */
const BUSY_AFTER = 500;
/** Ends the version of a cluster that did not finish warming by itself, so that the next stream knows of it too. */
const CUT_SHORT = "~";

type SlowItem = Item & { readonly resource: Resource & { readonly warming: SlowWarming } };

interface Turn {
  readonly item: SlowItem;
  readonly isReplacement: boolean;
  since: number;
  isCutShort: boolean;
}

/** A cluster that Envoy uses, though its first lookup or probes may still be running. */
interface Unconfirmed {
  /** It was sent without its wait, so sending the original makes Envoy warm it afresh. */
  mayTakeTurn: boolean;
  /** When Envoy had acknowledged it. */
  ackedAt?: number;
}

export interface ClusterSender {
  /** Sends a cluster and its companions. Envoy gets `variant` in its place. */
  send(item: Item, variant?: Resource): void;
  /** Sends a resource whether or not Envoy has it. */
  push(name: ResourceName): void;
  confirmed(): void;
}

/**
 * Clusters that warm until a DNS server or a backend answers. While any cluster warms Envoy acknowledges none, and a new Envoy
 * does not start. So these warm one at a time, and a wait that outlasts its turn is ended. Such a cluster is confirmed only once
 * its lookup and probes must have ended. A new cluster that has to queue is sent without its wait meanwhile, so that it serves.
 */
export class SlowClusters {
  private readonly queue = new NamespaceTurns();
  private readonly unconfirmed = new Map<string, Unconfirmed>();
  private readonly postponed = new Set<string>();
  private turn: Turn | undefined;
  private startDelayedSince: number | undefined;

  constructor(
    private readonly subscriptions: Readonly<Record<ResourceType, Subscription>>,
    private readonly outbox: Outbox,
    private readonly view: ResourceView,
    private readonly sender: ClusterSender,
  ) {}

  isUnconfirmed(name: string): boolean {
    return this.unconfirmed.has(name);
  }

  /** Takes the marks off the versions that a reconnecting Envoy reports. */
  adopt(versions: Readonly<Record<string, string>>): Record<string, string> {
    const plain = Object.entries(versions).map(([name, version]) => {
      if (!version.endsWith(CUT_SHORT)) return [name, version];
      if (!this.unconfirmed.has(name)) this.unconfirmed.set(name, { mayTakeTurn: false });
      return [name, version.slice(0, -CUT_SHORT.length)];
    });
    return Object.fromEntries(plain);
  }

  /** Takes over the slow ones among clusters that are due, and returns the others. */
  admit(items: readonly Item[], isResumed: boolean): readonly Item[] {
    // While we do not know which clusters Envoy has, each must go as it is, so that Envoy skips those that it has.
    if (this.subscriptions.cluster.isAssumed) return items;
    const isInitializing = !isResumed && !this.subscriptions.listener.isStarted;
    for (const item of items.filter(isSlow)) {
      if (isInitializing) this.postponed.add(item.name);
      else this.enqueue(item);
    }
    return items.filter((item) => !isSlow(item));
  }

  /** Whether a new Envoy should get no listeners yet. */
  get delaysStart(): boolean {
    return this.startDelayedSince !== undefined;
  }

  /** Ends a turn that Envoy has answered, and starts the next. */
  advance(): void {
    this.endInitialization();
    if (this.turn?.item.state.inFlight === 0) this.endTurn(this.turn);
    this.endStartDelay();
    while (!this.turn) {
      const name = this.queue.take();
      if (name === undefined) return;
      const item = this.currentItem(name);
      if (item && this.needsTurn(item)) this.startTurn(item);
    }
  }

  /** To be called a few times a second. */
  tick(): void {
    const { turn } = this;
    if (turn && this.outbox.lag((type) => type !== "cluster") > BUSY_AFTER) turn.since = performance.now();
    if (turn && this.isOverdue(turn)) {
      this.queue.demote(turn.item.resource.warming.namespace);
      this.cutShort(turn);
    }
    for (const [name, entry] of this.unconfirmed) if (this.hasWaitedOut(name, entry)) this.confirm(name);
  }

  private enqueue(item: SlowItem): void {
    if (!this.turn && this.queue.isEmpty) {
      this.startTurn(item);
      return;
    }
    this.queue.add(item.resource.warming.namespace, item.name);
    if (!isInEnvoy(item)) this.sendWithoutWaiting(item);
  }

  private currentItem(name: string): SlowItem | undefined {
    const [state, resource] = [
      this.subscriptions.cluster.states.get(name),
      this.view.get({ type: "cluster", name }),
    ];
    const item = state && { name, state, resource };
    return item && isSlow(item) ? item : undefined;
  }

  private needsTurn({ name, state, resource }: SlowItem): boolean {
    return state.sent !== resource.version || Boolean(this.unconfirmed.get(name)?.mayTakeTurn);
  }

  private startTurn(item: SlowItem): void {
    const isReplacement = isInEnvoy(item) && !this.unconfirmed.has(item.name);
    if (this.unconfirmed.has(item.name)) this.unconfirmed.set(item.name, { mayTakeTurn: false });
    this.turn = { item, isReplacement, since: performance.now(), isCutShort: false };
    this.sender.send(item);
  }

  private endTurn({ item, isCutShort }: Turn): void {
    this.turn = undefined;
    if (!isCutShort) this.confirm(item.name);
  }

  private isOverdue({ item, isReplacement, since }: Turn): boolean {
    const waited = performance.now() - since;
    if (!isReplacement) return waited >= TURN;
    const othersWait = !this.queue.isEmpty || this.outbox.count("cluster") > item.state.inFlight;
    return othersWait && waited >= REPLACEMENT_TURN;
  }

  private cutShort(turn: Turn): void {
    const { name, state, resource } = turn.item;
    if (turn.isCutShort || state.inFlight === 0 || state.sent !== resource.version) return;
    turn.isCutShort = true;
    this.unconfirmed.set(name, { mayTakeTurn: false });
    // Envoy leaves a cluster with the same bytes alone, so the endpoints that have passed their probes serve at once.
    const { padEndpoints, withoutWaiting } = resource.warming;
    this.endWait(turn.item, padEndpoints ? resource.body : withoutWaiting(resource.body));
  }

  private sendWithoutWaiting(item: SlowItem): void {
    const { name, resource } = item;
    this.unconfirmed.set(name, { mayTakeTurn: true });
    // The padding ends the wait of every cluster that has these endpoints.
    if (this.turn && sharesEndpoints(resource, this.turn.item.resource)) this.cutShort(this.turn);
    this.endWait(item, resource.warming.withoutWaiting(resource.body));
  }

  private endWait(item: SlowItem, body: Buffer): void {
    const { resource } = item;
    this.sender.send(item, { ...resource, body, version: resource.version + CUT_SHORT });
    this.padEndpoints(resource);
  }

  /** The real endpoints follow at once. */
  private padEndpoints(cluster: SlowItem["resource"]): void {
    const real = this.view.get({ type: "endpoints", name: endpointsOf(cluster) ?? "" });
    const padded = real && cluster.warming.padEndpoints?.(real.body);
    if (!real || !padded) return;
    const [{ type, name }, { endpoints }] = [real, this.subscriptions];
    const items = [{ name, state: endpoints.stateOf(name), resource: createResource(type, name, padded) }];
    const isUnsolicited = !endpoints.isStarted;
    this.outbox.send({ type, items, revision: this.view.revision, isUnsolicited, onAnswer: () => undefined });
    this.sender.push(real);
  }

  private hasWaitedOut(name: string, entry: Unconfirmed): boolean {
    const item = this.currentItem(name);
    if (!item) return true;
    if (item.state.inFlight > 0) return false;
    entry.ackedAt ??= performance.now();
    return performance.now() - entry.ackedAt >= item.resource.warming.maxTime;
  }

  private confirm(name: string): void {
    if (this.unconfirmed.delete(name)) this.sender.confirmed();
  }

  /** An Envoy that asks for listeners has stopped waiting for clusters, and we can do that in its place. */
  private endInitialization(): void {
    if (this.postponed.size === 0 || !this.subscriptions.listener.isStarted) return;
    for (const name of this.postponed) this.subscriptions.cluster.invalidate(name);
    this.postponed.clear();
    this.startDelayedSince = performance.now();
  }

  private endStartDelay(): void {
    if (this.startDelayedSince === undefined) return;
    const isBusy = this.turn || this.unconfirmed.size > 0 || this.subscriptions.cluster.due.size > 0;
    if (isBusy && performance.now() - this.startDelayedSince < LONGEST_START_DELAY) return;
    this.startDelayedSince = undefined;
    // They are about to get requests, which a turn that is cut short could fail.
    for (const entry of this.unconfirmed.values()) entry.mayTakeTurn = false;
  }
}

function isSlow(item: Item): item is SlowItem {
  return item.resource?.warming !== undefined;
}

function isInEnvoy({ state }: Item): boolean {
  return state.sent !== REMOVED && (state.accepted !== undefined || state.inFlight > 0);
}

function endpointsOf(cluster: Resource): string | undefined {
  return cluster.companions?.find(({ type }) => type === "endpoints")?.name;
}

function sharesEndpoints(a: Resource, b: Resource): boolean {
  return endpointsOf(a) !== undefined && endpointsOf(a) === endpointsOf(b);
}
