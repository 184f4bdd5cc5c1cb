/* `npm start`, inside the sandbox: a whole cluster with the examples. It writes the file `env` once they all serve. */
import { createWriteStream } from "node:fs";
import { join } from "node:path";
import type { Controller } from "../cluster/bulkhead.ts";
import { Cluster } from "../cluster/cluster.ts";
import type { Envoy } from "../cluster/envoy.ts";
import { Relay } from "../cluster/relay.ts";
import { sandboxFolder } from "../cluster/sandbox.ts";
import { startApps } from "./apps.ts";
import { type Ports, prepareShell } from "./shell.ts";

const ports: Ports = JSON.parse(process.argv[2]);
const folder = sandboxFolder();

async function startController(cluster: Cluster): Promise<Controller> {
  const controller = cluster.controller({
    config: {
      gateway: { gatewayRef: { namespace: "edge", name: "shared" } },
      ingressNginx: { classes: ["nginx"] },
    },
    flags: [
      "--ingress-status-address=127.0.0.1",
      ...["http", "https"].map((scheme) => `--envoy-${scheme}-access-log=${join(folder, "access.log")}`),
    ],
  });
  await controller.start();
  const log = createWriteStream(join(folder, "bulkhead.log"));
  log.write(controller.log);
  for (const stream of [controller.program.child.stdout, controller.program.child.stderr])
    stream?.pipe(log, { end: false });
  return controller;
}

async function applyExamples(cluster: Cluster): Promise<void> {
  await cluster.kubectl("apply", "-f", "examples", "-f", "examples/playground");
  const wait = (...args: string[]) => cluster.kubectl("wait", "--all", "-A", "--timeout=120s", ...args);
  await wait("httpproxy", "--for=condition=Ready");
  await wait("ingress", "--for=jsonpath={.metadata.annotations.status\\.bulkhead\\.dev/ready}=True");
  await wait("httproute", '--for=jsonpath={.status.parents[0].conditions[?(@.type=="Ready")].status}=True');
}

async function forwardPorts(cluster: Cluster, controller: Controller, envoy: Envoy): Promise<void> {
  const targets = {
    api: { host: "127.0.0.1", port: cluster.apiServer.port },
    http: { host: envoy.address, port: envoy.ports.http },
    https: { host: envoy.address, port: envoy.ports.https },
    debug: { host: "127.0.0.1", port: controller.debugPort },
  };
  for (const [name, target] of Object.entries(targets))
    await new Relay(target).listen({ path: join(folder, `${name}.sock`) });
}

try {
  console.log("Starting etcd and kube-apiserver");
  const cluster = await new Cluster().start();
  await Promise.all([cluster.installCrds(), startApps(cluster)]);
  await cluster.installGatewayApi();
  console.log("Starting Bulkhead and Envoy");
  const controller = await startController(cluster);
  const envoy = await cluster.envoy(controller, { sidecar: true }).start();
  console.log("Applying examples/ and examples/playground/");
  await applyExamples(cluster);
  await forwardPorts(cluster, controller, envoy);
  prepareShell(folder, ports, cluster.apiServer.kubeconfig(ports.api), cluster.ca.certificate);

  const ended = await Promise.race(
    [controller.program, envoy.program, envoy.sidecar].map((program) => program.exited.then(() => program)),
  );
  throw new Error(`${ended.name} has stopped:\n${ended.output.slice(-4000)}`);
} catch (error) {
  console.error(`error: ${error.message}`);
  process.exit(1);
}
