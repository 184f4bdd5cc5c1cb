import { once } from "node:events";
import { createServer, type Server } from "node:https";
import type { KeyPair } from "../../../src/pki/issue.ts";
import { GATEWAY } from "../sandbox.ts";
import type { Pod } from "./pod.ts";

export const KUBELET_PORT = 10_250;

/** The one part of the kubelet's own API that the API server needs for `kubectl logs`. */
export async function serveLogs(
  { certificate: cert, key }: KeyPair,
  pods: () => Iterable<Pod>,
): Promise<Server> {
  const server = createServer({ cert, key }, (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "https://node");
    const [, , namespace, name, containerName] = pathname.split("/");
    const pod = [...pods()].findLast(
      (one) => one.name === name && one.manifest.metadata.namespace === namespace,
    );
    const container = pod?.containers.find((one) => one.name === containerName);
    response
      .writeHead(container ? 200 : 404)
      .end(container?.output.since(Date.parse(searchParams.get("sinceTime")) || 0));
  });
  await once(server.listen(KUBELET_PORT, GATEWAY), "listening");
  return server;
}
