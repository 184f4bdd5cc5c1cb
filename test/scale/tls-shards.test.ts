/* `listener.tls-shards` on real Envoys: what a connection keeps in a shard, and the switch between the layouts. */
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as tls from "node:tls";
import { afterEach, beforeAll, expect, test } from "vitest";
import { openConnections } from "../../src/fleet/drain.ts";
import { bulkhead } from "../cluster/bulkhead.ts";
import { root, route, tlsSecret } from "../cluster/objects.ts";
import { OLDEST_ENVOY } from "../cluster/programs.ts";
import { GATEWAY } from "../cluster/sandbox.ts";
import {
  ALONE,
  deploy,
  expectOutcomes,
  outcomes,
  seen,
  steadyLoad,
  untilLeading,
  useCluster,
} from "../support/stage.ts";

const cluster = useCluster();
const LARGE = Buffer.alloc(8 * 2 ** 20, "x");
const CLIENT = "203.0.113.7";
const LONG_NAME = "a-name-that-is-long-enough-for.two-whole-stripes-of-the-hash.and-a-rest.test";

const filtered = (prefix: string, policy: string, source: string, cidr: string) =>
  route(prefix, "a", { [policy]: [{ source, cidr }] });
const routes = [
  route("/", "a"),
  filtered("/peer-allowed", "ipAllowPolicy", "Peer", "10.76.0.0/15"),
  filtered("/peer-denied", "ipDenyPolicy", "Peer", GATEWAY),
  filtered("/client-allowed", "ipAllowPolicy", "Remote", CLIENT),
  filtered("/client-denied", "ipDenyPolicy", "Remote", CLIENT),
  filtered("/client-as-peer", "ipAllowPolicy", "Peer", CLIENT),
];
const secure = (name: string, fqdn: string, more = {}) =>
  root(`web/${name}`, fqdn, { tls: { secretName: "tls" }, routes, ...more });

beforeAll(async () => {
  (await cluster.backend("web/a")).pages.set("/large", LARGE);
  await cluster.backend("web/secure", { tls: await cluster.certificate("backend") });
  await cluster.api.apply(
    tlsSecret("web/tls", await cluster.certificate("host")),
    tlsSecret("web/fallback", await cluster.certificate("fallback")),
    secure("app", "app.test"),
    secure("wildcard", "*.any.test"),
  );
});
afterEach(() => cluster.stopFleet());

const sharded = (count: number, config = {}) => ({
  ready: { "vanished-wait": "1s" },
  ...config,
  listener: { "tls-shards": count, ...config.listener },
});
const internalListenersOf = async (envoy) =>
  (await envoy.admin("/listeners")).split("\n").filter((line) => line.includes("envoy://")).length;
const asReleased = (bootstrap) =>
  Object.assign(bootstrap, { node: undefined, bootstrap_extensions: undefined });

/** Options for a request that comes through a load balancer with the PROXY protocol. */
function proxied(envoy) {
  const createConnection = ({ servername }) => {
    const socket = connect(8443, envoy.address);
    socket.write(`PROXY TCP4 ${CLIENT} 198.51.100.1 50000 443\r\n`);
    return tls.connect({ socket, servername, rejectUnauthorized: false });
  };
  return { agent: undefined, createConnection };
}

/** A client that asks for a path, and neither reads nor closes. */
async function silentClient(envoy, servername: string, path: string, headers = "") {
  const options = { host: envoy.address, port: 8443, servername, rejectUnauthorized: false };
  const socket = tls.connect({ ...options, allowHalfOpen: true }).pause();
  await once(socket, "secureConnect");
  socket.write(`GET ${path} HTTP/1.1\r\nhost: ${servername}\r\n${headers}\r\n`);
  return socket;
}

test("through a shard, and on to the wildcards, a request keeps its addresses, its scheme and its SNI", async () => {
  const log = join(cluster.folder, "access.log");
  const config = sharded(200, {
    "accesslog-format": "json",
    "json-fields": [
      "requested_server_name",
      "downstream_remote_address",
      "downstream_local_address",
      "peer=%DOWNSTREAM_DIRECT_REMOTE_ADDRESS_WITHOUT_PORT%",
    ],
    tls: { "fallback-certificate": { namespace: "web", name: "fallback" } },
  });
  const flags = [ALONE, "--use-proxy-protocol", `--envoy-https-access-log=${log}`];
  const controller = await cluster.controller({ flags, config }).start();
  const envoys = await Promise.all(
    [{}, { version: OLDEST_ENVOY }].map((options) => cluster.envoy(controller, options).start()),
  );
  const names = [
    LONG_NAME,
    "under.any.test",
    ...Array.from({ length: 8 }, (_, n) => `${"x".repeat(n * 3 + 1)}.test`),
  ];
  const added = [
    ...names.map((name, n) => secure(`host-${n}`, name)),
    secure("no-sni", "no-sni.test", { tls: { secretName: "tls", enableFallbackCertificate: true } }),
    root("web/passthrough", "passthrough.test", {
      tls: { passthrough: true },
      tcpproxy: { services: [{ name: "secure", port: 80 }] },
    }),
  ];
  await deploy(cluster, ...added);

  for (const envoy of envoys) {
    expect(await internalListenersOf(envoy)).toBe(256 + 1);
    const options = proxied(envoy);
    for (const name of [...names, "APP.test"])
      expect(await envoy.request(`https://${name}`, options), name).toMatchObject({
        backend: "a",
        certificate: "host",
      });
    expect(await envoy.request("https://passthrough.test", options)).toMatchObject({
      backend: "secure",
      certificate: "backend",
    });
    expect(await envoy.request("https://no-sni.test", { ...options, servername: "" })).toMatchObject({
      backend: "a",
      certificate: "fallback",
    });
    expect(await envoy.outcome("https://under.any.test", { ...options, servername: "other.any.test" })).toBe(
      421,
    );
    for (const name of ["app.test", "x.any.test"]) {
      expect((await seen(envoy, `https://${name}`, options)).headers).toMatchObject({
        "x-forwarded-for": CLIENT,
        "x-forwarded-proto": "https",
      });
      const paths = routes.slice(1).map(({ conditions }) => conditions[0].prefix);
      const answers = await Promise.all(
        paths.map((path) => envoy.outcome(`https://${name}${path}`, options)),
      );
      expect(answers).toEqual(["a", 403, "a", 403, 403]);
    }
  }
  const addresses = {
    downstream_remote_address: `${CLIENT}:50000`,
    downstream_local_address: "198.51.100.1:443",
    peer: GATEWAY,
  };
  const entries = () =>
    readFileSync(log, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  for (const requested_server_name of ["app.test", "x.any.test", "passthrough.test"])
    await expect.poll(entries).toContainEqual({ requested_server_name, ...addresses });
  await cluster.api.delete(...added);
});

test("a connection counts once against the limits, and a shutdown waits for its last byte and no longer", async () => {
  const config = sharded(4, { listener: { "max-connections-per-listener": 2 } });
  const controller = await cluster.controller({ flags: [ALONE], config }).start();
  const envoy = await cluster
    .envoy(controller, { bootstrapFlags: ["--overload-downstream-max-conn=3"] })
    .start();
  const slow = await silentClient(envoy, "x.any.test", "/large", "connection: close\r\n");
  const idle = await silentClient(envoy, "app.test", "/");
  await expect.poll(() => envoy.stat("^http.ingress_https.downstream_rq_total")).toBe(2);
  expect(openConnections(await envoy.admin("/stats"))).toBe(2);
  expect(await outcomes(envoy, ["https://app.test", "http://app.test"])).toEqual({
    "https://app.test": 0,
    "http://app.test": 301,
  });

  let hasDrained = false;
  const flags = [
    `--admin-address=${envoy.adminSocket}`,
    `--ready-file=${cluster.folder}/drained`,
    "--check-interval=100ms",
  ];
  const shutdown = bulkhead("envoy", "shutdown", ...flags).then(() => {
    hasDrained = true;
  });
  await expect.poll(() => envoy.admin("/ready")).toContain("DRAINING");
  idle.write("GET / HTTP/1.1\r\nhost: app.test\r\n\r\n");
  await once(idle.resume(), "end");
  await sleep(1500);
  expect(hasDrained).toBe(false);
  const chunks = [];
  await once(slow.on("data", (chunk) => chunks.push(chunk)).resume(), "end");
  const response = Buffer.concat(chunks);
  expect(response.length - response.indexOf("\r\n\r\n") - 4).toBe(LARGE.length);
  // Neither client has closed its half.
  await shutdown;
  for (const socket of [slow, idle]) socket.destroy();
});

/** Requests on kept and on new connections, to a host and to a wildcard. Returns a check that each IP filter held, and no request failed. */
function watchIpFilters(envoy) {
  const expected = { "/peer-allowed": "a", "/peer-denied": "403" };
  const fresh = { outcome: (url) => envoy.outcome(url) };
  const loads = [envoy, fresh].flatMap((gate) =>
    ["app.test", "x.any.test"].flatMap((name) =>
      Object.entries(expected).map(([path, outcome]) => {
        const paced = { outcome: (url, options) => sleep(50).then(() => gate.outcome(url, options)) };
        return { outcome, load: steadyLoad(paced, `https://${name}${path}`, 1) };
      }),
    ),
  );
  return async () => {
    const counts = await Promise.all(loads.map(({ load }) => load.stop()));
    expect(counts.map((one) => Object.keys(one))).toEqual(loads.map(({ outcome }) => [outcome]));
  };
}

test("a fleet is unsharded while an Envoy on any replica has an older bootstrap, and IP filters hold through each switch", async () => {
  const first = await untilLeading(
    await cluster.controller({ config: sharded(4, { ready: { "vanished-wait": "3s" } }) }).start(),
  );
  const second = await cluster
    .controller({ config: sharded(4, { ready: { "vanished-wait": "3s" } }) })
    .start();
  const envoy = await cluster.envoy(first).start();
  expect(await internalListenersOf(envoy)).toBe(5);
  const expectHeld = watchIpFilters(envoy);

  const older = await cluster.envoy(second, { editBootstrap: asReleased }).start();
  expect(second.log).toContain("lacks what listener.tls-shards needs");
  await expect.poll(() => internalListenersOf(envoy)).toBe(0);
  await deploy(cluster, secure("later", "later.test"));
  for (const one of [envoy, older])
    expect(await outcomes(one, ["https://later.test", "https://x.any.test/peer-denied"])).toEqual({
      "https://later.test": "a",
      "https://x.any.test/peer-denied": 403,
    });

  await older.program.stop();
  await expect.poll(() => internalListenersOf(envoy)).toBe(5);
  await expect.poll(async () => (await first.fleet()).envoys[0].lagsOn).toEqual([]);
  await expectHeld();
  expect(await envoy.stat("update_rejected")).toBe(0);
});

test("an Envoy whose bootstrap was edited to lack internal listeners is served unsharded", async () => {
  const controller = await cluster.controller({ flags: [ALONE], config: sharded(4) }).start();
  const editBootstrap = (bootstrap) => bootstrap.bootstrap_extensions.pop();
  const envoy = await cluster.envoy(controller, { editBootstrap }).start();
  await expectOutcomes(envoy, { "https://app.test": "a", "https://x.any.test/peer-denied": 403 });
  await expect
    .poll(async () => (await controller.fleet()).envoys[0])
    .toMatchObject({ state: "connected", refused: [], quarantined: [] });
});

test("no request fails and IP filters hold when the number of shards changes, from 0 and back, and a restart alone drains nothing", async () => {
  const config = sharded(0);
  const controller = await cluster.controller({ flags: [ALONE], config }).start();
  const envoy = await cluster.envoy(controller).start();
  const expectHeld = watchIpFilters(envoy);
  const restartWith = async (count: number) => {
    config.listener["tls-shards"] = count;
    await controller.restart();
    await expect.poll(async () => (await controller.fleet()).envoys[0]?.state).toBe("connected");
  };
  await restartWith(4);
  await expect.poll(() => envoy.stat("^tcp.ingress_https_wildcards.downstream_cx_total")).toBeGreaterThan(0);
  const updates = () => envoy.stat("^listener_manager.listener_(added|modified|removed)");
  const before = await updates();
  await restartWith(4);
  expect(await updates()).toBe(before);
  await restartWith(8);
  expect(await internalListenersOf(envoy)).toBe(9);
  // A change to the listener in front has to drain the shards too.
  config.listener["connection-balancer"] = "exact";
  await restartWith(8);
  expect(await envoy.stat("^listener_manager.total_listeners_draining")).toBeGreaterThanOrEqual(5 + 9);
  await restartWith(0);
  expect(await internalListenersOf(envoy)).toBe(0);
  await expectHeld();
});
