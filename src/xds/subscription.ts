import type { Resource, ResourceType } from "../proto/resource.ts";
import type { Refusal, ResourceView } from "./view.ts";

/** What one Envoy has of one resource. */
export class Holding {
  /** Asked for by name. */
  isSubscribed = false;
  /** The version last sent, or `REMOVED`. Forgetting it has the resource sent again. */
  sent: string | undefined;
  accepted: string | undefined;
  /** The view's revision when the accepted version was sent. */
  acceptedAsOf = 0;
  refused: { readonly version: string; readonly message: string } | undefined;
  /** How many responses with it are unanswered. */
  inFlight = 0;
  /** It was in a refused batch, so it travels alone until it is accepted. */
  travelsAlone = false;
}

export const REMOVED = "";

/** One resource in a response. Without `resource`, its removal. */
export interface Item {
  readonly name: string;
  readonly holding: Holding;
  readonly resource: Resource | undefined;
}

export interface SubscriptionRequest {
  readonly subscribe: readonly string[];
  readonly unsubscribe: readonly string[];
  readonly initialVersions: Readonly<Record<string, string>>;
}

const wildcardTypes: ReadonlySet<ResourceType> = new Set(["cluster", "listener", "scope"]);

/**
 * A refusal costs the neighbours in its response, and seldom names the culprit, so what users write
 * travels alone. The exception is the first answer to a new Envoy, which ends its wait for that type.
 */
const batchedTypes: ReadonlySet<ResourceType> = new Set(["endpoints", "scope"]);

/** One type of resource on one stream: what Envoy wants, what it has, and what is due to it. */
export class Subscription {
  readonly holdings = new Map<string, Holding>();
  /** Names that may differ from what was sent. */
  readonly due = new Set<string>();
  /** Names that Envoy asked for and has not had yet. Whatever needs them is still warming. */
  readonly awaited = new Set<string>();
  isStarted = false;
  /** A wildcard request must be answered even with nothing. */
  owesFirstResponse = false;
  hasFirstAnswer = false;
  private isWildcard = false;
  private isFresh = false;

  constructor(
    readonly type: ResourceType,
    private readonly view: ResourceView,
    /** Gives true to take over the removal of something that Envoy may still be using. */
    private readonly retires: (name: string, holding: Holding) => boolean,
  ) {}

  apply(request: SubscriptionRequest): void {
    const isFirst = !this.isStarted;
    if (isFirst) this.start(request);
    for (const name of request.subscribe) {
      if (name === "*") this.subscribeToAll();
      else this.subscribe(name, isFirst);
    }
    for (const name of request.unsubscribe) this.unsubscribe(name);
  }

  /** The view has changed under this name. */
  invalidate(name: string): void {
    if (this.isWildcard || this.holdings.has(name)) this.due.add(name);
  }

  holdingOf(name: string): Holding {
    let holding = this.holdings.get(name);
    if (!holding) {
      holding = new Holding();
      this.holdings.set(name, holding);
    }
    return holding;
  }

  private wants(holding: Holding): boolean {
    return this.isWildcard || holding.isSubscribed;
  }

  resend(name: string): void {
    const holding = this.holdings.get(name);
    if (!holding) return;
    holding.sent = undefined;
    this.due.add(name);
  }

  /** Envoy no longer has what it once accepted. */
  forget(name: string): void {
    this.holdingOf(name).accepted = undefined;
    this.resend(name);
  }

  accept({ name, holding, resource }: Item, revision: number): void {
    this.awaited.delete(name);
    // Envoy acknowledges a secret that it has just refused, without applying it.
    if (this.type === "secret" && resource && resource.version === holding.refused?.version) return;
    holding.accepted = resource?.version;
    holding.acceptedAsOf = revision;
    holding.refused = undefined;
    holding.travelsAlone = false;
    // What Envoy did not want, it has dropped, whatever it answered.
    const isGone = !this.wants(holding) || (holding.sent === REMOVED && !holding.isSubscribed);
    if (isGone && holding.inFlight === 0) this.holdings.delete(name);
  }

  /** For a resource that may or may not be the cause of a refusal. */
  retryAlone({ name, holding }: Item): void {
    holding.travelsAlone = true;
    this.resend(name);
  }

  refuse({ name, holding, resource }: Item, message: string, tell: (refusal: Refusal) => void): void {
    this.awaited.delete(name);
    if (!resource) return;
    holding.refused = { version: resource.version, message };
    tell({ type: this.type, name, ...holding.refused });
  }

  /** The items of the next response, if one is due. */
  takeNext(): Item[] | undefined {
    const isFirst = this.owesFirstResponse;
    const mayBatch = batchedTypes.has(this.type) || (isFirst && this.isFresh);
    const items: Item[] = [];
    for (const name of this.due) {
      const isAlone = !mayBatch || Boolean(this.holdings.get(name)?.travelsAlone);
      if (isAlone && items.length > 0) break;
      this.due.delete(name);
      const item = this.itemFor(name);
      if (item) items.push(item);
      if (item && isAlone) break;
    }
    this.owesFirstResponse = false;
    return items.length > 0 || isFirst ? items : undefined;
  }

  private start({ subscribe, initialVersions }: SubscriptionRequest): void {
    const held = Object.entries(initialVersions);
    this.isStarted = true;
    this.isFresh = held.length === 0;
    for (const [name, version] of held) {
      Object.assign(this.holdingOf(name), { sent: version, accepted: version });
      this.due.add(name);
    }
    if (subscribe.length === 0) this.subscribeToAll();
  }

  private subscribeToAll(): void {
    if (!wildcardTypes.has(this.type)) return;
    this.isWildcard = true;
    this.owesFirstResponse = true;
    for (const name of this.view.names(this.type)) this.due.add(name);
  }

  private subscribe(name: string, isFirstRequest: boolean): void {
    const holding = this.holdingOf(name);
    // What we pushed unasked crosses this request on the wire, and answers it.
    const isOnItsWay = !holding.isSubscribed && holding.inFlight > 0 && holding.sent !== undefined;
    holding.isSubscribed = true;
    if (holding.accepted === undefined) this.awaited.add(name);
    // It may still have changed since, unnoticed while nobody asked for it.
    if (isFirstRequest || isOnItsWay) this.due.add(name);
    else this.resend(name);
  }

  private unsubscribe(name: string): void {
    if (name === "*") this.isWildcard = false;
    this.holdings.delete(name);
    this.awaited.delete(name);
    if (this.isWildcard) this.due.add(name);
    else this.due.delete(name);
  }

  private itemFor(name: string): Item | undefined {
    const resource = this.view.get({ type: this.type, name });
    const holding = resource && this.isWildcard ? this.holdingOf(name) : this.holdings.get(name);
    if (!holding || !this.wants(holding)) return undefined;
    if (resource) return resource.version === holding.sent ? undefined : { name, holding, resource };

    if (holding.sent === REMOVED || this.retires(name, holding)) return undefined;
    const standIn = this.view.standIn({ type: this.type, name });
    return standIn && standIn.version === holding.sent ? undefined : { name, holding, resource: standIn };
  }
}
