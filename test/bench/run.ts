/* One controller and one Envoy on one workload. */
import { Agent } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import pLimit from "p-limit";
import type { KubeObject } from "../cluster/api.ts";
import type { Controller } from "../cluster/bulkhead.ts";
import type { Cluster } from "../cluster/cluster.ts";
import type { Envoy } from "../cluster/envoy.ts";
import { Peer } from "../cluster/peer.ts";
import { listening } from "../cluster/ports.ts";
import { Program } from "../cluster/process.ts";
import { GATEWAY } from "../cluster/sandbox.ts";
import { timePage } from "./commands.ts";
import { cpu, median, peakMiB, timeUntil, untilQuiet } from "./measure.ts";
import {
  BOUND_GATEWAY,
  hostOf,
  pods,
  secretOf,
  sliceOf,
  supportOf,
  urlOf,
  type Workload,
} from "./workloads.ts";

const SAMPLES = 21;
/** Each host that is asked keeps a connection to the backend, and a process may have only so many files. */
const MOST_ASKED = 5000;

export type Figures = Record<string, number>;

export class Run {
  readonly figures: Figures = {};
  private readonly controller: Controller | Peer;
  private readonly agent = new Agent({ keepAlive: true });
  private envoy: Envoy;
  private next: number;

  constructor(
    private readonly cluster: Cluster,
    private readonly workload: Workload,
    private readonly peer: string | undefined,
    nodeFlags: string[],
  ) {
    const config = workload.kind === "httproute" ? BOUND_GATEWAY : {};
    this.controller = peer ? new Peer(cluster, peer, config) : cluster.controller({ config, nodeFlags });
    this.next = workload.size;
  }

  /** Envoy starts when the xDS port opens, so that its pauses between attempts are not counted. */
  async coldStart(): Promise<void> {
    const { controller, workload, peer } = this;
    const startedAt = performance.now();
    controller.launch();
    await listening(controller.program, GATEWAY, controller.xdsPort, 600);
    this.envoy = await this.cluster.envoy(controller, { peer }).launch();
    await timeUntil(() => this.serves(workload.size - 1), 50);
    let servingAt = performance.now();
    this.figures["Envoy peak before traffic, MiB"] = peakMiB(this.envoy.program);
    if (!peer && workload.kind !== "wide") await this.readyUnderBacklog();
    const limit = pLimit(4);
    const confirm = async (n: number): Promise<void> => {
      if (await this.serves(n)) return;
      await timeUntil(() => this.serves(n), 50);
      servingAt = performance.now();
    };
    const asked = Math.min(workload.size, MOST_ASKED);
    await Promise.all(
      Array.from({ length: asked }, (_, index) =>
        limit(() => confirm(Math.floor((index * workload.size) / asked))),
      ),
    );
    this.figures["cold start, s"] = (servingAt - startedAt) / 1000;
    // Not Envoy too: with many clusters, its flush of stats never lets it be quiet for this long.
    await untilQuiet([controller.program], 3000);
  }

  private async readyUnderBacklog(): Promise<void> {
    const n = this.next++;
    const host = hostOf(this.workload, n);
    await this.cluster.api.apply(...(await supportOf(this.cluster, this.workload, n)));
    await this.cluster.api.apply(host);
    this.figures["Ready behind the first statuses, ms"] = await timeUntil(
      async () => /"status":"True","type":"Ready"/.test(JSON.stringify(await this.cluster.api.get(host))),
      20,
    );
  }

  /** The CPU is counted until both programs are quiet again, so it includes writing status. */
  async newHosts(suffix = "", isCalm = true): Promise<void> {
    const { cluster, workload, controller, envoy } = this;
    const samples: number[][] = [];
    let failures = 0;
    for (let sample = 0; sample < SAMPLES; sample++) {
      const n = this.next++;
      await cluster.api.apply(...(await supportOf(cluster, workload, n)));
      await (isCalm ? untilQuiet(this.programs) : sleep(200));
      const before = [cpu(controller.program), cpu(envoy.program, "main")];
      await cluster.api.apply(hostOf(workload, n));
      const latency = await timeUntil(async () => {
        const { status } = await this.get(urlOf(workload, n));
        failures += Number(status >= 500);
        return status === 200;
      });
      if (isCalm) await untilQuiet(this.programs);
      samples.push([latency, cpu(controller.program) - before[0], cpu(envoy.program, "main") - before[1]]);
    }
    const names = isCalm
      ? ["new host, ms", "controller CPU for it, ms", "Envoy CPU for it, ms"]
      : ["new host, ms"];
    for (const [index, name] of names.entries())
      this.figures[name + suffix] = median(samples.map((sample) => sample[index]));
    if (!suffix) this.figures["5xx while hosts arrive"] = failures;
  }

  async edits(): Promise<void> {
    const { cluster, workload } = this;
    const url = (n: number): string => urlOf(workload, n);
    await this.timeEdit(
      "endpoint change, ms",
      (n) => sliceOf(n, pods[1]),
      async (n) => (await this.get(url(n))).backend === pods[1].name,
    );
    if (workload.kind !== "tls") return;
    const added = { conditions: [{ prefix: "/added" }], directResponsePolicy: { statusCode: 202 } };
    await this.timeEdit(
      "route edit, ms",
      (n) => hostOf(workload, n, [added]),
      async (n) => (await this.get(`${url(n)}added`)).status === 202,
    );
    await this.timeEdit(
      "renewal, ms",
      (n) => secretOf(cluster, n, "renewed"),
      async (n) => (await this.get(url(n))).certificate === "renewed",
    );
  }

  private async timeEdit(
    name: string,
    edited: (n: number) => KubeObject | Promise<KubeObject>,
    hasLanded: (n: number) => Promise<boolean>,
  ): Promise<void> {
    const samples: number[] = [];
    for (let n = 0; n < SAMPLES; n++) {
      await untilQuiet(this.programs);
      await this.cluster.api.apply(await edited(n));
      samples.push(await timeUntil(() => hasLanded(n)));
    }
    this.figures[name] = median(samples);
  }

  async requests(): Promise<void> {
    const [rounds, count] = [[] as number[], 1000];
    for (let round = 0; round < SAMPLES; round++) {
      const before = cpu(this.envoy.program);
      await Promise.all(
        Array.from({ length: 8 }, async () => {
          for (let sent = 0; sent < count / 8; sent++) await this.serves(100);
        }),
      );
      rounds.push(((cpu(this.envoy.program) - before) / count) * 1000);
    }
    this.figures["Envoy CPU per request, µs"] = median(rounds);
  }

  /** Longer than a watch lasts. */
  async idle(): Promise<void> {
    const [before, span] = [cpu(this.controller.program), 35_000];
    await sleep(span);
    this.figures["idle controller, % of a core"] = ((cpu(this.controller.program) - before) / span) * 100;
  }

  /** Each second, 20 endpoint changes and 2 edits of other hosts. */
  async underChurn(): Promise<void> {
    let turn = 0;
    const timer = setInterval(() => {
      const n = 100 + (turn++ % (this.workload.size - 100));
      const edit =
        turn % 10 === 0
          ? [
              hostOf(this.workload, n, [
                { conditions: [{ prefix: `/${turn}` }], directResponsePolicy: { statusCode: 202 } },
              ]),
            ]
          : [];
      this.cluster.api.apply(sliceOf(n, pods[1]), ...edit).catch(() => undefined);
    }, 50);
    await this.newHosts(", under churn", false);
    clearInterval(timer);
  }

  async withSimulatedEnvoys(size: number): Promise<void> {
    const script = fileURLToPath(new URL("./simulated-envoys.ts", import.meta.url));
    const simulated = new Program("crowd", [
      process.execPath,
      "--import",
      "tsx",
      script,
      `${GATEWAY}:${this.controller.xdsPort}`,
      String(size),
    ]);
    await simulated.until(async () => simulated.output.includes("connected"));
    await untilQuiet([this.controller.program, simulated], 3000);
    const { envoys } = await (this.controller as Controller).fleet();
    if (envoys.filter(({ state }) => state === "connected").length <= size)
      throw new Error(`the simulated Envoys did not catch up:\n${simulated.output}`);
    await this.newHosts(`, ${size} more Envoys`);
    this.figures[`controller peak, MiB, ${size} more Envoys`] = peakMiB(this.controller.program);
    await simulated.stop();
  }

  async page(): Promise<void> {
    Object.assign(this.figures, await timePage(this.controller as Controller));
  }

  notePeaks(): void {
    this.figures["controller peak, MiB"] = peakMiB(this.controller.program);
    this.figures["Envoy peak, MiB"] = peakMiB(this.envoy.program);
  }

  /** Stops gracefully, so that a profile is written. */
  async stop(): Promise<void> {
    this.agent.destroy();
    await this.controller.program.stop(this.peer ? "SIGKILL" : "SIGTERM");
    await this.cluster.stop();
  }

  private get programs(): Program[] {
    return [this.controller.program, this.envoy.program];
  }

  /** A TLS host needs a connection of its own. */
  private get(url: string) {
    return this.envoy.request(url, url.startsWith("https") ? {} : { agent: this.agent });
  }

  private async serves(n: number): Promise<boolean> {
    return (await this.get(urlOf(this.workload, n))).status === 200;
  }
}
