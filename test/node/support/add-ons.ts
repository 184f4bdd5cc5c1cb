/* What a cluster has beside Kubernetes itself: DNS, and a load balancer. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Api, KubeObject } from "../../cluster/api.ts";
import { object } from "../../cluster/objects.ts";
import { BALANCER_NETWORK, DNS_ADDRESS, IMAGES } from "../layout.ts";

export function deployment(key: string, podSpec: object): KubeObject {
  const labels = { app: key.split("/")[1] };
  return object("apps/v1", "Deployment", key, {
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: podSpec } },
  });
}

export function coreDns(): KubeObject[] {
  const key = "kube-system/coredns";
  const rbac = { apiVersion: "rbac.authorization.k8s.io/v1", metadata: { name: "coredns" } };
  const resources = ["services", "namespaces", "endpoints", "endpointslices"];
  const container = {
    name: "coredns",
    image: IMAGES.coreDns,
    args: ["-conf", "/config/Corefile"],
    readinessProbe: { httpGet: { path: "/ready", port: 8181 }, periodSeconds: 1, timeoutSeconds: 10 },
    volumeMounts: [{ name: "config", mountPath: "/config" }],
  };
  const ports = ["UDP", "TCP"].map((protocol) => ({
    name: protocol.toLowerCase(),
    protocol,
    port: 53,
    targetPort: 1053,
  }));
  return [
    object("v1", "ServiceAccount", key, {}),
    {
      ...rbac,
      kind: "ClusterRole",
      rules: [{ apiGroups: ["", "discovery.k8s.io"], resources, verbs: ["list", "watch"] }],
    },
    {
      ...rbac,
      kind: "ClusterRoleBinding",
      roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "coredns" },
      subjects: [{ kind: "ServiceAccount", namespace: "kube-system", name: "coredns" }],
    },
    object("v1", "ConfigMap", key, {
      data: { Corefile: ".:1053 {\n  ready\n  kubernetes cluster.local\n}\n" },
    }),
    object("v1", "Service", key, { spec: { clusterIP: DNS_ADDRESS, selector: { app: "coredns" }, ports } }),
    deployment(key, {
      serviceAccountName: "coredns",
      containers: [container],
      volumes: [{ name: "config", configMap: { name: "coredns" } }],
    }),
  ];
}

/**
 * Gives each Service of type LoadBalancer an address that the client routes to the node, as MetalLB does.
 * kube-proxy does the rest. Returns a function that stops it.
 */
export function startLoadBalancer(api: Api): () => Promise<void> {
  let [count, isStopped] = [0, false];
  const assignAddresses = async () => {
    for (const { metadata, status } of await api.list(
      "/api/v1/services?fieldSelector=spec.type=LoadBalancer",
    )) {
      if (status.loadBalancer.ingress) continue;
      const loadBalancer = { ingress: [{ ip: `${BALANCER_NETWORK}.${++count}` }] };
      await api.patch(
        { apiVersion: "v1", kind: "Service", metadata },
        { status: { loadBalancer } },
        "/status",
      );
    }
  };
  const loop = (async () => {
    // A Service may be deleted between the list and the patch.
    for (; !isStopped; await sleep(250)) await assignAddresses().catch(() => undefined);
  })();
  return () => {
    isStopped = true;
    return loop;
  };
}
