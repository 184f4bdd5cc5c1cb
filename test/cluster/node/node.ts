/*
 * One node for the local cluster: the real kube-controller-manager, and small stubs for the
 * scheduler, the kubelet, kube-proxy, DNS and a load balancer. Pods run as processes.
 */

import type { Server } from "node:https";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Cluster } from "../cluster.ts";
import { Program } from "../process.ts";
import { programPath } from "../programs.ts";
import { GATEWAY } from "../sandbox.ts";
import { KUBELET_PORT, serveLogs } from "./log-server.ts";
import { Pod } from "./pod.ts";
import { Services } from "./services.ts";

const NODE = {
  apiVersion: "v1",
  kind: "Node",
  metadata: { name: "local", labels: { "kubernetes.io/hostname": "local", "kubernetes.io/os": "linux" } },
};
const STATUS = {
  conditions: [{ type: "Ready", status: "True" }],
  addresses: [{ type: "InternalIP", address: GATEWAY }],
  daemonEndpoints: { kubeletEndpoint: { Port: KUBELET_PORT } },
};
const CONTROLLERS =
  "deployment,replicaset,daemonset,disruption,endpointslice,garbagecollector,namespace,serviceaccount,root-ca-cert-publisher";

export class Node {
  /** By UID. Those that have ended stay, for their logs. */
  readonly pods = new Map<string, Pod>();
  private services: Services;
  private logs: Server;
  private manager: Program;
  private loop: Promise<void>;
  private isStopped = false;

  constructor(private readonly cluster: Cluster) {}

  async start(): Promise<this> {
    const { api, apiServer, folder } = this.cluster;
    this.manager = new Program("kube-controller-manager", [
      programPath("kube-controller-manager"),
      ...[
        `--kubeconfig=${apiServer.kubeconfig()}`,
        `--root-ca-file=${join(folder, "ca.crt")}`,
        `--controllers=${CONTROLLERS}`,
      ],
      ...["--leader-elect=false", "--secure-port=0", "--kube-api-qps=200", "--kube-api-burst=400"],
    ]);
    await api.apply(NODE);
    await api.patch(NODE, { status: STATUS }, "/status");
    // Admission taints a new node as not ready, and the controller that would remove the taint is not running.
    await api.patch(NODE, { spec: { taints: null } });
    await apiServer.untilServed("/api/v1/namespaces/default/configmaps/kube-root-ca.crt");
    this.services = await new Services(this.cluster).start();
    this.logs = await serveLogs(await this.cluster.certificate("local"), () => this.pods.values());
    this.loop = this.keepInStep();
    return this;
  }

  /** The Pods whose names start like this, and that are not terminating. */
  running(prefix: string): Pod[] {
    return [...this.pods.values()].filter((pod) => pod.name.startsWith(prefix) && !pod.isEnding);
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    await this.loop;
    this.services?.stop();
    this.logs?.close().closeAllConnections();
    await Promise.all([this.manager?.stop(), ...[...this.pods.values()].map((pod) => pod.kill())]);
  }

  private async keepInStep(): Promise<void> {
    for (; !this.isStopped; await sleep(250)) {
      // A conflict with a controller's write is resolved by the next round.
      await Promise.allSettled([this.syncPods(), this.services.sync()]);
    }
  }

  private async syncPods(): Promise<void> {
    const { api } = this.cluster;
    for (const manifest of await api.list("/api/v1/pods")) {
      const { uid, name, namespace, deletionTimestamp, deletionGracePeriodSeconds } = manifest.metadata;
      if (!manifest.spec.nodeName) {
        await api.post(`/api/v1/namespaces/${namespace}/pods/${name}/binding`, {
          metadata: { name },
          target: { name: "local" },
        });
      }
      if (!this.pods.has(uid)) this.pods.set(uid, new Pod(this.cluster, manifest).start());
      if (deletionTimestamp) this.pods.get(uid).end(deletionGracePeriodSeconds);
    }
  }
}
