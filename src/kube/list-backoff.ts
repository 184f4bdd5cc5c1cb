import type { ResourceType } from "../api/index.ts";
import { ApiError } from "./client.ts";
import type { KubeContext } from "./context.ts";
import { pause, retryDelay } from "./retry.ts";

/** Shorter than later, since nothing is served until every kind is listed. */
const MAX_PAUSE_AT_START = 1000;
/** The longest that a new right may go unnoticed. */
const MAX_PAUSE_WHEN_REFUSED = 15_000;
const MAX_PAUSE_BETWEEN_LISTS = 30_000;

/** Decides when an informer lists again. */
export class ListBackoff {
  private failures = 0;
  private hasJustListed = false;
  /** Since when the kind is absent or forbidden, or its CRD last changed. */
  private refusedSince: number | undefined;
  /** Since when every watch has failed at once. */
  private unwatchedSince: number | undefined;

  constructor(
    private readonly context: KubeContext,
    private readonly type: ResourceType,
  ) {}

  get isRefused(): boolean {
    return this.refusedSince !== undefined;
  }

  noteList(): void {
    this.hasJustListed = true;
    this.refusedSince = undefined;
  }

  /** Call after a watch that worked for a while, however it ended. */
  noteWatch(): void {
    this.failures = 0;
    this.unwatchedSince = undefined;
  }

  /** For an optional kind that is absent or forbidden, which it may be for ever. */
  async afterRefusal(isAbsent: boolean): Promise<void> {
    const { crds, signal } = this.context;
    this.hasJustListed = false;
    this.refusedSince ??= performance.now();
    const delay = longDelay(this.refusedSince, MAX_PAUSE_WHEN_REFUSED);
    if (!crds || !isAbsent) return pause(delay, signal);
    if (await crds.untilChanged(this.type, delay, signal)) this.refusedSince = performance.now();
  }

  async afterFailure(cause: unknown, isStarting: boolean): Promise<void> {
    let delay = retryDelay(this.failures++);
    if (isStarting) delay = Math.min(delay, MAX_PAUSE_AT_START);
    if (this.hasJustListed) {
      // A whole list is costly, so one whose watch keeps failing is repeated ever more rarely.
      if (this.unwatchedSince === undefined) this.unwatchedSince = performance.now();
      else delay = longDelay(this.unwatchedSince, MAX_PAUSE_BETWEEN_LISTS);
    }
    this.hasJustListed = false;
    const asked = (cause instanceof ApiError && cause.retryAfter) || 0;
    await pause(Math.max(delay, asked), this.context.signal);
  }
}

/** Half as long as a state has lasted, from one second up to `max`, with jitter. */
function longDelay(since: number, max: number): number {
  const delay = Math.min(Math.max((performance.now() - since) / 2, 1000), max);
  return delay * (0.75 + Math.random() / 4);
}
