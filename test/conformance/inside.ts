/* In the sandbox: a cluster with a node, the controller with mTLS, and the suite against them. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { createInterface } from "node:readline";
import { Cluster } from "../cluster/cluster.ts";
import { gatewayClass, parameters } from "../cluster/gateway-objects.ts";
import { addImage } from "../cluster/node/images.ts";
import { Node } from "../cluster/node/node.ts";
import { STATIC_POOL } from "../cluster/node/services.ts";
import { REPORT, suiteFlags } from "./arguments.ts";
import { ECHO, SUITE } from "./build.ts";

/** From a range that is kept for documentation, which the load balancer here refuses. */
const UNUSABLE_ADDRESS = "192.0.2.1";

addImage("/echo-basic", ECHO);
rmSync(REPORT, { force: true });
const cluster = await new Cluster().start();
await cluster.installCrds();
await cluster.installGatewayApi();
await new Node(cluster).start();
// The suite repeats each first request until it succeeds, so waiting for kube-proxy would only make it slower.
const config = { ready: { "kube-proxy-wait": "0s" } };
const controller = await cluster.controller({ tlsFlags: ["--certgen"], config }).start();

// Dozens of Gateways run at once on one machine.
const small = parameters("default/small", { replicas: 1, concurrency: 1, drainSeconds: 1 });
const ourClass = gatewayClass("gateway-conformance", small);
await cluster.api.apply(small, ourClass);
await controller.program.until(
  async () => (await cluster.api.get(ourClass)).status.supportedFeatures.length > 0,
);
const features = (await cluster.api.get(ourClass)).status.supportedFeatures.map(({ name }) => name);

const { version } = JSON.parse(readFileSync("package.json", "utf8"));
const flags = [
  ...["-test.v", "-test.timeout=60m", `-report-output=${REPORT}`],
  ...[
    "-organization=bulkhead",
    "-project=bulkhead",
    "-url=https://example.com/bulkhead",
    `-version=v${version}`,
    "-contact=https://example.com/bulkhead",
  ],
  ...[`-usable-address=${STATIC_POOL}1`, `-unusable-address=${UNUSABLE_ADDRESS}`],
  ...suiteFlags(process.argv.slice(2), features),
];
const suite = spawn(SUITE, flags, {
  env: { ...process.env, KUBECONFIG: cluster.apiServer.kubeconfig() },
  stdio: ["ignore", "pipe", "inherit"],
});
const closed = once(suite, "close");

const counts = { PASS: 0, FAIL: 0, SKIP: 0 };
for await (const line of createInterface(suite.stdout)) {
  console.log(line);
  const [, result, name] = /^ {4}--- (\w+): TestConformance\/(\w+) /.exec(line) ?? [];
  if (result && !name.startsWith("Mesh")) counts[result]++;
}
const [code] = await closed;
if (code !== 0)
  console.log(
    `The controller's warnings and errors:\n${controller.log.replace(/^.* level=info .*\n/gm, "").slice(-8000)}`,
  );
console.log(
  `Without those for a mesh: ${counts.PASS} passed, ${counts.FAIL} failed, ${counts.SKIP} skipped.`,
);
if (counts.PASS + counts.FAIL === 0) console.error("error: no test ran; see npm run conformance -- --help");
process.exitCode = counts.PASS + counts.FAIL === 0 ? code || 1 : (code ?? 1);
process.stdout.write("", () => process.exit());
