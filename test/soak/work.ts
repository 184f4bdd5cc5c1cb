/* What goes on through all the faults: load on untouched routes, random edits, and deploys that trust Ready. */
import http from "node:http";
import https from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import type { KubeObject } from "../cluster/api.ts";
import type { Cluster } from "../cluster/cluster.ts";
import { gateway, gatewayClass, httpRoute, listener, rule } from "../cluster/gateway-objects.ts";
import { endpointSlice, ingress, ingressPath, root, route, service, tlsSecret } from "../cluster/objects.ts";
import { applyIfValid, editsBeside } from "../support/gateway-worlds.ts";
import type { Fleet } from "./fleet.ts";

const UNTOUCHED = [
  "http://plain.example",
  "https://secure.example",
  "http://ingress.example",
  "http://route.example",
];

export async function fill(cluster: Cluster): Promise<void> {
  await cluster.backend("calm/app");
  await cluster.api.apply(
    tlsSecret("calm/tls", await cluster.certificate("secure.example")),
    root("calm/plain", "plain.example", { routes: [route("/", "app")] }),
    root("calm/secure", "secure.example", { tls: { secretName: "tls" }, routes: [route("/", "app")] }),
    ingress("calm/ingress", "ingress.example", [ingressPath("/", "app")]),
    gatewayClass("bulkhead"),
    gateway("calm/edge", {
      listeners: [listener("HTTP", 80)],
      allowedListeners: { namespaces: { from: "All" } },
    }),
    httpRoute("calm/route", "calm/edge", "route.example", [rule("/", "app")]),
  );
}

export class Work {
  readonly counts = { requests: 0, edits: 0, refusedEdits: 0, deploys: 0 };
  readonly failures: string[] = [];
  private readonly edited = new Map<string, KubeObject>();
  private isRunning = false;
  private loops: Promise<void>[] = [];
  private batches = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly fleet: Fleet,
    private readonly seed: number,
  ) {}

  start(): void {
    this.isRunning = true;
    this.loops = [
      ...[0, 1].flatMap((index) => UNTOUCHED.map((url) => this.load(index, url))),
      this.edit(),
      this.deploy("HTTPProxy"),
      this.deploy("HTTPRoute"),
    ];
  }

  async stop(): Promise<void> {
    this.isRunning = false;
    await Promise.all(this.loops);
  }

  /** Leaves the cluster as `fill` made it, but for the deploys' own objects. */
  async undoEdits(): Promise<void> {
    for (const object of this.edited.values()) await applyIfValid(this.cluster, { object, isDeletion: true });
    this.edited.clear();
  }

  /** Counts only if the Envoy was up from `life` until the answer. */
  private async ask(
    index: number,
    life: number | undefined,
    url: string,
    isRight: (answer) => boolean,
    agent?: http.Agent,
  ): Promise<void> {
    if (life === undefined) return;
    const answer = await this.fleet.envoys[index].request(url, { agent: agent ?? false });
    if (this.fleet.lives[index] !== life) return;
    this.counts.requests++;
    if (!isRight(answer))
      this.failures.push(
        `${new Date().toISOString()} Envoy ${index}, ${url}: ${answer.status} ${answer.body.slice(0, 100)}`,
      );
  }

  /** Most requests reuse a connection, and some make a new one. */
  private async load(index: number, url: string): Promise<void> {
    const pools = new Map<number, http.Agent>();
    for (let sent = 0; this.isRunning; sent++) {
      const life = this.fleet.lives[index];
      if (!pools.has(life))
        pools.set(life, new (url.startsWith("https") ? https : http).Agent({ keepAlive: true }));
      await this.ask(
        index,
        life,
        url,
        ({ backend, status }) => status === 200 && backend === "app",
        sent % 5 === 0 ? undefined : pools.get(life),
      );
      await sleep(20);
    }
    for (const pool of pools.values()) pool.destroy();
  }

  private async edit(): Promise<void> {
    while (this.isRunning) {
      for (const edit of fc.sample(editsBeside("calm/edge"), {
        seed: this.seed + this.batches++,
        numRuns: 10,
      })) {
        const { kind, metadata } = edit.object;
        this.edited.set(`${kind} ${metadata.namespace} ${metadata.name}`, edit.object);
        this.counts[(await applyIfValid(this.cluster, edit)) ? "edits" : "refusedEdits"]++;
        await sleep(50);
      }
    }
  }

  /** Each time a new path to a Service that Envoy has no cluster for. The first request after Ready must work. */
  private async deploy(kind: string): Promise<void> {
    const { api } = this.cluster;
    const pod = await this.cluster.pod("deployed");
    const host = `${kind.toLowerCase()}.deploy.example`;
    while (this.isRunning) {
      const version = `v${this.counts.deploys}-${Date.now()}`;
      const name = `${kind.toLowerCase()}-${this.counts.deploys % 100}`;
      const object =
        kind === "HTTPProxy"
          ? root("deploy/app", host, { routes: [route(`/${version}`, name)] })
          : httpRoute("deploy/app", "calm/edge", host, [rule(`/${version}`, name)]);
      const applied = await api
        .apply(service(`deploy/${name}`), endpointSlice(`deploy/${name}`, [pod.address], pod.port), object)
        .catch(() => undefined);
      if (applied && (await this.untilReady(object, applied[2].metadata.generation))) {
        this.counts.deploys++;
        await Promise.all(
          this.fleet.lives.map((life, index) =>
            this.ask(index, life, `http://${host}/${version}`, ({ status }) => status === 200),
          ),
        );
      }
      await sleep(300);
    }
  }

  private async untilReady(object: KubeObject, generation: number): Promise<boolean> {
    for (const deadline = Date.now() + 90_000; Date.now() < deadline; await sleep(20)) {
      const { status } = await this.cluster.api.get(object).catch(() => ({}));
      const { conditions = [] } = status?.parents?.[0] ?? status ?? {};
      if (
        conditions.some(
          (one) => one.type === "Ready" && one.status === "True" && one.observedGeneration === generation,
        )
      )
        return true;
    }
    this.failures.push(`${new Date().toISOString()} an ${object.kind} was not Ready after 90 s`);
    return false;
  }
}
