/* A burst of broken objects in one namespace, and then another team's edit. */
import type { KubeObject } from "../../cluster/api.ts";
import { GROUP, httpRoute, rule } from "../../cluster/gateway-objects.ts";
import { ingress, ingressPath, root, route } from "../../cluster/objects.ts";
import { timeUntil } from "../measure.ts";
import { EDGE, type Neighbours, times } from "./neighbours.ts";

export const BROKEN: Record<string, (key: string, host: string) => KubeObject> = {
  HTTPProxy: (key, host) => root(key, host, { routes: [route("/", "missing")] }),
  Ingress: (key, host) => ingress(key, host, [ingressPath("/", "missing")]),
  HTTPRoute: (key, host) => httpRoute(key, EDGE, host, [rule("/", "missing")]),
};

const COLLECTIONS = [
  ["projectcontour.io", "httpproxies"],
  ["networking.k8s.io", "ingresses"],
  [GROUP, "httproutes"],
];

/** How many of 500 broken objects, of these kinds in turn, have their status written before the other team's is Ready. */
export async function statusesAhead(neighbours: Neighbours, kinds: readonly string[]): Promise<number> {
  const { cluster, controller, namespace } = neighbours;
  const broken = times(500, (n) =>
    BROKEN[kinds[n % kinds.length]](neighbours.key(`broken-${n}`), `${n}.broken.test`),
  );
  // So the whole burst waits at once, however fast this machine creates objects.
  controller.program.signal("SIGSTOP");
  await neighbours.create(broken);
  const edited = await neighbours.editOther();
  controller.program.signal("SIGCONT");

  const readyAt = Number((await neighbours.untilReady(edited)).metadata.resourceVersion);
  const written = async () => {
    const lists = COLLECTIONS.map(([group, plural]) =>
      cluster.api.list(`/apis/${group}/v1/namespaces/${namespace}/${plural}`),
    );
    return (await Promise.all(lists))
      .flat()
      .filter(({ metadata }) => metadata.managedFields.some(({ subresource }) => subresource));
  };
  await timeUntil(async () => (await written()).length === broken.length, 1000);
  // With one etcd, resource versions are in the order of the writes.
  return (await written()).filter(({ metadata }) => Number(metadata.resourceVersion) < readyAt).length;
}
