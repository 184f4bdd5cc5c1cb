/* Filling a cluster takes minutes, so its etcd is cached. Workloads of one size start from the same Services. */
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { KubeObject } from "../cluster/api.ts";
import { Cluster } from "../cluster/cluster.ts";
import { CACHE, sha256 } from "../cluster/programs.ts";
import { backendsOf, routingOf, times } from "./apps.ts";
import { objectsKey, type Workload } from "./workloads.ts";

const RECIPE = sha256(readFileSync(new URL("./apps.ts", import.meta.url))).slice(0, 8);
const FOLDER = join(CACHE, "bench", RECIPE);

const COLLECTIONS = {
  httpproxy: "/apis/projectcontour.io/v1/httpproxies",
  ingress: "/apis/networking.k8s.io/v1/ingresses",
  httproute: "/apis/gateway.networking.k8s.io/v1/httproutes",
};

/** A new cluster that has the workload, and that no controller has seen. */
export async function clusterWith(workload: Workload): Promise<Cluster> {
  const cluster = await startFrom(await storedWorkload(workload));
  await cluster.installCrds();
  // The API server loads a CRD's objects when they are first asked for, which is no part of a controller's start.
  await cluster.api.list(COLLECTIONS[workload.api]);
  return cluster;
}

export async function storedWorkload(workload: Workload): Promise<string> {
  const backends = await storedBackends(workload.shape === "wide" ? 1 : workload.size);
  return store(objectsKey(workload), backends, async (cluster) => {
    if (workload.api === "httproute") await cluster.installGatewayApi("standard");
    await createAll(cluster, await routingOf(cluster, workload));
  });
}

function storedBackends(size: number): Promise<string> {
  return store(`backends-${size}`, undefined, async (cluster) => {
    await cluster.installCrds();
    const namespaces = times(50, (n) => ({
      apiVersion: "v1",
      kind: "Namespace",
      metadata: { name: `team-${n}` },
    }));
    await cluster.api.apply(...namespaces);
    await createAll(cluster, backendsOf(size));
  });
}

async function store(name: string, base: string | undefined, fill: (cluster: Cluster) => Promise<void>) {
  const path = join(FOLDER, name);
  if (existsSync(path)) return path;
  console.error(`Filling a cluster with ${name} (once)`);
  const cluster = await startFrom(base);
  await fill(cluster);
  await cluster.stop();
  mkdirSync(FOLDER, { recursive: true });
  const partial = join(FOLDER, `${name}.${Date.now()}`);
  cpSync(join(cluster.folder, "etcd"), partial, { recursive: true });
  // Another benchmark may have filled it meanwhile.
  if (existsSync(path)) rmSync(partial, { recursive: true });
  else renameSync(partial, path);
  return path;
}

function startFrom(stored: string | undefined): Promise<Cluster> {
  const cluster = new Cluster();
  if (stored) cpSync(stored, join(cluster.folder, "etcd"), { recursive: true });
  return cluster.start();
}

async function createAll({ api }: Cluster, objects: readonly KubeObject[]): Promise<void> {
  const errors = await Promise.all(objects.map((object) => api.create(object)));
  const error = errors.find(Boolean);
  if (error) throw new Error(error);
}
