/* Names and addresses that the node's setup and its tests share. */
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));
export const CHART = "deploy/helm/bulkhead";
/** The commit that upgrades start from. */
export const PREVIOUS_RELEASE = "aa0b151";

export const IMAGES = {
  /** As in the README. */
  repository: "registry.example.com/bulkhead",
  pause: "localhost/pause:1",
  coreDns: "localhost/coredns:1",
  nodeJs: "localhost/nodejs:1",
};

export const NODE_NAME = "node1";
export const NODE_ADDRESS = "10.77.0.1";
export const CLIENT_ADDRESS = "10.77.0.2";
export const DNS_ADDRESS = "10.96.0.10";
export const API_PORT = 6443;
export const POD_RANGE = "10.88.0.0/24";
export const SERVICE_RANGE = "10.96.0.0/16";
export const BALANCER_NETWORK = "10.99.0";

export function previousCheckout(folder: string): string {
  return join(folder, "previous");
}

/** The start of a command that runs the rest on the node whose first process this is. */
export function onNode(pid: number | string, folder: string): string[] {
  const path = `PATH=${folder}/kubernetes:${folder}/containerd:/usr/sbin:/usr/bin:/sbin:/bin`;
  const namespaces = ["--user", "--mount", "--net", "--pid", "--uts", "--ipc"];
  return ["nsenter", `--target=${pid}`, ...namespaces, "env", "--ignore-environment", path];
}
