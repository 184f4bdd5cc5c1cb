/* Bulkhead when idle, under churn, and with a large fleet. */
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { Controller } from "../cluster/bulkhead.ts";
import { Program } from "../cluster/process.ts";
import { GATEWAY } from "../cluster/sandbox.ts";
import { pods, routeOf, sliceOf } from "./apps.ts";
import { cpu, peakMiB, timeUntil, untilQuiet } from "./measure.ts";
import type { Run } from "./run.ts";

/** Longer than a watch lasts. */
export async function whenIdle({ controller: { program }, figures }: Run): Promise<void> {
  const [before, span] = [cpu(program), 35_000];
  await sleep(span);
  figures["idle controller, % of a core"] = ((cpu(program) - before) / span) * 100;
}

/** Each second, 20 endpoint changes and 2 edits of other hosts. */
export async function underChurn(run: Run): Promise<void> {
  const { cluster, workload } = run;
  let turn = 0;
  const timer = setInterval(() => {
    const n = (1 + 2 * turn++) % workload.size;
    const edit = turn % 10 === 0 ? [routeOf(workload, n, `${turn}`)] : [];
    cluster.api.apply(sliceOf(n, pods[1]), ...edit).catch(() => undefined);
  }, 50);
  await run.note(async () => {
    const [n, serving] = await run.prepareApp();
    await sleep(200);
    await cluster.api.apply(...serving);
    return { "new app serves under churn, ms": await timeUntil(() => run.serves(n)) };
  });
  clearInterval(timer);
}

export async function withSimulatedEnvoys(run: Run, size: number): Promise<void> {
  const controller = run.controller as Controller;
  const script = fileURLToPath(new URL("./simulated-envoys.ts", import.meta.url));
  const command = [
    process.execPath,
    "--import",
    "tsx",
    script,
    `${GATEWAY}:${controller.xdsPort}`,
    String(size),
  ];
  const simulated = new Program("simulated Envoys", command);
  await simulated.until(async () => simulated.output.includes("connected"), 180);
  await untilQuiet([controller.program, simulated], 3000);
  const { envoys } = await controller.fleet();
  if (envoys.filter(({ state }) => state === "connected").length <= size)
    throw new Error(`the simulated Envoys did not catch up:\n${simulated.output}`);
  await run.newApps(`new app with ${size} more Envoys`);
  run.figures[`controller peak with ${size} more Envoys, MiB`] = peakMiB(controller.program);
  await simulated.stop();
}
