import { resources } from "../api/index.ts";
import { errorMessage } from "../telemetry/index.ts";
import { hasStatus, pathOf } from "./client.ts";
import type { KubeContext } from "./context.ts";
import { type Lease, microTime, readLease, SHUTDOWN_TIMEOUT } from "./lease.ts";
import { isWorthLogging, pause } from "./retry.ts";

/** Durations are in milliseconds. */
export interface ElectionOptions {
  readonly namespace: string;
  readonly name: string;
  readonly identity: string;
  readonly leaseDuration: number;
  readonly renewDeadline: number;
  readonly retryPeriod: number;
}

/** Competes for a Lease. It counts as expired by how long we have seen it unchanged, never by the time written in it, so clocks need not agree. */
export class Election {
  private seen: { readonly lease: Lease; readonly at: number } | undefined;
  private deadline: NodeJS.Timeout | undefined;
  private leader: string | undefined;

  constructor(
    private readonly context: KubeContext,
    private readonly options: ElectionOptions,
    /** Called with the leader's identity, which may be our own, or with undefined if none is known. */
    private readonly onLeader: (identity: string | undefined) => void,
  ) {}

  /** Runs until the context's signal aborts, then releases the Lease. */
  async run(): Promise<void> {
    const { signal, logger } = this.context;
    for (let failures = 0; !signal.aborted; await pause(this.options.retryPeriod, signal)) {
      try {
        await this.compete();
        failures = 0;
      } catch (cause) {
        // A conflict only means that another replica was quicker.
        if (signal.aborted || hasStatus(cause, 409) || !isWorthLogging(failures++)) continue;
        logger.warn(
          { lease: this.options.name, error: errorMessage(cause) },
          "cannot take or renew the leader's Lease",
        );
      }
    }
    await this.resign();
  }

  private async compete(): Promise<void> {
    const { identity, renewDeadline } = this.options;
    const lease = await this.read();
    if (lease?.holder && lease.holder !== identity && !this.hasExpired(lease)) {
      this.announce(lease.holder);
      return;
    }
    const startedAt = performance.now();
    await this.write(lease, identity, { signal: this.context.signal, timeout: renewDeadline / 2 });
    clearTimeout(this.deadline);
    // We stop writing before anyone else may consider the Lease expired.
    const remaining = startedAt + renewDeadline - performance.now();
    this.deadline = setTimeout(() => this.leader === identity && this.announce(undefined), remaining);
    this.announce(identity);
  }

  private async read(timeout = this.options.renewDeadline / 2): Promise<Lease | undefined> {
    const { namespace, name } = this.options;
    try {
      return readLease(
        await this.context.client.call({ path: pathOf(resources.lease, namespace, name), timeout }),
      );
    } catch (cause) {
      if (hasStatus(cause, 404)) return undefined;
      throw cause;
    }
  }

  private hasExpired(lease: Lease): boolean {
    const isUnchanged =
      this.seen?.lease.renewTime === lease.renewTime && this.seen.lease.holder === lease.holder;
    if (!this.seen || !isUnchanged) this.seen = { lease, at: performance.now() };
    return performance.now() - this.seen.at > lease.duration;
  }

  private async write(
    current: Lease | undefined,
    holder: string | null,
    limits: { readonly signal?: AbortSignal; readonly timeout: number },
  ): Promise<void> {
    const { namespace, name, leaseDuration } = this.options;
    const isNewTerm = holder !== null && current?.holder !== holder;
    const spec = {
      holderIdentity: holder,
      leaseDurationSeconds: Math.ceil(leaseDuration / 1000),
      renewTime: microTime(),
      ...(isNewTerm && { acquireTime: microTime(), leaseTransitions: current ? current.transitions + 1 : 0 }),
    };
    // The resource version makes the write fail if anyone else wrote first.
    const body = { metadata: { name, resourceVersion: current?.resourceVersion }, spec };
    const path = pathOf(resources.lease, namespace, current && name);
    await this.context.client.call({ method: current ? "PATCH" : "POST", path, body, ...limits });
  }

  private async resign(): Promise<void> {
    clearTimeout(this.deadline);
    if (this.leader !== this.options.identity) return;
    this.announce(undefined);
    try {
      const lease = await this.read(SHUTDOWN_TIMEOUT);
      if (lease?.holder === this.options.identity)
        await this.write(lease, null, { timeout: SHUTDOWN_TIMEOUT });
    } catch (cause) {
      this.context.logger.warn(
        { error: errorMessage(cause) },
        "cannot give up the leader's Lease; it will expire",
      );
    }
  }

  private announce(leader: string | undefined): void {
    if (leader === this.leader) return;
    this.leader = leader;
    this.onLeader(leader);
  }
}
