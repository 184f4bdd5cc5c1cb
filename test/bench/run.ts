/* One controller and one Envoy on one workload. */
import { Agent } from "node:http";
import pLimit from "p-limit";
import type { KubeObject } from "../cluster/api.ts";
import type { Controller } from "../cluster/bulkhead.ts";
import type { Cluster } from "../cluster/cluster.ts";
import type { Envoy } from "../cluster/envoy.ts";
import { parent } from "../cluster/gateway-objects.ts";
import { Peer } from "../cluster/peer.ts";
import { listening } from "../cluster/ports.ts";
import { GATEWAY } from "../cluster/sandbox.ts";
import {
  arrivalOf,
  EDGE,
  pods,
  routeOf,
  routeWithManyMatches,
  secretOf,
  sliceOf,
  times,
  urlOf,
} from "./apps.ts";
import { cpu, type Figures, medians, peakMiB, timeUntil, untilQuiet } from "./measure.ts";
import type { Workload } from "./workloads.ts";

const SHARDS = 1024;
/** Each host that is asked keeps a connection to the backend, and a process may have only so many files. */
const MOST_ASKED = 5000;
/** Contour asks for versions of these kinds that Gateway API's CRDs no longer serve. */
const PEER_FLAGS = ["tlsroutes", "tcproutes", "backendtlspolicies"].map(
  (kind) => `--disable-feature=${kind}`,
);

export class Run {
  readonly figures: Figures = {};
  readonly controller: Controller | Peer;
  envoy: Envoy;
  private readonly agent = new Agent({ keepAlive: true });
  private next: number;

  constructor(
    readonly cluster: Cluster,
    readonly workload: Workload,
    private readonly peer: string | undefined,
    nodeFlags: string[],
    moreConfig: object = {},
  ) {
    const config = workload.api === "httproute" ? { gateway: { gatewayRef: parent(EDGE) } } : {};
    const shards = workload.isSharded ? { listener: { "tls-shards": SHARDS } } : {};
    this.controller = peer
      ? new Peer(cluster, peer, config, PEER_FLAGS)
      : cluster.controller({ config: { ...config, ...shards, ...moreConfig }, nodeFlags });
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
    if (!peer && workload.shape !== "wide" && workload.api !== "ingress") await this.readyUnderBacklog();
    const limit = pLimit(4);
    const confirm = async (n: number): Promise<void> => {
      if (await this.serves(n)) return;
      await timeUntil(() => this.serves(n), 50);
      servingAt = performance.now();
    };
    const asked = Math.min(workload.size, MOST_ASKED);
    await Promise.all(
      times(asked, (index) => limit(() => confirm(Math.floor((index * workload.size) / asked)))),
    );
    this.figures["cold start, s"] = (servingAt - startedAt) / 1000;
    // Not Envoy too: with many clusters, its flush of stats never lets it be quiet for this long.
    await untilQuiet([controller.program], 2000, 0.03);
  }

  private async readyUnderBacklog(): Promise<void> {
    const [n, serving] = await this.prepareApp();
    await this.cluster.api.apply(...serving);
    const isReady = async () =>
      /"status":"True","type":"Ready"/.test(
        JSON.stringify(await this.cluster.api.get(routeOf(this.workload, n))),
      );
    this.figures["Ready behind the first statuses, ms"] = await timeUntil(isReady, 20);
  }

  /** Applies what a new app needs. Returns its number, and the objects that will make it serve. */
  async prepareApp(): Promise<[number, KubeObject[]]> {
    const n = this.next++;
    const [support, serving] = await arrivalOf(this.cluster, this.workload, n);
    await this.cluster.api.apply(...support);
    return [n, serving];
  }

  async newApps(name = "new app"): Promise<void> {
    let failures = 0;
    await this.note(async () => {
      const [n, serving] = await this.prepareApp();
      return this.costOf(name, serving, async () => {
        const { status } = await this.get(urlOf(this.workload, n));
        failures += Number(status >= 500);
        return status === 200;
      });
    });
    this.figures[`${name}: 5xx meanwhile`] = failures;
  }

  edits(): Promise<void> {
    return this.note((sample) => this.costOfEdit(this.appToChange(sample)));
  }

  /** An app's route moves to a longer prefix. */
  costOfEdit(n: number): Promise<Figures> {
    return this.costOf("edit", [routeOf(this.workload, n, "moved")], this.hasMoved(urlOf(this.workload, n)));
  }

  hasMoved(url: string): () => Promise<boolean> {
    return async () => (await this.get(url)).status === 404 && (await this.get(`${url}moved`)).status === 200;
  }

  endpointChanges(): Promise<void> {
    return this.note(async (sample) => {
      const n = this.appToChange(sample);
      const hasNewPod = async () => (await this.get(urlOf(this.workload, n))).backend === pods[1].name;
      return this.costOf("endpoint change", [sliceOf(n, pods[1])], hasNewPod);
    });
  }

  renewals(): Promise<void> {
    return this.note(async (sample) => {
      const n = this.appToChange(sample);
      const isRenewed = async () => (await this.get(urlOf(this.workload, n))).certificate === "renewed";
      return this.costOf("renewal", [await secretOf(this.cluster, this.workload, n, "renewed")], isRenewed);
    });
  }

  async routesWithManyMatches(): Promise<void> {
    const answers = (status: number) => async () =>
      (await this.get("http://many.test/many/127")).status === status;
    for (const [name, hostname] of [
      ["128 matches with a host name", "many.test"],
      ["128 matches with none", undefined],
    ]) {
      const route = routeWithManyMatches(this.workload, hostname);
      await this.note(async () => {
        const cost = await this.costOf(name, [route], answers(200));
        await this.cluster.api.delete(route);
        await timeUntil(answers(404));
        return cost;
      });
    }
  }

  notePeaks(): void {
    this.figures["controller peak, MiB"] = peakMiB(this.controller.program);
    this.figures["Envoy peak, MiB"] = peakMiB(this.envoy.program);
  }

  /** Ends all but Envoy, which keeps its configuration. Bulkhead stops gracefully, so that a profile is written. */
  async stopControlPlane(): Promise<void> {
    this.agent.destroy();
    await this.controller.program.stop(this.peer ? "SIGKILL" : "SIGTERM");
    await this.cluster.apiServer.stop();
  }

  async serves(n: number): Promise<boolean> {
    return (await this.get(urlOf(this.workload, n))).status === 200;
  }

  async note(take: (sample: number) => Promise<Figures>): Promise<void> {
    Object.assign(this.figures, await medians(take));
  }

  /** The CPU is counted until both programs are quiet again, so it includes writing status. */
  async costOf(name: string, objects: KubeObject[], hasLanded: () => Promise<boolean>): Promise<Figures> {
    const [controller, envoy] = [this.controller.program, this.envoy.program];
    await untilQuiet([controller, envoy]);
    const before = [cpu(controller), cpu(envoy, "main")];
    await this.cluster.api.apply(...objects);
    const latency = await timeUntil(hasLanded);
    await untilQuiet([controller, envoy]);
    return {
      [`${name} serves, ms`]: latency,
      [`${name}: controller CPU, ms`]: cpu(controller) - before[0],
      [`${name}: Envoy CPU, ms`]: cpu(envoy, "main") - before[1],
    };
  }

  /** Odd numbers, spread over the workload. The even apps stay as they are, for the cost of a request. */
  appToChange(sample: number): number {
    return 1 + 2 * Math.floor((((sample * 8) % 21) * this.workload.size) / 42);
  }

  /** A TLS host needs a connection of its own. */
  get(url: string) {
    return this.envoy.request(url, url.startsWith("https") ? {} : { agent: this.agent });
  }
}
