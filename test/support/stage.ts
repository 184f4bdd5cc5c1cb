/* What the end-to-end tests share. */
import { Agent } from "node:http";
import { Agent as SecureAgent } from "node:https";
import { afterAll, beforeAll, beforeEach, expect, vi } from "vitest";
import { readIngressStatus } from "../../src/api/index.ts";
import type { KubeObject } from "../cluster/api.ts";
import type { Controller } from "../cluster/bulkhead.ts";
import { Cluster } from "../cluster/cluster.ts";
import type { Gate } from "../cluster/gate.ts";

export const ALONE = "--disable-leader-election";

/** A cluster for this file. A failed test shows the end of each log. */
export function useCluster({ crds = true } = {}) {
  const cluster = new Cluster();
  beforeAll(async () => {
    await cluster.start();
    if (crds) await cluster.installCrds();
  });
  beforeEach(({ onTestFailed }) => {
    const earlier = [...cluster.controllers, ...cluster.envoys];
    onTestFailed(() => {
      for (const { program } of new Set([...earlier, ...cluster.controllers, ...cluster.envoys])) {
        console.log(
          `--- ${program?.name}\n${program?.output.replace(/.*(Deprecated field|config_subscription).*\n/g, "").slice(-2000)}`,
        );
      }
    });
  });
  afterAll(() => cluster.stop());
  return cluster;
}

/** Like `expect.poll`, which cannot be used in hooks. */
export function eventually(check: () => Promise<unknown>, timeout = 30_000) {
  return vi.waitFor(check, { timeout, interval: 10 });
}

export async function untilLeading(controller: Controller) {
  await eventually(async () => expect(await controller.metric("bulkhead_leader")).toBe(1));
  return controller;
}

export function conditionOf(status, type: string) {
  return status?.conditions?.find((condition) => condition.type === type);
}

/** Such as `False/Blocked`. Nothing until the condition is about the current generation. */
export async function verdict(cluster: Cluster, object: KubeObject, type = "Ready") {
  const { metadata, status } = await cluster.api.get(object);
  const condition = conditionOf(status, type);
  return condition?.observedGeneration === metadata.generation
    ? `${condition.status}/${condition.reason}`
    : undefined;
}

/** The same for an Ingress, whose status is in annotations. */
export async function ingressVerdict(cluster: Cluster, object: KubeObject) {
  const { isCurrent, ready } = readIngressStatus(await cluster.api.get(object)) ?? {};
  return isCurrent && ready ? `${ready.status}/${ready.reason}` : undefined;
}

/** Waits for a verdict of Ready, and returns the status. */
export async function until(cluster: Cluster, object: KubeObject, ready: string) {
  await eventually(async () => expect(await verdict(cluster, object), object.metadata.name).toBe(ready));
  return (await cluster.api.get(object)).status;
}

/** Applies the objects, and waits until each HTTPProxy among them is Ready. */
export async function deploy(cluster: Cluster, ...objects: KubeObject[]) {
  await cluster.api.apply(...objects);
  for (const object of objects) if (object.kind === "HTTPProxy") await until(cluster, object, "True/Ready");
}

/** What each URL gets. */
export async function outcomes(gate: Gate, urls: readonly string[]) {
  return Object.fromEntries(await Promise.all(urls.map(async (url) => [url, await gate.outcome(url)])));
}

export async function expectOutcomes(gate: Gate, expected: Record<string, string | number>) {
  await expect.poll(() => outcomes(gate, Object.keys(expected))).toEqual(expected);
}

/** Sends requests without pause on a few kept-alive connections. `stop` returns how many had each outcome. */
export function steadyLoad(gate: Gate, url: string, connections = 4) {
  const agent = new (url.startsWith("https") ? SecureAgent : Agent)({ keepAlive: true });
  const counts: Record<string, number> = {};
  let isStopped = false;
  const loops = Array.from({ length: connections }, async () => {
    while (!isStopped) {
      const outcome = await gate.outcome(url, { agent });
      counts[outcome] = (counts[outcome] ?? 0) + 1;
    }
  });
  return {
    counts,
    async stop() {
      isStopped = true;
      await Promise.all(loops);
      agent.destroy();
      return counts;
    },
  };
}

/** The resource version of every HTTPProxy, to show that nothing was written. */
export async function resourceVersions(cluster: Cluster) {
  const proxies = await cluster.api.list("/apis/projectcontour.io/v1/httpproxies");
  return Object.fromEntries(
    proxies.map(({ metadata }) => [`${metadata.namespace}/${metadata.name}`, metadata.resourceVersion]),
  );
}

/** The errors or the warnings that an object shows, each as `Reason field`. */
export async function reportedProblems(
  cluster: Cluster,
  object: KubeObject,
  list: "errors" | "warnings" = "errors",
) {
  await eventually(async () => expect(await verdict(cluster, object, "Valid")).toBeDefined());
  const entries = conditionOf((await cluster.api.get(object)).status, "Valid")[list] ?? [];
  return entries.map(({ reason, message }) => `${reason} ${message.split(":")[0]}`);
}

/** The Events on an object, each as `Reason message`. */
export async function eventsOn(cluster: Cluster, { metadata: { namespace, name } }: KubeObject) {
  const events = await cluster.api.list(
    `/api/v1/namespaces/${namespace}/events?fieldSelector=involvedObject.name=${name}`,
  );
  return events.map(({ reason, message }) => `${reason} ${message}`).sort();
}

/** The request as the backend received it. */
export async function seen(gate: Gate, url: string, options?: Parameters<Gate["request"]>[1]) {
  const { status, body } = await gate.request(url, options);
  expect(status, body).toBe(200);
  return JSON.parse(body);
}

/** How many of some requests, sent in turn, had each outcome. */
export async function countOutcomes(
  gate: Gate,
  url: string,
  count: number,
  options?: Parameters<Gate["request"]>[1],
) {
  const counts: Record<string, number> = {};
  for (let sent = 0; sent < count; sent++) {
    const outcome = await gate.outcome(url, options);
    counts[outcome] = (counts[outcome] ?? 0) + 1;
  }
  return counts;
}
