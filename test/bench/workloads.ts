/* The objects of each run. Filling a cluster takes minutes, so its etcd is cached. */
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { crdsAsYaml } from "../../src/api/crds.ts";
import type { KubeObject } from "../cluster/api.ts";
import { Backend } from "../cluster/backend.ts";
import { Cluster } from "../cluster/cluster.ts";
import { endpointSlice, object, root, route, service, tlsSecret } from "../cluster/objects.ts";
import { CACHE, sha256 } from "../cluster/programs.ts";

export interface Workload {
  /** `wide` is one host with `size` routes. */
  readonly kind: "plain" | "tls" | "httproute" | "wide";
  readonly size: number;
}

export const pods = [await new Backend("old").start(), await new Backend("new").start()];

const GATEWAY_API = "gateway.networking.k8s.io/v1";
export const BOUND_GATEWAY = { gateway: { gatewayRef: { namespace: "default", name: "edge" } } };

export function keyOf(n: number): string {
  return `team-${n % 50}/app-${n}`;
}

export function urlOf({ kind }: Workload, n: number): string {
  return kind === "wide" ? `http://wide.test/${n}/` : `${kind === "tls" ? "https" : "http"}://app-${n}.test/`;
}

export function sliceOf(n: number, pod = pods[0]): KubeObject {
  return endpointSlice(keyOf(n), [pod.address], pod.port);
}

export async function secretOf(
  cluster: Cluster,
  n: number,
  commonName = `app-${n}.test`,
): Promise<KubeObject> {
  return tlsSecret(keyOf(n), await cluster.certificate(`app-${n}.test`, { commonName }));
}

/** What host `n` names. */
export async function supportOf(cluster: Cluster, { kind }: Workload, n: number): Promise<KubeObject[]> {
  if (kind === "wide") return [];
  return [service(keyOf(n)), sliceOf(n), ...(kind === "tls" ? [await secretOf(cluster, n)] : [])];
}

/** The object that makes host `n` serve. For a wide host, the one with all routes up to `n`. */
export function hostOf({ kind }: Workload, n: number, more: object[] = []): KubeObject {
  const [name, fqdn] = [`app-${n}`, `app-${n}.test`];
  if (kind === "wide")
    return root("team-0/wide", "wide.test", {
      routes: Array.from({ length: n + 1 }, (_, index) => route(`/${index}/`, "app-0")),
    });
  if (kind !== "httproute")
    return root(keyOf(n), fqdn, {
      tls: kind === "tls" ? { secretName: name } : undefined,
      routes: [route("/", name), ...more],
    });
  const spec = {
    parentRefs: [BOUND_GATEWAY.gateway.gatewayRef],
    hostnames: [fqdn],
    rules: [{ backendRefs: [{ name, port: 80 }] }],
  };
  return object(GATEWAY_API, "HTTPRoute", keyOf(n), { spec });
}

/** A new cluster that has the workload, and that no controller has seen. */
export async function clusterWith(workload: Workload): Promise<Cluster> {
  const recipe = sha256(readFileSync(new URL(import.meta.url), "utf8") + crdsAsYaml()).slice(0, 8);
  const stored = join(CACHE, "bench", `${workload.kind}-${workload.size}-${recipe}`);
  if (!existsSync(stored)) await fill(workload, stored);
  const cluster = new Cluster();
  cpSync(stored, join(cluster.folder, "etcd"), { recursive: true });
  await cluster.start();
  // The API server loads a CRD's objects when they are first asked for, which is no part of a controller's start.
  await cluster.api.list(
    workload.kind === "httproute"
      ? `/apis/${GATEWAY_API}/httproutes`
      : "/apis/projectcontour.io/v1/httpproxies",
  );
  return cluster;
}

async function fill(workload: Workload, stored: string): Promise<void> {
  const { kind, size } = workload;
  console.error(`Filling a cluster with ${size} of kind ${kind} (once)`);
  const cluster = await new Cluster().start();
  await cluster.installCrds();
  const objects = kind === "wide" ? [service(keyOf(0)), sliceOf(0), hostOf(workload, size - 1)] : [];
  for (let n = 0; n < size && kind !== "wide"; n++)
    objects.push(...(await supportOf(cluster, workload, n)), hostOf(workload, n));
  if (kind === "httproute") {
    await cluster.installGatewayApi("standard");
    const listeners = [
      { name: "http", port: 80, protocol: "HTTP", allowedRoutes: { namespaces: { from: "All" } } },
    ];
    objects.push(
      object(GATEWAY_API, "Gateway", "default/edge", { spec: { gatewayClassName: "any", listeners } }),
    );
  }
  await cluster.api.apply(...objects);
  await cluster.stop();
  mkdirSync(join(CACHE, "bench"), { recursive: true });
  cpSync(join(cluster.folder, "etcd"), `${stored}.partial`, { recursive: true });
  renameSync(`${stored}.partial`, stored);
}
