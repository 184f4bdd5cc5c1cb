/* One team's health probes and DNS names hold up neither another team's Ready nor a new Envoy. */
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTcpServer } from "node:net";
import { beforeAll, expect, test } from "vitest";
import type { Controller } from "../cluster/bulkhead.ts";
import type { Envoy } from "../cluster/envoy.ts";
import { caSecret, endpointSlice, object, root, route, site, tlsSecret } from "../cluster/objects.ts";
import { OLDEST_ENVOY } from "../cluster/programs.ts";
import { GATEWAY } from "../cluster/sandbox.ts";
import { ALONE, countOutcomes, deploy, steadyLoad, useCluster, verdict } from "../support/stage.ts";

const cluster = useCluster();
let controller: Controller;
let envoy: Envoy;

/** No probe or lookup times out, so whatever waits for one fails the test, however fast or slow the machine is. */
const ENDLESS = 600;
const ENDLESS_WAITS = [
  { file: "model/upstream.js", replace: "LONGEST_PROBE = ", with: "LONGEST_PROBE = 20 * " },
  { file: "envoy/clusters/warming.js", replace: "LONGEST_LOOKUP = ", with: "LONGEST_LOOKUP = 20 * " },
];

/** It answers a query for one of these names with its address, and no other query. */
const records = new Map<string, string>();
const dns = createSocket("udp4").on("message", (query, { port, address }) => {
  const [, record] = [...records].find(([label]) => query.includes(label)) ?? [];
  if (!record) return;
  const question = query.subarray(12, query.indexOf(0, 12) + 5);
  const header = [query[0], query[1], 0x81, 0x80, 0, 1, 0, 1, 0, 0, 0, 0];
  const answer = [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4, ...record.split(".").map(Number)];
  dns.send(Buffer.from([...header, ...question, ...answer]), port, address);
});

function editBootstrap(bootstrap) {
  const resolvers = [{ socket_address: { address: GATEWAY, port_value: dns.address().port } }];
  Object.assign(bootstrap.typed_dns_resolver_config.typed_config, { resolvers, query_tries: 100 });
}

const healthCheck = (timeoutSeconds: number) => ({
  path: "/healthz",
  timeoutSeconds,
  intervalSeconds: ENDLESS,
});

const checked = (key: string, timeoutSeconds: number, fields = {}) => {
  const name = key.split("/")[1];
  const routes = [
    { services: [{ name, port: 80, ...fields }], healthCheckPolicy: healthCheck(timeoutSeconds) },
  ];
  return root(key, `${name}.test`, { routes });
};

const external = (key: string, fields = {}) => {
  const name = key.split("/")[1];
  const spec = { type: "ExternalName", externalName: `${name}.invalid.`, ports: [{ port: 8080 }] };
  const routes = [{ services: [{ name, port: 8080 }], ...fields }];
  return [object("v1", "Service", key, { spec }), root(key, `${name}.test`, { routes })];
};

let hangingProbes = 0;
async function hangingServer(key: string): Promise<string> {
  const address = await cluster.reserve(key, 8080);
  const server = createServer((_request, response) => {
    hangingProbes++;
    response.on("close", () => hangingProbes--);
  });
  server.listen(8080, address).unref();
  return address;
}

/** A plain app, one with a health check and one behind a DNS name. The last two would be as slow if they were blamed. */
async function healthyApps(round: string) {
  const [plain, probed, named] = ["plain", "probed", "named"].map((kind) => `${kind}-${round}`);
  await cluster.backend(`other/${plain}`);
  await cluster.backend(`other/${probed}`);
  records.set(named, (await cluster.pod(named)).address);
  const objects = [
    root(`other/${plain}`, `${plain}.test`, { routes: [route("/", plain)] }),
    checked(`other/${probed}`, ENDLESS),
    ...external(`other/${named}`),
  ];
  return { names: [plain, probed, named], objects };
}

async function expectServed(by: Envoy, names: readonly string[]) {
  expect(await Promise.all(names.map((name) => by.outcome(`http://${name}.test`)))).toEqual(names);
}

const slowApps = [];
async function expectSlowAppsNotReady() {
  for (const app of slowApps) expect(await verdict(cluster, app), app.metadata.name).not.toBe("True/Ready");
}

beforeAll(async () => {
  await once(dns.bind(0, GATEWAY).unref(), "listening");
  const config = { enableExternalNameService: true, cluster: { "dns-lookup-family": "v4" } };
  controller = await cluster.controller({ flags: [ALONE], config, faults: ENDLESS_WAITS }).start();
  envoy = await cluster.envoy(controller, { editBootstrap }).start();
});

test("a backend that is slow to pass its first probe serves as soon as it is Ready", async () => {
  const server = createServer(({ url }, response) => {
    response.setHeader("x-backend", "late");
    setTimeout(() => response.end(), url === "/healthz" ? 2500 : 0);
  });
  server.listen(8080, await cluster.reserve("slow/late", 8080)).unref();
  await deploy(cluster, checked("slow/late", 4));
  await expectServed(envoy, ["late"]);
  await cluster.api.delete(checked("slow/late", 4));
});

test("another team is Ready, and a new Envoy serves, while the first probes and lookups still hang", async () => {
  const [before, after] = [await healthyApps("one"), await healthyApps("two")];
  // The plain route shares its endpoints with the health-checked one, whose second Pod hangs.
  const mute = await hangingServer("slow/mixed");
  const sound = await cluster.pod("mixed");
  await hangingServer("slow/mute");
  createTcpServer((socket) => socket.on("error", () => undefined))
    .listen(8080, await cluster.reserve("slow/handshake", 8080))
    .unref();
  records.set("resolved", await hangingServer("slow/behind-name"));
  await cluster.api.apply(
    caSecret("slow/ca", cluster.ca),
    endpointSlice("slow/mixed", [sound.address, mute], 8080),
    tlsSecret("slow/tls", await cluster.certificate("keys.test")),
  );
  const bystander = await cluster.backend("slow/shared");
  await deploy(cluster, root("slow/bystander", "bystander.test", { routes: [route("/", "shared")] }));
  const load = steadyLoad(envoy, "http://bystander.test", 1);

  const jwtProviders = [{ name: "p", default: true, remoteJWKS: { uri: "http://keys.invalid./" } }];
  const [silentService, silent] = external("slow/silent");
  const [resolvedService, resolved] = external("slow/resolved", { healthCheckPolicy: healthCheck(ENDLESS) });
  const validation = { caSecret: "ca", subjectName: "handshake.test" };
  slowApps.push(
    checked("slow/handshake", ENDLESS, { protocol: "tls", validation }),
    resolved,
    checked("slow/mute", ENDLESS),
    checked("slow/mixed", ENDLESS),
    silent,
    site("slow/keys", "keys.test", { tls: { secretName: "tls" }, jwtProviders }, [route("/", "shared")]),
  );
  await cluster.api.apply(silentService, resolvedService, ...slowApps, checked("slow/shared", ENDLESS));
  await deploy(cluster, ...before.objects);
  await expectServed(envoy, before.names);
  await expectSlowAppsNotReady();
  expect(Object.keys(await load.stop())).toEqual([bystander.name]);

  // This one's turn comes after all of its namespace's. A controller that is killed during a turn cannot end it.
  await cluster.backend("slow/last");
  await deploy(cluster, checked("slow/last", ENDLESS));

  const next = await cluster.envoy(controller, { editBootstrap, version: OLDEST_ENVOY }).start();
  await expectServed(next, before.names);
  expect(await countOutcomes(next, "http://mixed.test", 6)).toEqual({ mixed: 6 });
  await expect.poll(() => next.stat("cluster_manager.warming_clusters")).toBe(0);
  await expect.poll(() => hangingProbes, { message: "three servers for each of two Envoys" }).toBe(6);

  // The next controller learns from the Envoys which clusters have yet to finish.
  await controller.restart("SIGKILL");
  await deploy(cluster, ...after.objects);
  for (const one of [envoy, next]) await expectServed(one, after.names);
  await expectSlowAppsNotReady();
  expect(await envoy.admin("/clusters")).not.toContain("/dev/null");
});
