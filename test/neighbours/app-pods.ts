/*
 * Runs Deployments with the real kube-controller-manager. Each Pod is a test backend that answers under its image's tag.
 * An image tagged `broken` answers every second request with 500.
 */
import { setTimeout as sleep } from "node:timers/promises";
import type { Backend } from "../cluster/backend.ts";
import type { Cluster } from "../cluster/cluster.ts";
import { Program } from "../cluster/process.ts";
import { programPath } from "../cluster/programs.ts";

/** As with a preStop hook, a Pod serves for this long after it is told to stop. */
const PRE_STOP = 3000;

/** Returns a function that stops it. */
export async function runAppPods(cluster: Cluster): Promise<() => Promise<unknown>> {
  const { api, apiServer } = cluster;
  const manager = new Program("kube-controller-manager", [
    programPath("kube-controller-manager"),
    `--kubeconfig=${apiServer.kubeconfig()}`,
    "--controllers=deployment,replicaset,endpointslice,serviceaccount",
    ...["--leader-elect=false", "--secure-port=0", "--kube-api-qps=200", "--kube-api-burst=400"],
  ]);
  await api.apply({ apiVersion: "v1", kind: "Node", metadata: { name: "local" } });
  const backends = new Map<string, Backend>();
  const ending = new Set<string>();

  async function start(pod, path: string): Promise<void> {
    const tag = pod.spec.containers[0].image.split(":")[1];
    const onRequest = (request): void => {
      if (tag === "broken" && backend.requests % 2 === 0) request.url = "/?status=500";
    };
    const backend = backends.get(pod.metadata.uid) ?? (await cluster.pod(tag, { onRequest }));
    backends.set(pod.metadata.uid, backend);
    const { name } = pod.metadata;
    if (!pod.spec.nodeName)
      await api.post(`${path}/binding`, { metadata: { name }, target: { name: "local" } });
    const status = {
      phase: "Running",
      podIP: backend.address,
      conditions: [{ type: "Ready", status: "True" }],
    };
    await api.patch({ ...pod, apiVersion: "v1", kind: "Pod" }, { status }, "/status");
  }

  async function end(uid: string, path: string): Promise<void> {
    ending.add(uid);
    await sleep(PRE_STOP);
    backends.get(uid)?.stop();
    await api.send("DELETE", `${path}?gracePeriodSeconds=0`).catch(() => undefined);
  }

  let isStopped = false;
  const loop = (async () => {
    for (; !isStopped; await sleep(250)) {
      for (const pod of await api.list("/api/v1/pods").catch(() => [])) {
        const { uid, namespace, name, deletionTimestamp } = pod.metadata;
        const path = `/api/v1/namespaces/${namespace}/pods/${name}`;
        if (deletionTimestamp && !ending.has(uid)) void end(uid, path);
        // A conflict with a controller's write is resolved by the next round.
        else if (!deletionTimestamp && !pod.status.podIP) await start(pod, path).catch(() => undefined);
      }
    }
  })();
  return () => {
    isStopped = true;
    return Promise.all([loop, manager.stop()]);
  };
}
