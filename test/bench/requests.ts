/* What a request costs Envoy. The machine's speed drifts, so the Envoys that are compared take turns. */
import { Agent } from "node:http";
import { Agent as SecureAgent } from "node:https";
import type { Envoy } from "../cluster/envoy.ts";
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

/** Each connection asks one app, and those are evenly spread. */
function costOfRound({ envoy, workload }: Run, agent: Agent): Promise<number> {
  const urls = times(CONNECTIONS, (connection) =>
    urlOf(workload, 2 * Math.floor(((connection + 0.5) * workload.size) / CONNECTIONS / 2)),
  );
  return costOfRequests(envoy, urls, REQUESTS_EACH, { agent });
}

/** Asks all the URLs at once, each so many times. Returns the microseconds for a request. The main thread serves none. */
export async function costOfRequests(
  envoy: Envoy,
  urls: readonly string[],
  count: number,
  options: Parameters<Envoy["request"]>[1],
): Promise<number> {
  const workers = (): number => cpu(envoy.program) - cpu(envoy.program, "main");
  const before = workers();
  const ask = async (url: string): Promise<void> => {
    for (let sent = 0; sent < count; sent++) {
      const { status } = await envoy.request(url, options);
      if (status !== 200) throw new Error(`${url} answered ${status}`);
    }
  };
  await Promise.all(urls.map(ask));
  return ((workers() - before) / (urls.length * count)) * 1000;
}
