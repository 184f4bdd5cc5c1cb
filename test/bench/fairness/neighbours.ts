/* A busy namespace and the namespace `other`, under a controller that sees no further ones. */
import { Agent } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { KubeObject } from "../../cluster/api.ts";
import type { Controller } from "../../cluster/bulkhead.ts";
import type { Cluster } from "../../cluster/cluster.ts";
import type { Envoy } from "../../cluster/envoy.ts";
import { parent } from "../../cluster/gateway-objects.ts";
import { root, route } from "../../cluster/objects.ts";
import { cpu, type Figures, median, timeUntil } from "../measure.ts";

export const EDGE = "default/edge";
const STOPS = fileURLToPath(new URL("./stops.mjs", import.meta.url));

export const times = <Item>(count: number, make: (n: number) => Item): Item[] =>
  Array.from({ length: count }, (_, n) => make(n));

let edits = 0;

export class Neighbours {
  controller: Controller;
  envoy: Envoy;
  private readonly agent = new Agent({ keepAlive: true });
  private stopReports = 0;

  constructor(
    readonly cluster: Cluster,
    readonly namespace: string,
  ) {}

  /** A key in the busy namespace. */
  key(name: string): string {
    return `${this.namespace}/${name}`;
  }

  /** Creates a Service `app` in the busy namespace and these objects, and then starts a controller and an Envoy. */
  async start(objects: readonly KubeObject[] = [], config: object = {}): Promise<void> {
    await this.cluster.backend(this.key("app"));
    await this.create(objects);
    const flags = [
      `--watch-namespaces=default,other,${this.namespace}`,
      "--ingress-status-address=192.0.2.1",
    ];
    this.controller = await this.cluster
      .controller({
        flags,
        config: { gateway: { gatewayRef: parent(EDGE) }, ...config },
        nodeFlags: ["--import", STOPS],
      })
      .start();
    this.envoy = await this.cluster.envoy(this.controller).start();
    await this.untilReady(await this.editOther());
  }

  /** Faster than applying them. */
  async create(objects: readonly KubeObject[]): Promise<void> {
    const error = (await Promise.all(objects.map((object) => this.cluster.api.create(object)))).find(Boolean);
    if (error) throw new Error(error);
  }

  /** Gives the other team's host a new path, and returns the object as stored. */
  async editOther() {
    const edited = root("other/site", "other.test", { routes: [route(`/${++edits}/`, "app")] });
    return (await this.cluster.api.apply(edited))[0];
  }

  /** The milliseconds from the API server's answer until the other team's edit serves. */
  async timeOtherEdit(): Promise<number> {
    await this.editOther();
    return this.untilAnswer(`http://other.test/${edits}/`);
  }

  /** Edits the other team's host a few times a second, until the work is done. */
  async timeOtherEditsDuring(work: Promise<unknown>): Promise<Figures> {
    let isDone = false;
    const done = work.finally(() => {
      isDone = true;
    });
    const samples: number[] = [];
    do {
      await sleep(100);
      samples.push(await this.timeOtherEdit());
    } while (!isDone);
    await done;
    return {
      "another team's edit, median, ms": median(samples),
      "another team's edit, slowest, ms": Math.max(...samples),
    };
  }

  untilAnswer(url: string, status = 200, headers = {}): Promise<number> {
    return timeUntil(
      async () => (await this.envoy.request(url, { agent: this.agent, headers })).status === status,
      5,
    );
  }

  /** Returns the HTTPProxy as its status was first seen to be Ready. */
  async untilReady(proxy: KubeObject) {
    for (; ; await sleep(10)) {
      const stored = await this.cluster.api.get(proxy);
      const ready = stored.status?.conditions?.find(({ type }) => type === "Ready");
      if (ready?.status === "True" && ready.observedGeneration === stored.metadata.generation) return stored;
    }
  }

  /** Waits until the controller has no status left to write, and uses little CPU. */
  async untilCalm(): Promise<void> {
    await timeUntil(async () => {
      const before = cpu(this.controller.program, "main");
      await sleep(500);
      const isQuiet = cpu(this.controller.program, "main") - before < 25;
      return isQuiet && (await this.controller.metric("bulkhead_status_backlog")) === 0;
    });
  }

  /** Since the last call. Other programs on the same cores lengthen it by the clock, and not in CPU time. */
  async longestStop(): Promise<Figures> {
    const report = new RegExp(`longest stop ${++this.stopReports}: (\\S+) (\\S+) ms`);
    this.controller.program.signal("SIGUSR2");
    await timeUntil(async () => report.test(this.controller.log), 10);
    const [, byClock, inCpuTime] = report.exec(this.controller.log).map(Number);
    return { "longest stop, ms": byClock, "longest stop in CPU time, ms": inCpuTime };
  }
}
