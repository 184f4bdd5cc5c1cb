import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Cluster } from "../cluster.ts";
import { Program } from "../process.ts";
import { GATEWAY, inOwnNetwork, plugIn } from "../sandbox.ts";
import { Container } from "./container.ts";
import { writeVolumes } from "./volumes.ts";

let podCount = 0;

/** A Pod's lifecycle, as a kubelet would run it: volumes, init containers, probes, restarts and hooks. */
export class Pod {
  readonly address = GATEWAY.replace(
    /\d+\.\d+$/,
    `${1 + Math.floor(++podCount / 250)}.${1 + (podCount % 250)}`,
  );
  readonly folder: string;
  readonly name: string;
  readonly containers: Container[];
  isEnding = false;
  /** Keeps the network namespace alive, as a pause container does. */
  pause: Program;
  private readonly initContainers: Container[];
  private life: Promise<void>;
  private reported = "";

  constructor(
    readonly cluster: Cluster,
    readonly manifest,
  ) {
    this.name = manifest.metadata.name;
    this.folder = join(cluster.folder, `pod-${podCount}`);
    this.initContainers = (manifest.spec.initContainers ?? []).map((spec) => new Container(this, spec));
    this.containers = manifest.spec.containers.map((spec) => new Container(this, spec));
  }

  get log(): string {
    return [...this.initContainers, ...this.containers].map(({ name, log }) => `[${name}] ${log}`).join("\n");
  }

  start(): this {
    this.life = this.live();
    return this;
  }

  /** Runs each container's hook, stops it, and then lets the API server forget the Pod. Readiness is reported throughout. */
  async end(graceSeconds: number = this.manifest.spec.terminationGracePeriodSeconds): Promise<void> {
    if (this.isEnding) return;
    this.isEnding = true;
    await this.life;
    const { namespace } = this.manifest.metadata;
    const deadline = Date.now() + graceSeconds * 1000;
    const stopped = Promise.all(this.containers.map((container) => container.stop())).then(() => true);
    while (!(await Promise.race([stopped, sleep(250, false)])) && Date.now() < deadline) {
      await Promise.all(this.containers.map((container) => container.probeReadiness()));
      await this.report().catch(() => undefined);
    }
    await this.kill();
    const path = `/api/v1/namespaces/${namespace}/pods/${this.name}?gracePeriodSeconds=0`;
    await this.cluster.api.send("DELETE", path).catch(() => undefined);
  }

  async kill(): Promise<void> {
    this.isEnding = true;
    await this.life;
    await Promise.all([...this.containers.map((container) => container.kill()), this.pause.stop()]);
    for (const { output, execOutput } of [...this.initContainers, ...this.containers]) {
      output.close();
      execOutput.close();
    }
  }

  private async live(): Promise<void> {
    this.pause = new Program("pause", [...inOwnNetwork(this.address), "sleep", "infinity"]);
    await plugIn(this.pause.child);
    // A volume's Secret may not exist yet.
    while (!this.isEnding && !(await writeVolumes(this))) await sleep(250);
    if (this.isEnding) return;
    mkdirSync(this.folder, { recursive: true });
    writeFileSync(join(this.folder, "resolv.conf"), `nameserver ${GATEWAY}\n`);
    for (const container of this.initContainers) {
      while (!this.isEnding && (await container.run()) !== 0) await sleep(1000);
    }
    for (let round = 1; !this.isEnding; round++) {
      // A container that has ended makes the Pod unready, however soon it is back.
      if (round > 1) await this.report().catch(() => undefined);
      await Promise.all(this.containers.map((container) => container.tend()));
      await this.report().catch(() => undefined);
      if (round % 16 === 0) await writeVolumes(this);
      await sleep(250);
    }
  }

  private async report(): Promise<void> {
    const isReady = this.containers.every((container) => container.isReady);
    const summary = JSON.stringify(this.containers.map(({ isReady, restarts }) => [isReady, restarts]));
    if (summary === this.reported) return;
    const now = new Date().toISOString();
    const status = {
      phase: "Running",
      podIP: this.address,
      podIPs: [{ ip: this.address }],
      conditions: ["Ready", "ContainersReady"].map((type) => ({
        type,
        status: isReady ? "True" : "False",
        lastTransitionTime: now,
      })),
      containerStatuses: this.containers.map(({ name, spec, isReady: ready, restarts }) => ({
        name,
        ready,
        restartCount: restarts,
        image: spec.image,
        imageID: spec.image,
        state: { running: { startedAt: now } },
      })),
    };
    await this.cluster.api.patch({ apiVersion: "v1", kind: "Pod", ...this.manifest }, { status }, "/status");
    this.reported = summary;
  }
}
