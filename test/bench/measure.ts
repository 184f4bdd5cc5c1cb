import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Program } from "../cluster/process.ts";

export type Figures = Record<string, number>;

const [FEWEST_SAMPLES, MOST_SAMPLES, SAMPLING_TIME] = [5, 21, 12_000];

/** The median of each figure that `take` returns. A slow measure gets fewer samples. */
export async function medians(take: (sample: number) => Promise<Figures>): Promise<Figures> {
  const [samples, deadline] = [[] as Figures[], performance.now() + SAMPLING_TIME];
  while (samples.length < FEWEST_SAMPLES || (samples.length < MOST_SAMPLES && performance.now() < deadline))
    samples.push(await take(samples.length));
  return mediansOf(samples);
}

export function mediansOf(samples: readonly Figures[]): Figures {
  return Object.fromEntries(
    Object.keys(samples[0]).map((name) => [name, median(samples.map((sample) => sample[name]))]),
  );
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export function peakMiB({ child }: Program): number {
  return Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))?.[1]) / 1024;
}

/** Milliseconds on a CPU so far, of all its threads or of the main one. */
export function cpu({ child: { pid } }: Program, threads: "all" | "main" = "all"): number {
  const ids = threads === "all" ? readdirSync(`/proc/${pid}/task`) : [pid];
  return (
    ids.reduce<number>(
      (sum, id) => sum + Number(readFileSync(`/proc/${pid}/task/${id}/schedstat`, "utf8").split(" ")[0]),
      0,
    ) / 1e6
  );
}

/** Returns the milliseconds until the check passes. */
export async function timeUntil(check: () => Promise<boolean>, pause = 1): Promise<number> {
  const startedAt = performance.now();
  while (!(await check())) {
    if (performance.now() - startedAt > 900_000) throw new Error("gave up after 15 minutes");
    await sleep(pause);
  }
  return performance.now() - startedAt;
}

/** Waits until the programs together use under this share of a core. */
export async function untilQuiet(programs: readonly Program[], window = 100, share = 0.1): Promise<void> {
  // A profiler has a thread of its own, which is never quiet.
  const total = (): number => programs.reduce((sum, program) => sum + cpu(program, "main"), 0);
  await timeUntil(async () => {
    const before = total();
    await sleep(window);
    return total() - before < window * share;
  });
}
