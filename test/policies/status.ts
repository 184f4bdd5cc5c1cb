/* What the status of a policy and of its routes says. */
import { expect } from "vitest";
import type { KubeObject } from "../cluster/api.ts";
import type { Cluster } from "../cluster/cluster.ts";
import { parentsOf } from "../support/gateways.ts";
import { conditionOf, eventsOn, eventually } from "../support/stage.ts";

export const AFFECTED = "bulkhead.dev/RoutePolicyAffected";

/** The parts of an object's status that have conditions: a route's parents, or the whole. An Ingress has none. */
export async function entriesOf(cluster: Cluster, object: KubeObject) {
  if (object.kind === "Ingress") return [];
  return object.kind.endsWith("Route")
    ? parentsOf(cluster, object)
    : [(await cluster.api.get(object)).status];
}

/** What the object says of the policies that apply to it, once for each entry or Event. */
export async function policiesNamedBy(cluster: Cluster, object: KubeObject): Promise<string[]> {
  if (object.kind !== "Ingress")
    return (await entriesOf(cluster, object)).flatMap((entry) => conditionOf(entry, AFFECTED)?.message ?? []);
  const events = await eventsOn(cluster, object);
  return events.flatMap((event) => /^PolicyAffected (.*)/.exec(event)?.[1] ?? []);
}

/** Waits until the object names the policy, and each of its Ready conditions has this status. */
export function expectAffected(cluster: Cluster, object: KubeObject, policy: KubeObject, ready: string) {
  const name = `RoutePolicy ${policy.metadata.namespace}/${policy.metadata.name}`;
  return eventually(async () => {
    const label = `${object.kind} ${object.metadata.name}`;
    expect(await policiesNamedBy(cluster, object), label).toContainEqual(expect.stringContaining(name));
    for (const entry of await entriesOf(cluster, object))
      expect(conditionOf(entry, "Ready"), label).toMatchObject({ status: ready });
  });
}
