/* Containers, as only the node's administrator can reach them. */
import { readdirSync, readFileSync } from "node:fs";
import { expect } from "vitest";
import { api, eventually, isReady, kubectl, NODE_PROC, runOnNode } from "./cluster.ts";

export function statusOf(pod, container: string) {
  return pod.status.containerStatuses.find(({ name }) => name === container);
}

/** Kills the container, and waits until it has been restarted and its Pod is ready. */
export async function killContainer(pod, container: string): Promise<void> {
  const { containerID, restartCount } = statusOf(pod, container);
  await runOnNode(
    "ctr",
    "--namespace=k8s.io",
    "tasks",
    "kill",
    "--signal=SIGKILL",
    containerID.split("//")[1],
  );
  await eventually(async () => {
    const now = await api.get({ apiVersion: "v1", kind: "Pod", ...pod });
    expect([statusOf(now, container).restartCount, isReady(now)]).toEqual([restartCount + 1, true]);
  });
}

export function logsOf(
  { metadata: { namespace, name } },
  container: string,
  ...flags: string[]
): Promise<string> {
  return kubectl("logs", `--namespace=${namespace}`, name, `--container=${container}`, ...flags);
}

/** The node's processes that run `bulkhead serve`, with the CPU time that each has used. */
export function controllerProcesses(): { pid: string; milliseconds: number }[] {
  return readdirSync(NODE_PROC).flatMap((pid) => {
    try {
      if (!/node\0.*\0serve\0/.test(readFileSync(`${NODE_PROC}/${pid}/cmdline`, "utf8"))) return [];
      const [nanoseconds] = readFileSync(`${NODE_PROC}/${pid}/schedstat`, "utf8").split(" ");
      return [{ pid, milliseconds: Number(nanoseconds) / 1e6 }];
    } catch {
      // It is no process, or it has ended.
      return [];
    }
  });
}
