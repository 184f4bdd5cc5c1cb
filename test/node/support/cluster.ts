/* The running node, as its user sees it from the client's network namespace. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, vi } from "vitest";
import { Api, type KubeObject } from "../../cluster/api.ts";
import { gatewayCrdFolder } from "../../cluster/gateway-crds.ts";
import { programPath } from "../../cluster/programs.ts";
import { API_PORT, CHECKOUT, NODE_ADDRESS, onNode } from "../layout.ts";
import { run } from "../setup/commands.ts";
import { coreDns, startLoadBalancer } from "./add-ons.ts";

const { BULKHEAD_NODE_PID: pid, BULKHEAD_NODE_FOLDER } = process.env;
if (!pid) throw new Error("These tests run only beside a real node. Use `npm run test:node`.");

export const FOLDER = BULKHEAD_NODE_FOLDER;
export const NODE_PROC = `/proc/${pid}/root/proc`;
/** The release's, as in the README. */
export const NAMESPACE = "bulkhead";

const read = (name: string) => readFileSync(join(FOLDER, name), "utf8");
export const api = new Api(API_PORT, read("pki/ca.crt"), read("tokens.csv").split(",")[0], NODE_ADDRESS);

const env = { KUBECONFIG: join(FOLDER, "super-admin.conf"), HOME: join(FOLDER, "home") };
export const kubectl = (...args: string[]) => run([programPath("kubectl"), ...args], { env });
export const helm = (...args: string[]) => run([programPath("helm"), ...args], { env, cwd: CHECKOUT });
export const runOnNode = (...command: string[]) => run([...onNode(pid, FOLDER), ...command]);

/** Runs the first `helm <verb>` command of this page, as it is written there. */
export function helmAsIn(page: string, verb: string, ...moreArgs: string[]): Promise<string> {
  const text = readFileSync(join(CHECKOUT, page), "utf8").replaceAll("\\\n", " ");
  const [, ...args] = new RegExp(`^helm ${verb} .*`, "m").exec(text)[0].trim().split(/\s+/);
  return helm(...args, ...moreArgs);
}

/** The wait only bounds a failure. */
export function eventually<T>(check: () => T | Promise<T>, interval = 250): Promise<T> {
  return vi.waitFor(check, { timeout: 180_000, interval });
}

/** A cluster with DNS, a load balancer and Gateway API's CRDs, and with nothing of Bulkhead's. */
export function useNode(): void {
  let stopLoadBalancer: () => Promise<void>;
  beforeAll(async () => {
    stopLoadBalancer = startLoadBalancer(api);
    await Promise.all([
      removeBulkhead(),
      api.apply(...coreDns()),
      kubectl("apply", "--server-side", `--filename=${gatewayCrdFolder("v1.7.0", "standard")}`),
    ]);
    await untilRolledOut("kube-system", "coredns");
  });
  beforeEach(({ onTestFailed }) => onTestFailed(showState, 60_000));
  afterAll(async () => {
    await stopLoadBalancer();
    api.close();
  });
}

/** Whatever an earlier file has left. */
async function removeBulkhead(): Promise<void> {
  await helm("uninstall", "edge", `--namespace=${NAMESPACE}`, "--ignore-not-found");
  await kubectl("delete", "namespace", NAMESPACE, "web", "--ignore-not-found");
  const crds = (await kubectl("get", "crds", "--output=name")).split("\n");
  const ours = crds.filter((name) => /(projectcontour\.io|bulkhead\.dev)$/.test(name));
  if (ours.length > 0) await kubectl("delete", ...ours);
}

async function showState(): Promise<void> {
  console.log(await kubectl("get", "pods,services", "--all-namespaces", "--output=wide"));
  console.log(await kubectl("get", "events", "--all-namespaces", "--field-selector=type=Warning"));
  const logs = ["logs", `--namespace=${NAMESPACE}`, "--selector=app.kubernetes.io/component=controller"];
  console.log(await kubectl(...logs, "--prefix", "--tail=25").catch(String));
}

/** A Deployment's Pods, with those that are terminating. */
export async function podsOf(namespace: string, deployment: string) {
  const pods = await api.list(`/api/v1/namespaces/${namespace}/pods`);
  return pods.filter(({ metadata }) => metadata.name.replace(/-\w+-\w+$/, "") === deployment);
}

export function isReady({ status }): boolean {
  return status.conditions?.some(({ type, status }) => type === "Ready" && status === "True");
}

/** Waits until the old Pods have gone too, since it is their end that could lose a request. Returns the new ones. */
export async function untilRolledOut(namespace: string, name: string) {
  return eventually(async () => {
    const deployment: KubeObject = {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { namespace, name },
    };
    const { metadata, spec, status } = await api.get(deployment);
    expect([status.observedGeneration, status.updatedReplicas ?? 0], name).toEqual([
      metadata.generation,
      spec.replicas,
    ]);
    const pods = await podsOf(namespace, name);
    const states = pods.map((pod) => (pod.metadata.deletionTimestamp ? "terminating" : isReady(pod)));
    expect(states, name).toEqual(Array(spec.replicas).fill(true));
    return pods;
  });
}

/** Waits for Ready, on the object or on its first parent, about its current generation. */
export function untilReady(object: KubeObject, expected = "True/Ready"): Promise<void> {
  return eventually(async () => {
    const { metadata, status } = await api.get(object);
    const ready = (status?.parents?.[0] ?? status)?.conditions?.find(({ type }) => /(^|\/)Ready$/.test(type));
    expect(`${ready?.status}/${ready?.reason}`, `${metadata.name}: ${ready?.message}`).toBe(expected);
    expect(ready.observedGeneration).toBe(metadata.generation);
  }, 25);
}
