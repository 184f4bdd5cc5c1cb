/* What a request costs Envoy. The machine's speed drifts, so the Envoys that are compared take turns. */
import { Agent } from "node:http";
import { Agent as SecureAgent } from "node:https";
import { times, urlOf } from "./apps.ts";
import { cpu, median } from "./measure.ts";
import type { Run } from "./run.ts";
import { hasTls } from "./workloads.ts";

const [ROUNDS, CONNECTIONS, REQUESTS_EACH] = [15, 8, 100];

export async function noteRequestCosts(runs: readonly Run[]): Promise<void> {
  const agents = runs.map(
    ({ workload }) => new (hasTls(workload) ? SecureAgent : Agent)({ keepAlive: true }),
  );
  const rounds = runs.map((): number[] => []);
  // The first round opens the connections, and is not counted.
  for (let round = 0; round <= ROUNDS; round++)
    for (const [index, run] of runs.entries()) rounds[index].push(await costOfRound(run, agents[index]));
  for (const [index, run] of runs.entries()) {
    run.figures["Envoy CPU per request, µs"] = median(rounds[index].slice(1));
    agents[index].destroy();
  }
}

/** Each connection asks one app, and those are evenly spread. The main thread serves no request. */
async function costOfRound({ envoy, workload }: Run, agent: Agent): Promise<number> {
  const workers = (): number => cpu(envoy.program) - cpu(envoy.program, "main");
  const before = workers();
  const ask = async (connection: number): Promise<void> => {
    const url = urlOf(workload, 2 * Math.floor(((connection + 0.5) * workload.size) / CONNECTIONS / 2));
    for (let sent = 0; sent < REQUESTS_EACH; sent++) {
      const { status } = await envoy.request(url, { agent });
      if (status !== 200) throw new Error(`${url} answered ${status}`);
    }
  };
  await Promise.all(times(CONNECTIONS, ask));
  return ((workers() - before) / (CONNECTIONS * REQUESTS_EACH)) * 1000;
}
