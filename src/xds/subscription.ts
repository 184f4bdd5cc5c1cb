import type { Resource, ResourceType } from "../proto/resource.ts";
import { DueNames } from "./due-names.ts";
import { waitsForOtherListeners } from "./listener-order.ts";
import { ListenerRemovals } from "./listener-removals.ts";
import type { Nack, ResourceView } from "./view.ts";

/** The state of one resource on one stream. */
export class ResourceState {
  /** Asked for by name. */
  isSubscribed = false;
  /** The version last sent, or `REMOVED`. Clearing it causes a resend. */
  sent: string | undefined;
  accepted: string | undefined;
  /** The view's revision when the accepted version was sent. */
  acceptedAsOf = 0;
  rejected: { readonly version: string; readonly message: string } | undefined;
  /** How many responses with it are unanswered. */
  inFlight = 0;
  /** It was in a rejected batch, so it is sent alone until it is accepted. */
  sendAlone = false;
  /** Set while a newer version waits for those answers: the namespace that changed it. */
  changedBy: string | undefined;
}

export const REMOVED = "";

/** One resource in a response. Without `resource`, its removal. */
export interface Item {
  readonly name: string;
  readonly state: ResourceState;
  readonly resource: Resource | undefined;
}

export interface SubscriptionRequest {
  readonly subscribe: readonly string[];
  readonly unsubscribe: readonly string[];
  readonly initialVersions: Readonly<Record<string, string>>;
}

const wildcardTypes: ReadonlySet<ResourceType> = new Set(["cluster", "listener", "scope"]);

/**
 * A NACK rejects a whole response and seldom names the culprit, so resources that users write are sent one to a response. The
 * exception is the first response to a new Envoy, which ends its wait for that type.
 */
const batchedTypes: ReadonlySet<ResourceType> = new Set(["endpoints", "scope"]);

/**
 * Envoy loads every version that it is sent, and these can be large and change often. So the next version waits for the answer to
 * the last. Clusters and secrets cannot wait, because what is sent after them relies on them.
 */
const oneVersionAtATime: ReadonlySet<ResourceType> = new Set(["endpoints", "routes"]);

/** One type of resource on one stream: what Envoy wants, what it has, and what is still to be sent. */
export class Subscription {
  readonly states = new Map<string, ResourceState>();
  /** Names that may differ from what was sent. */
  readonly due = new DueNames();
  /** Names that Envoy asked for and has not had yet. Whatever needs them is still warming. */
  readonly awaited = new Set<string>();
  isStarted = false;
  /** A wildcard request must be answered even with nothing. */
  owesFirstResponse = false;
  hasFirstAnswer = false;
  /** We act on a wildcard request that Envoy has not sent yet. */
  isAssumed = false;
  private readonly removals = new ListenerRemovals();
  private isWildcard = false;
  private isFresh = false;

  constructor(
    readonly type: ResourceType,
    private readonly view: ResourceView,
    /** Returns true to delay the removal of a resource that Envoy may still be using. */
    private readonly retires: (name: string, state: ResourceState) => boolean,
  ) {}

  apply(request: SubscriptionRequest): void {
    const isFirst = !this.isStarted;
    if (isFirst) this.start(request);
    else if (this.isAssumed) this.adopt(Object.entries(request.initialVersions));
    this.isAssumed = false;
    for (const name of request.subscribe) {
      if (name === "*") this.subscribeToAll();
      else this.subscribe(name, isFirst);
    }
    for (const name of request.unsubscribe) this.unsubscribe(name);
  }

  /** Starts as if Envoy had asked for all resources and had none. Its real request later adds those that the view lacks. */
  assumeWildcard(): void {
    this.start({ subscribe: [], unsubscribe: [], initialVersions: {} });
    this.isAssumed = true;
  }

  /** The view has changed under this name. */
  invalidate(name: string, namespace = ""): void {
    const state = this.states.get(name);
    if (state?.inFlight && oneVersionAtATime.has(this.type)) state.changedBy = namespace;
    else if (this.isWildcard || state) this.due.add(name, namespace);
  }

  /** Envoy has ACKed or NACKed a response with this item. */
  noteAnswer({ name, state }: Item): void {
    if (--state.inFlight > 0 || state.changedBy === undefined) return;
    this.due.add(name, state.changedBy);
    state.changedBy = undefined;
  }

  stateOf(name: string): ResourceState {
    let state = this.states.get(name);
    if (!state) {
      state = new ResourceState();
      this.states.set(name, state);
    }
    return state;
  }

  private wants(state: ResourceState): boolean {
    return this.isWildcard || state.isSubscribed;
  }

  resend(name: string): void {
    const state = this.states.get(name);
    if (!state) return;
    state.sent = undefined;
    this.due.add(name);
  }

  /** Envoy no longer has what it once accepted. */
  forget(name: string): void {
    this.stateOf(name).accepted = undefined;
    this.resend(name);
  }

  accept({ name, state, resource }: Item, revision: number): void {
    this.awaited.delete(name);
    // Envoy ACKs a secret that it has just rejected, without applying it.
    if (this.type === "secret" && resource && resource.version === state.rejected?.version) return;
    state.accepted = resource?.version;
    state.acceptedAsOf = revision;
    state.rejected = undefined;
    state.sendAlone = false;
    // Envoy drops a resource that it did not subscribe to, even if it ACKs it.
    const isGone = !this.wants(state) || (state.sent === REMOVED && !state.isSubscribed);
    if (isGone && state.inFlight === 0) this.states.delete(name);
  }

  /** For a resource that may or may not have caused a NACK. */
  retryAlone({ name, state }: Item): void {
    state.sendAlone = true;
    this.resend(name);
  }

  reject({ name, state, resource }: Item, message: string, notify: (nack: Nack) => void): void {
    this.awaited.delete(name);
    if (!resource) return;
    state.rejected = { version: resource.version, message };
    notify({ type: this.type, name, ...state.rejected });
  }

  /** The items of the next response, if one is due. */
  takeNext(): Item[] | undefined {
    const isFirst = this.owesFirstResponse;
    const mayBatch = batchedTypes.has(this.type) || (isFirst && this.isFresh);
    const items: Item[] = [];
    for (const name of this.due) {
      if (this.type === "listener" && !mayBatch && this.listenerWaits(name)) continue;
      const isAlone = !mayBatch || Boolean(this.states.get(name)?.sendAlone);
      if (isAlone && items.length > 0) break;
      this.due.delete(name);
      const item = this.itemFor(name);
      if (item) items.push(item);
      if (item && this.type === "listener") this.removals.noteSent(name, item.resource);
      if (item && isAlone) break;
    }
    this.owesFirstResponse = false;
    return items.length > 0 || isFirst ? items : undefined;
  }

  private listenerWaits(name: string): boolean {
    if (waitsForOtherListeners(name, this, this.view)) return true;
    const listener = this.view.get({ type: "listener", name });
    return listener !== undefined && this.removals.waitsForMore(listener, this.states.get(name)?.accepted);
  }

  private start({ subscribe, initialVersions }: SubscriptionRequest): void {
    const known = Object.entries(initialVersions);
    this.isStarted = true;
    this.isFresh = known.length === 0;
    this.adopt(known);
    if (subscribe.length === 0) this.subscribeToAll();
  }

  /** Records the versions that Envoy says it has. For a name that this stream has dealt with, our own record is newer. */
  private adopt(known: readonly (readonly [name: string, version: string])[]): void {
    for (const [name, version] of known) {
      if (this.isAssumed && this.states.has(name)) continue;
      Object.assign(this.stateOf(name), { sent: version, accepted: version });
      this.due.add(name);
    }
  }

  private subscribeToAll(): void {
    if (!wildcardTypes.has(this.type)) return;
    this.isWildcard = true;
    this.owesFirstResponse = true;
    for (const name of this.view.names(this.type)) this.due.add(name);
  }

  private subscribe(name: string, isFirstRequest: boolean): void {
    const state = this.stateOf(name);
    // What we pushed unasked crosses this request on the wire, and answers it.
    const isOnItsWay = !state.isSubscribed && state.inFlight > 0 && state.sent !== undefined;
    state.isSubscribed = true;
    if (state.accepted === undefined) this.awaited.add(name);
    // It may still have changed since, unnoticed while nobody asked for it.
    if (isFirstRequest || isOnItsWay) this.due.add(name);
    else this.resend(name);
  }

  private unsubscribe(name: string): void {
    if (name === "*") this.isWildcard = false;
    this.states.delete(name);
    this.awaited.delete(name);
    if (this.isWildcard) this.due.add(name);
    else this.due.delete(name);
  }

  private itemFor(name: string): Item | undefined {
    const resource = this.view.get({ type: this.type, name });
    const state = resource && this.isWildcard ? this.stateOf(name) : this.states.get(name);
    if (!state || !this.wants(state)) return undefined;
    if (resource) return resource.version === state.sent ? undefined : { name, state, resource };

    if (state.sent === REMOVED || this.retires(name, state)) return undefined;
    const placeholder = this.view.placeholder({ type: this.type, name });
    return placeholder && placeholder.version === state.sent
      ? undefined
      : { name, state, resource: placeholder };
  }
}
