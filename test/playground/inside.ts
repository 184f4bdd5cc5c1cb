/* `npm start`, inside the sandbox: a whole cluster with the examples, and the tour. */
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Cluster } from "../cluster/cluster.ts";
import type { Envoy } from "../cluster/envoy.ts";
import { caSecret, tlsSecret } from "../cluster/objects.ts";
import { programPath } from "../cluster/programs.ts";
import { Relay } from "../cluster/relay.ts";
import { sandboxFolder } from "../cluster/sandbox.ts";
import { Tour } from "./tour.ts";

const { ports, exits } = JSON.parse(process.argv[2]);

/** What the examples name. In a real cluster these would be Deployments, and certificates from an issuer. */
async function startWorkloads(cluster: Cluster): Promise<void> {
  for (const key of ["edge/home", "shop/shop", "blog/blog"]) await cluster.backend(key);
  for (const key of ["admin/admin", "admin/admin-canary"]) {
    await cluster.backend(key, { port: 443, tls: await cluster.certificate("admin") });
  }
  const certificate = await cluster.certificate("apps.localhost");
  await cluster.api.apply(tlsSecret("edge/apps-tls", certificate), caSecret("admin/backend-ca", cluster.ca));
}

async function forwardPorts(cluster: Cluster, envoy: Envoy): Promise<void> {
  const targets = {
    api: { host: "127.0.0.1", port: cluster.apiServer.port },
    http: { host: envoy.address, port: 8080 },
    https: { host: envoy.address, port: 8443 },
  };
  for (const [name, target] of Object.entries(targets)) {
    await new Relay(target).listen({ path: join(sandboxFolder(), `${name}.sock`) });
  }
}

function invitation(cluster: Cluster): string {
  const caFile = join(sandboxFolder(), "ca.crt");
  writeFileSync(caFile, cluster.ca.certificate);
  return `
The cluster is yours. In another terminal:

  export KUBECONFIG=${cluster.apiServer.kubeconfig(ports.api)}
  export PATH=${dirname(programPath("kubectl"))}:$PATH
  kubectl get httpproxy --all-namespaces
  curl -H 'Host: site.localhost' http://127.0.0.1:${ports.http}/shop
  curl --cacert ${caFile} --resolve apps.localhost:${ports.https}:127.0.0.1 https://apps.localhost:${ports.https}/admin
  kubectl apply -f examples/    # fixes what the tour broke

Ctrl-C ends it all, and leaves nothing behind.`;
}

try {
  console.log("Starting etcd and kube-apiserver");
  const cluster = await new Cluster().start();
  await cluster.installCrds();
  console.log("Starting Bulkhead, Envoy and the sample backends");
  const envoy = await cluster.envoy(await cluster.controller().start()).start();
  await startWorkloads(cluster);
  await forwardPorts(cluster, envoy);

  const wentAsExpected = await new Tour(cluster, envoy).give();
  if (!wentAsExpected) console.error("\nSome answers were not the expected ones.");
  if (exits) process.exit(wentAsExpected ? 0 : 1);
  console.log(invitation(cluster));
} catch (error) {
  console.error(`error: ${error.message}`);
  process.exit(1);
}
