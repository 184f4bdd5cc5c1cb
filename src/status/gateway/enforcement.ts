import type { ObjectId, ObjectRef } from "../../model/index.ts";
import type { PolicyPropagation } from "../policy-propagation.ts";
import type { Timing } from "../ready.ts";

interface Wait {
  readonly version: string;
  readonly since: number;
  readonly propagations: readonly PolicyPropagation[];
}

/** In milliseconds. */
const SHORTEST_PAUSE = 25;

/**
 * Delays the status of a policy that has no Ready condition, so that Accepted does not come before Envoy enforces it.
 * The delay has a limit, since Accepted is owed whatever Envoy does. From then on the routes say which Envoy is late.
 */
export class Enforcement {
  private readonly waits = new Map<ObjectId, Wait>();

  constructor(
    private readonly follow: (id: ObjectId) => readonly PolicyPropagation[],
    /** In milliseconds. */
    private readonly limit: number,
  ) {}

  timingOf(id: ObjectId, { uid, generation }: ObjectRef): Timing {
    const [now, version, known] = [performance.now(), `${uid} ${generation}`, this.waits.get(id)];
    const wait = known?.version === version ? known : { version, since: now, propagations: this.follow(id) };
    this.waits.set(id, wait);
    const deadline = wait.since + this.limit;
    if (now >= deadline || wait.propagations.every(({ current }) => current.state !== "waiting")) return {};
    const pause = Math.max(SHORTEST_PAUSE, (now - wait.since) / 4);
    return { isTooEarly: true, until: Math.min(now + pause, deadline) };
  }

  forget(id: ObjectId): void {
    this.waits.delete(id);
  }
}
