import type { ResourceType } from "../proto/resource.ts";
import type { Outbox } from "./outbox.ts";
import type { Subscription } from "./subscription.ts";
import type { ResourceView } from "./view.ts";
import { LATE_AFTER } from "./warming.ts";

/** Longer, because an Envoy that is merely slow to ask for clusters would be sent all of them again. */
const LATE_WITHOUT_CDS_AFTER = 10_000;

/** The start of a stream whose Envoy has configuration from an earlier one. */
export class Resumption {
  isResumed = false;
  private gatheringSince: number | undefined;

  constructor(
    private readonly subscriptions: Readonly<Record<ResourceType, Subscription>>,
    private readonly outbox: Outbox,
    private readonly view: ResourceView,
  ) {}

  /** Envoy's first requests may still be on their way, so nothing may be sent yet. */
  get isGathering(): boolean {
    const patience = this.subscriptions.cluster.isStarted ? LATE_AFTER : LATE_WITHOUT_CDS_AFTER;
    return this.gatheringSince !== undefined && performance.now() - this.gatheringSince <= patience;
  }

  /**
   * Envoy sends all its first requests before it reads anything, in no useful order. Once it has ACKed this empty response we
   * know all that it has, and can send the rest in the right order.
   */
  gather(type: ResourceType): void {
    this.gatheringSince = performance.now();
    const onAnswer = (): void => {
      this.gatheringSince = undefined;
    };
    this.outbox.send({ type, items: [], revision: this.view.revision, isUnsolicited: false, onAnswer });
  }

  /**
   * An Envoy with a cluster that is still warming sends no CDS request, but it applies the clusters that it is sent, and skips
   * those that it has. Routes need their clusters, so it is sent all of them.
   */
  subscribeIfCdsIsPaused(): void {
    const { cluster } = this.subscriptions;
    if (this.isResumed && !cluster.isStarted) cluster.assumeWildcard();
  }
}
