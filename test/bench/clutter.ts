/* Kinds of large cluster that have caused trouble for other controllers. */
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { COLLECTS_ON_SIGNAL, type Controller } from "../cluster/bulkhead.ts";
import type { Cluster } from "../cluster/cluster.ts";
import { object, service } from "../cluster/objects.ts";
import { arrivalOf, keyOf, pods, sliceOf, times, urlOf } from "./apps.ts";
import { type Figures, peakMiB, timeUntil, untilQuiet } from "./measure.ts";
import { clusterWith } from "./stored.ts";

/** Four Envoys on one replica: what one Service's new Pods cost them, and what an unused Service does. */
export async function withFourEnvoys(size: number): Promise<Figures> {
  const workload = { shape: "plain", size, api: "httpproxy" } as const;
  const cluster = await clusterWith(workload);
  const controller = await cluster.controller().start();
  const envoys = times(4, () => cluster.envoy(controller));
  for (const envoy of envoys) {
    await envoy.launch();
    await timeUntil(async () => (await envoy.outcome(urlOf(workload, size - 1))) === pods[0].name, 200);
  }
  await cluster.api.apply(service("team-0/unused"));
  await untilQuiet([controller.program], 3000);
  const updates = async () =>
    (await Promise.all(envoys.map((envoy) => envoy.stat("\\.update_success$")))).reduce(
      (sum, count) => sum + count,
    );
  const atStart = await updates();
  await cluster.api.apply(sliceOf(7, pods[1]));
  const latency = await timeUntil(async () =>
    (await Promise.all(envoys.map((envoy) => envoy.outcome(urlOf(workload, 7))))).every(
      (name) => name === pods[1].name,
    ),
  );
  const afterPods = await updates();
  await cluster.api.apply(service("team-0/unused", 81), {
    ...sliceOf(7),
    metadata: { namespace: "team-0", name: "unused", labels: { "kubernetes.io/service-name": "unused" } },
  });
  await sleep(2000);
  const figures = {
    "new Pods serve on all four, ms": latency,
    "resources that they took for it": afterPods - atStart,
    "resources for an unused Service": (await updates()) - afterPods,
  };
  await cluster.stop();
  return figures;
}

async function peakOnLoading(cluster: Cluster): Promise<number> {
  const { program } = await cluster.controller({ flags: ["--shadow"] }).start();
  const peak = peakMiB(program);
  await program.stop();
  return peak;
}

function secrets(prefix: string, count: number, type: string, bytes: number) {
  const data = { release: randomBytes(bytes).toString("base64") };
  return times(count, (n) => object("v1", "Secret", `team-${n % 50}/${prefix}-${n}`, { type, data }));
}

/** Secrets and Services that nothing names, and a follower while Envoy's Service changes without end. */
export async function amongClutter(size: number): Promise<Figures> {
  const workload = { shape: "plain", size, api: "httpproxy" } as const;
  const cluster = await clusterWith(workload);
  const figures: Figures = { "peak on loading, MiB": await peakOnLoading(cluster) };
  for (const [name, added] of Object.entries({
    "600 Helm releases of 128 KiB": () => secrets("helm", 600, "helm.sh/release.v1", 131_072),
    "600 Opaque Secrets of 128 KiB": () => secrets("large", 600, "Opaque", 131_072),
    "30,000 small Secrets": () => secrets("small", 30_000, "Opaque", 1024),
  })) {
    await cluster.api.apply(...added());
    figures[`and with ${name}`] = await peakOnLoading(cluster);
  }
  const [support, serving] = await arrivalOf(cluster, workload, size);
  await cluster.api.apply(...times(5000 - size, (n) => service(`${keyOf(n)}-idle`)), ...support);
  const leader = await cluster.controller().start();
  const [host] = await cluster.api.apply(...serving);
  figures["a new host has status, behind all the others, ms"] = await timeUntil(
    async () => (await cluster.api.get(host)).status.currentStatus === "valid",
    20,
  );
  await untilQuiet([leader.program], 3000);
  Object.assign(
    figures,
    await followerUnderUpdates(cluster, await cluster.controller({ nodeFlags: COLLECTS_ON_SIGNAL }).start()),
  );
  await cluster.stop();
  return figures;
}

async function followerUnderUpdates(cluster: Cluster, follower: Controller): Promise<Figures> {
  const balancer = (n: number) =>
    object(
      "v1",
      "Service",
      "default/envoy",
      { spec: { type: "LoadBalancer", ports: [{ port: 80 }] } },
      { annotations: { "projectcontour.io/turn": `${n}` } },
    );
  const heapAfter = async (updates: number) => {
    for (let n = 0; n < updates; n++) await cluster.api.apply(balancer(n));
    return follower.heapMiB();
  };
  return {
    "a follower's heap, MiB": await heapAfter(500),
    "and after 5,000 updates of Envoy's Service": await heapAfter(5000),
  };
}
