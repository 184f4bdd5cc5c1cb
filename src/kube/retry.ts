import { setTimeout as sleep } from "node:timers/promises";

const FIRST_PAUSE = 100;
const MAX_PAUSE = 3000;

/** Doubles with each failure, with jitter, and never passes three seconds. */
export function retryDelay(failures: number): number {
  return Math.min(FIRST_PAUSE * 2 ** failures, MAX_PAUSE) * (0.5 + Math.random() / 2);
}

/** Ends early, and quietly, on the signal. */
export async function pause(milliseconds: number, signal?: AbortSignal): Promise<void> {
  await sleep(milliseconds, undefined, { signal }).catch(() => undefined);
}

/** The first failure is logged, then about one a minute. */
export function isWorthLogging(failures: number): boolean {
  return failures % 25 === 0;
}
