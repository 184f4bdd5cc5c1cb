import type { ResourceType } from "../proto/resource.ts";
import type { Item } from "./subscription.ts";
import type { Wire } from "./wire.ts";

export interface Response {
  readonly type: ResourceType;
  readonly items: readonly Item[];
  readonly revision: number;
  readonly sentAt: number;
  /** Sent before Envoy asked for this type at all, so it may be dropped without an answer. */
  readonly isUnsolicited: boolean;
  /** If set, it gets the ACK or NACK, and the subscription's state is not updated. */
  readonly onAnswer?: (nack: string | undefined) => void;
}

/** An Envoy that reads and never answers costs no more memory than this many responses. */
const MAX_UNANSWERED = 256;

/** Far more, because while one cluster warms Envoy answers for none, and all else must go on. */
const MAX_UNANSWERED_CLUSTERS = 10_000;

/** Envoy loads route tables in order, so the next team's waits for this many bytes, and one table more. */
const MAX_UNANSWERED_ROUTE_BYTES = 128 * 1024;

/** The responses that one Envoy has not answered yet, oldest first. */
export class Outbox {
  private readonly unanswered = new Map<string, Response>();
  private readonly counts = new Map<ResourceType, number>();
  private routeBytes = 0;
  private lastNonce = 0;

  constructor(private readonly wire: Wire) {}

  get hasRoom(): boolean {
    const clusters = this.count("cluster");
    const isWithinLimits =
      clusters < MAX_UNANSWERED_CLUSTERS && this.unanswered.size - clusters < MAX_UNANSWERED;
    return this.wire.isWritable && isWithinLimits;
  }

  get hasRoomForRoutes(): boolean {
    return this.routeBytes < MAX_UNANSWERED_ROUTE_BYTES;
  }

  count(type: ResourceType): number {
    return this.counts.get(type) ?? 0;
  }

  /** Envoy gets `written`, and its answer counts for the response's own items. */
  send(response: Omit<Response, "sentAt">, written = response.items): void {
    const nonce = String(++this.lastNonce);
    this.unanswered.set(nonce, { ...response, sentAt: performance.now() });
    this.counts.set(response.type, this.count(response.type) + 1);
    this.routeBytes += routeBytesOf(response);
    this.wire.write(response.type, nonce, written);
  }

  take(nonce: string): Response | undefined {
    const response = this.unanswered.get(nonce);
    if (!response) return undefined;
    this.unanswered.delete(nonce);
    this.counts.set(response.type, this.count(response.type) - 1);
    this.routeBytes -= routeBytesOf(response);
    return response;
  }

  /** The responses that Envoy must still ACK or NACK. */
  *pending(): Generator<Response> {
    for (const response of this.unanswered.values()) {
      if (!response.isUnsolicited) yield response;
    }
  }

  /** How long the oldest pending response of these types has waited, in milliseconds. */
  lag(includes: (type: ResourceType) => boolean): number {
    for (const { type, sentAt } of this.pending()) {
      if (includes(type)) return performance.now() - sentAt;
    }
    return 0;
  }

  forgetUnsolicitedOlderThan(age: number): void {
    for (const [nonce, { isUnsolicited, sentAt }] of this.unanswered) {
      if (isUnsolicited && performance.now() - sentAt > age) this.take(nonce);
    }
  }
}

function routeBytesOf({ type, items }: Pick<Response, "type" | "items">): number {
  return type === "routes" ? items.reduce((sum, { resource }) => sum + (resource?.body.length ?? 0), 0) : 0;
}
