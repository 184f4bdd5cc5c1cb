/* What a client that reads nothing, or sends too slowly, can cost Envoy. */
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import * as http2 from "node:http2";
import { connect } from "node:net";
import { join } from "node:path";
import { Duplex } from "node:stream";
import { text } from "node:stream/consumers";
import { connect as connectTls } from "node:tls";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { bulkhead, type Controller } from "../cluster/bulkhead.ts";
import type { Envoy } from "../cluster/envoy.ts";
import { Gate } from "../cluster/gate.ts";
import { gateway, gatewayClass, httpRoute, rule } from "../cluster/gateway-objects.ts";
import { root, route, tlsSecret } from "../cluster/objects.ts";
import { OLDEST_ENVOY } from "../cluster/programs.ts";
import { deployRoutes, envoyFor, workload } from "../support/gateways.ts";
import { ALONE, deploy, expectOutcomes, useCluster } from "../support/stage.ts";

const MIB = 2 ** 20;
const cluster = useCluster();
const own = gateway("web/own");
let controller: Controller;
let envoy: Envoy;
let ownEnvoy: Envoy;
/** The oldest Envoy, with a memory limit of 128 MiB. */
let small: Envoy;

const heapMiB = async (one: Envoy) => JSON.parse(await one.admin("/memory")).allocated / MIB;
const expectIdle = (one: Envoy) => expect.poll(() => one.stat("web_.*upstream_rq_active")).toBe(0);

/** How often Envoy has stopped reading from this backend, and not resumed. */
async function pausedReads(one: Envoy, backend: string) {
  const lines = await one.admin(
    `/stats?filter=web_${backend}_80.upstream_flow_control_(paused|resumed)_reading`,
  );
  const [paused = 0, resumed = 0] = lines.match(/\d+$/gm)?.map(Number) ?? [];
  return paused - resumed;
}

/** Opens downloads on one HTTP/2 connection, and reads none of them. */
function stallDownloads(origin: string, path: string, count: number) {
  const session = http2.connect(origin, { servername: "files.test", rejectUnauthorized: false });
  session.on("error", () => undefined);
  onTestFinished(() => session.destroy());
  return Array.from({ length: count }, () =>
    session
      .request({ ":authority": "files.test", ":path": path })
      .on("error", () => undefined)
      .pause(),
  );
}

function openSocket(to: Envoy, port: number) {
  const socket = connect(port, to.address).on("error", () => undefined);
  onTestFinished(() => void socket.destroy());
  return socket;
}

beforeAll(async () => {
  await cluster.installGatewayApi("standard");
  const config = {
    timeouts: { "request-headers-timeout": "1s", "tls-handshake-timeout": "3s" },
    limits: { features: { lua: "allow" } },
    omEnforcedHealthListener: { port: 8003 },
  };
  controller = await cluster.controller({ flags: [ALONE], config }).start();
  envoy = await cluster.envoy(controller).start();
  small = await cluster
    .envoy(controller, { version: OLDEST_ENVOY, bootstrapFlags: ["--memory-limit=128Mi"] })
    .start();
  const file = Buffer.alloc(15 * MIB);
  (await cluster.backend("web/h1")).pages.set("/h1", file);
  (await cluster.backend("web/h2", { h2c: true })).pages.set("/h2", file);
  await cluster.backend("victim/app");
  const routes = [
    route("/h1", "h1", { permitInsecure: true }),
    route("/h2", "h2", { services: [{ name: "h2", port: 80, protocol: "h2c" }] }),
  ];
  await deploy(
    cluster,
    gatewayClass("bulkhead"),
    own,
    tlsSecret("web/tls", await cluster.certificate("files.test")),
    root("web/files", "files.test", { tls: { secretName: "tls" }, routes }),
    root("victim/app", "app.test", { routes: [route("/", "app")] }),
  );
  ownEnvoy = (await envoyFor(cluster, controller, own)).envoy;
  await deployRoutes(cluster, httpRoute("web/files", "web/own", "files.test", [rule("/", "h1")]));
});

test.for([
  ["an HTTP/1 backend", () => envoy, "http", 8080, "h1"],
  ["an HTTP/2 backend, over HTTPS", () => envoy, "https", 8443, "h2"],
  ["a Gateway's own Envoy", () => ownEnvoy, "http", 10_080, "h1"],
] as const)("80 unread downloads from %s cost under 64 MiB", async ([, choose, scheme, port, backend]) => {
  const one = choose();
  await expectIdle(one);
  const [before, paused] = [await heapMiB(one), await pausedReads(one, backend)];
  stallDownloads(`${scheme}://${one.address}:${port}`, `/${backend}`, 80);
  await expect.poll(() => pausedReads(one, backend)).toBeGreaterThanOrEqual(paused + 80);

  // On an HTTP/2 backend, this shares its connection with the stalled ones.
  const other = await new Gate(one.address, { http: port, https: port }).request(
    `${scheme}://files.test/${backend}`,
  );
  expect(other.body.length).toBe(15 * MIB);
  expect((await heapMiB(one)) - before).toBeLessThan(64);
});

test("near its memory limit, Envoy resets unread HTTP/2 downloads, and serves others", async () => {
  stallDownloads(`http://${small.address}:8080`, "/h1", 300);
  await expect.poll(() => small.stat("reset_high_memory_stream.count")).toBeGreaterThan(0);
  await expectOutcomes(small, { "http://app.test": "app" });
});

test("near its memory limit, Envoy ends unread HTTP/1 downloads, and serves others", async () => {
  // A larger buffer lets few connections fill the heap.
  const config = { listener: { "per-connection-buffer-limit-bytes": 4 * MIB } };
  const roomy = await cluster.controller({ flags: ["--shadow"], config }).start();
  const one = await cluster.envoy(roomy, { bootstrapFlags: ["--memory-limit=64Mi"] }).start();
  onTestFinished(async () => void (await Promise.all([one.program.stop(), roomy.program.stop()])));
  for (let n = 0; n < 20; n++)
    openSocket(one, 8080).pause().write("GET /h1 HTTP/1.1\r\nhost: files.test\r\n\r\n");
  await expect.poll(() => one.stat("downstream_rq_idle_timeout")).toBeGreaterThan(0);
  await expectOutcomes(one, { "http://app.test": "app" });
});

test("an unread HTTP/1 download costs under 256 KiB", async () => {
  await expectIdle(envoy);
  const before = await heapMiB(envoy);
  const paused = await pausedReads(envoy, "h1");
  for (let n = 0; n < 40; n++)
    openSocket(envoy, 8080).pause().write("GET /h1 HTTP/1.1\r\nhost: files.test\r\n\r\n");
  await expect.poll(() => pausedReads(envoy, "h1")).toBeGreaterThanOrEqual(paused + 40);
  expect((await heapMiB(envoy)) - before).toBeLessThan(10);
});

test("a body far larger than the connection's buffer is still retried, and read by a script", async () => {
  const bodies: number[] = [];
  const flaky = createServer(async (request, response) => {
    bodies.push((await text(request)).length);
    response.writeHead(bodies.length % 2 ? 503 : 200).end();
  });
  flaky.listen(8080, await cluster.reserve("web/flaky", 8080)).unref();
  const luaPolicy = { script: "function envoy_on_request(handle) handle:body() end" };
  const retryPolicy = { count: 1 };
  const routes = [route("/", "flaky", { retryPolicy }), route("/lua", "flaky", { retryPolicy, luaPolicy })];
  await deploy(cluster, root("web/flaky", "flaky.test", { routes }));
  const post = { method: "POST", body: "x".repeat(900_000) };
  for (const one of [envoy, small])
    for (const path of ["/", "/lua"]) expect(await one.outcome(`http://flaky.test${path}`, post)).toBe(200);
  expect(bodies).toEqual(Array(8).fill(900_000));
});

test.for([
  ["--overload-max-heap=1000000", undefined, 503],
  ["--memory-limit=1Mi", OLDEST_ENVOY, 0],
] as const)(
  "overloaded under %s, Envoy still answers its probe and its scrapes",
  async ([flag, version, refusal]) => {
    const full = await cluster.envoy(controller, { version, bootstrapFlags: [flag] }).start();
    onTestFinished(() => full.program.stop());
    const at = (port: number, path: string, timeout = 20_000) =>
      new Gate(full.address, { http: port, https: port }).outcome(`http://app.test${path}`, {
        signal: AbortSignal.timeout(timeout),
      });
    await expect
      .poll(() => Promise.all([at(8080, "/", 500), at(8003, "/ready", 500)]))
      .toEqual([refusal, refusal]);
    expect([await at(8002, "/ready"), await at(8002, "/stats/prometheus")]).toEqual([200, 200]);
  },
);

test("a client that never ends its headers or its TLS handshake is disconnected", async () => {
  const slow = openSocket(envoy, 8080);
  slow.write("GET / HTTP/1.1\r\nhost: app.test\r\n");
  // A relay that drops Envoy's answers leaves the handshake unfinished.
  const mute = new Duplex({
    read() {},
    write: (bytes, _encoding, done) => void openSocket(envoy, 8443).write(bytes, done),
  });
  connectTls({ socket: mute, servername: "files.test" }).on("error", () => undefined);
  expect(await text(slow)).toMatch(/^HTTP\/1.1 408/);
  await expect.poll(() => envoy.stat("downstream_cx_transport_socket_connect_timeout")).toBe(1);
});

test("the heap of a Gateway's Envoy follows its container's memory limit", async () => {
  const [container] = (await cluster.api.get(workload("Deployment", own))).spec.template.spec.containers;
  const [monitor] = JSON.parse(container.args[1]).overload_manager.resource_monitors;
  expect(container.resources.limits).toEqual({ memory: "1Gi" });
  expect(monitor.typed_config.max_heap_size_bytes / 2 ** 30).toBeCloseTo(0.8);
});

test("an administrator's own overload manager and resolver are not mixed with the defaults", async () => {
  const additions = {
    overload_manager: { refresh_interval: "1s" },
    typed_dns_resolver_config: { name: "own" },
  };
  const path = join(cluster.folder, "additions.json");
  writeFileSync(path, JSON.stringify(additions));
  const written = JSON.parse(
    (await bulkhead("bootstrap", "-", "--memory-limit=1e+09", `--merge=${path}`)).stdout,
  );
  expect(written).toEqual({ ...written, ...additions });
});
