/* What the tests of Gateway API share. */
import { expect } from "vitest";
import type { KubeObject } from "../cluster/api.ts";
import type { Controller } from "../cluster/bulkhead.ts";
import type { Cluster } from "../cluster/cluster.ts";
import { Gate } from "../cluster/gate.ts";
import { CONTROLLER } from "../cluster/gateway-objects.ts";
import { conditionOf, eventually } from "./stage.ts";

/** Our entries in a route's status. */
export async function parentsOf(cluster: Cluster, route: KubeObject) {
  const { status } = await cluster.api.get(route);
  return (status?.parents ?? []).filter(({ controllerName }) => controllerName === CONTROLLER);
}

/** Each condition as `True/Reason`, by its type: those of a route's first parent, or of any other object. */
export async function verdicts(cluster: Cluster, object: KubeObject) {
  const { metadata, status } = await cluster.api.get(object);
  const { conditions = [] } =
    (object.kind.endsWith("Route") ? (await parentsOf(cluster, object))[0] : status) ?? {};
  const stale = ({ observedGeneration }) =>
    observedGeneration === metadata.generation ? "" : ` at ${observedGeneration}`;
  return Object.fromEntries(conditions.map((one) => [one.type, `${one.status}/${one.reason}${stale(one)}`]));
}

/** Ready and Programmed wait for a Pod, which on a busy machine takes long to start. */
const POD_START = 90_000;

export function expectVerdicts(cluster: Cluster, object: KubeObject, expected: Record<string, string>) {
  return eventually(
    async () => expect(await verdicts(cluster, object), object.metadata.name).toMatchObject(expected),
    POD_START,
  );
}

export async function messageOf(cluster: Cluster, object: KubeObject, type: string): Promise<string> {
  const holder = object.kind.endsWith("Route")
    ? (await parentsOf(cluster, object))[0]
    : (await cluster.api.get(object)).status;
  return conditionOf(holder, type)?.message;
}

/** Applies the objects, and waits until each route among them is Ready. */
export async function deployRoutes(cluster: Cluster, ...objects: KubeObject[]) {
  await cluster.api.apply(...objects);
  for (const object of objects)
    if (object.kind.endsWith("Route")) await expectVerdicts(cluster, object, { Ready: "True/Ready" });
}

export async function fleetUri(cluster: Cluster, gateway: KubeObject): Promise<string> {
  const { namespace, name, uid } = (await cluster.api.get(gateway)).metadata;
  return `bulkhead://envoy/${namespace}/${name}/${uid}`;
}

/** For a cluster with no node: an Envoy that stands for a Gateway's Pod, under a controller without TLS. */
export async function envoyFor(cluster: Cluster, controller: Controller, gateway: KubeObject) {
  const envoy = await cluster.envoy(controller, { serviceCluster: await fleetUri(cluster, gateway) }).start();
  return { envoy, gate: new Gate(envoy.address, { http: 10_080, https: 10_443 }) };
}

/** For a cluster with a node: the load balancer of a Gateway, once that is programmed. */
export async function balancerOf(cluster: Cluster, gateway: KubeObject): Promise<Gate> {
  await expectVerdicts(cluster, gateway, { Programmed: "True/Programmed" });
  return new Gate((await cluster.api.get(gateway)).status.addresses[0].value, { http: 80, https: 443 });
}

const API_VERSIONS = {
  Deployment: "apps/v1",
  HorizontalPodAutoscaler: "autoscaling/v2",
  PodDisruptionBudget: "policy/v1",
};

export function workload(kind: string, { metadata: { namespace, name } }: KubeObject): KubeObject {
  return {
    apiVersion: API_VERSIONS[kind] ?? "v1",
    kind,
    metadata: { namespace, name: `gateway-${name}` },
  };
}
