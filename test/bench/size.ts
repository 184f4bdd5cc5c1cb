/* What the controller and one Envoy need for a number of hosts, each with its own Service. It runs in the sandbox. */
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Cluster } from "../cluster/cluster.ts";
import { endpointSlice, root, route, service, tlsSecret } from "../cluster/objects.ts";
import type { Program } from "../cluster/process.ts";

const SIZES = [
  { plain: 100, tls: 0 },
  { plain: 5000, tls: 0 },
  { plain: 0, tls: 1000 },
];

function peakMiB({ child }: Program): number {
  return Math.round(
    Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))?.[1]) / 1024,
  );
}

async function populate(cluster: Cluster, plain: number, tls: number): Promise<void> {
  const pod = await cluster.pod("app");
  const objects = [];
  for (let n = 0; n < plain + tls; n++) {
    const [key, fqdn, isTls] = [`team-${n % 50}/app-${n}`, `app-${n}.test`, n >= plain];
    if (isTls) objects.push(tlsSecret(key, await cluster.certificate(fqdn)));
    const spec = { tls: isTls ? { secretName: `app-${n}` } : undefined, routes: [route("/", `app-${n}`)] };
    objects.push(service(key), endpointSlice(key, [pod.address], pod.port), root(key, fqdn, spec));
  }
  await cluster.api.apply(...objects);
}

async function measure({ plain, tls }) {
  const cluster = await new Cluster().start();
  await cluster.installCrds();
  await populate(cluster, plain, tls);
  const startedAt = performance.now();
  const seconds = () => Number(((performance.now() - startedAt) / 1000).toFixed(1));
  const controller = await cluster.controller().start();
  const envoy = await cluster.envoy(controller).start();
  const serving = seconds();
  while ((await controller.metric("bulkhead_time_to_ready_seconds_count")) < plain + tls) await sleep(1000);
  const row = {
    plain,
    tls,
    "serving, s": serving,
    "all Ready, s": seconds(),
    "controller, MiB": peakMiB(controller.program),
    "Envoy, MiB": peakMiB(envoy.program),
  };
  await cluster.stop();
  return row;
}

const rows = [];
for (const size of SIZES) rows.push(await measure(size));
console.table(rows);
process.exit(0);
