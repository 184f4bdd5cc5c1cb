import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { afterEach, beforeAll, expect, test } from "vitest";
import { BULKHEAD, bulkhead } from "../cluster/bulkhead.ts";
import { Gate } from "../cluster/gate.ts";
import { root, route } from "../cluster/objects.ts";
import { freePort, Program } from "../cluster/process.ts";
import { Relay } from "../cluster/relay.ts";
import { GATEWAY } from "../cluster/sandbox.ts";
import { ALONE, expectOutcomes, until, useCluster } from "../support/stage.ts";

const cluster = useCluster();
const statsOf = (envoy) => new Gate(envoy.address, { http: 8002, https: 0 });

beforeAll(async () => {
  await cluster.backend("web/a");
  await cluster.api.apply(root("web/site", "site.test", { routes: [route("/", "a")] }));
});
afterEach(() => cluster.stopFleet());

test("while the API server is unreachable the controller is live and not ready, and Envoy is not ready until it has its configuration", async ({
  onTestFinished,
}) => {
  const toApi = new Relay({ host: "127.0.0.1", port: cluster.apiServer.port });
  const kubeconfig = cluster.apiServer.kubeconfig(await toApi.listen({ host: "127.0.0.1", port: 0 }));
  onTestFinished(() => toApi.close());
  toApi.cut();
  const controller = cluster.controller({ flags: [ALONE], kubeconfig });
  controller.launch();
  const envoy = await cluster.envoy(controller).launch();
  await expect.poll(() => controller.metric("bulkhead_watch_errors_total")).toBeGreaterThan(30);
  const health = await fetch(`http://127.0.0.1:${controller.httpPort}/healthz`);
  expect([
    health.status,
    await controller.isLoaded(),
    await statsOf(envoy).outcome("http://envoy/ready"),
  ]).toEqual([200, false, 0]);

  toApi.restore();
  await expect.poll(() => statsOf(envoy).outcome("http://envoy/ready"), { interval: 5 }).toBe(200);
  expect(await envoy.outcome("http://site.test")).toBe("a");
});

test("only read-only admin pages are exposed, and the fuller ones only on loopback", async () => {
  const envoy = await cluster.envoy(await cluster.controller({ flags: [ALONE] }).start()).start();
  const ask = (method, path) => statsOf(envoy).outcome(`http://envoy${path}`, { method });
  expect(
    await Promise.all(["/ready", "/stats", "/stats/prometheus"].map((path) => ask("GET", path))),
  ).toEqual([200, 200, 200]);
  const refused = [
    ask("POST", "/quitquitquit"),
    ask("POST", "/stats"),
    ask("GET", "/config_dump"),
    ask("POST", "/stats/../healthcheck/fail"),
  ];
  expect(await Promise.all(refused)).toEqual([404, 404, 404, 404]);
  expect(await envoy.admin("/listeners")).toContain("envoy-admin::127.0.0.1:9001");
});

test("`envoy shutdown` fails readiness and waits for a slow request, and the manager waits for it and logs it", async ({
  onTestFinished,
}) => {
  const envoy = await cluster.envoy(await cluster.controller({ flags: [ALONE] }).start()).start();
  const [port, readyFile] = [freePort(), join(cluster.folder, "drained")];
  const manager = new Program("manager", [
    process.execPath,
    BULKHEAD,
    "envoy",
    "shutdown-manager",
    `--serve-port=${port}`,
    `--ready-file=${readyFile}`,
  ]);
  onTestFinished(() => manager.stop().then(() => undefined));
  await manager.until(async () => (await fetch(`http://127.0.0.1:${port}/healthz`)).ok);

  // Nothing that it is sent ends the manager, whose container must stay up for the Pod to be ready.
  connect(`${readyFile}.sock`).end("not JSON\n");
  await expect.poll(() => manager.output).toContain("goes on after an unexpected error");

  const order = [];
  const hook = fetch(`http://127.0.0.1:${port}/shutdown`).then(() => order.push("hook"));
  const slow = envoy.outcome("http://site.test/?delay=4000").then((outcome) => order.push(outcome));
  const idle = connect(8080, envoy.address);
  const shutdown = bulkhead(
    "envoy",
    "shutdown",
    `--admin-address=${envoy.adminSocket}`,
    `--ready-file=${readyFile}`,
    "--drain-delay=100ms",
    "--check-interval=100ms",
  );
  await expect.poll(() => statsOf(envoy).outcome("http://envoy/ready")).toBe(503);
  expect(await envoy.request("http://site.test", { headers: { connection: "keep-alive" } })).toMatchObject({
    backend: "a",
    headers: { connection: "close" },
  });
  await expect.poll(() => manager.output).toMatch(/waiting for Envoy's connections to close" open=\d/);
  idle.destroy();
  await Promise.all([hook, slow, shutdown]);
  expect(order).toEqual(["a", "hook"]);
  await expect.poll(() => manager.output).toMatch(/Envoy is stopping.*Envoy is draining.*Envoy has drained/s);
});

test("`envoy shutdown` does not wait for an Envoy that is gone", async () => {
  const readyFile = join(cluster.folder, "gone");
  expect(
    await bulkhead(
      "envoy",
      "shutdown",
      `--admin-address=${cluster.folder}/none.sock`,
      `--ready-file=${readyFile}`,
    ),
  ).toMatchObject({ code: 0 });
  expect(existsSync(readyFile)).toBe(true);
});

test("on `::` Envoy takes both IPv4 and IPv6", async () => {
  const envoy = await cluster
    .envoy(await cluster.controller({ flags: [ALONE, "--envoy-service-http-address=::"] }).start())
    .start();
  const addAddress = (address, device) => ["ip", "address", "add", `${address}/64`, "dev", device, "nodad"];
  execFileSync("nsenter", [
    `--net=/proc/${envoy.program.child.pid}/ns/net`,
    ...addAddress("fd77::2", "eth0"),
  ]);
  execFileSync("env", addAddress("fd77::1", "br0"));
  for (const gate of [envoy, new Gate("fd77::2")]) await expectOutcomes(gate, { "http://site.test": "a" });
});

test("both sides notice an xDS connection that has gone silent, and Envoy connects again", async ({
  onTestFinished,
}) => {
  const controller = await cluster.controller({ flags: [ALONE] }).start();
  const link = new Relay({ host: GATEWAY, port: controller.xdsPort });
  onTestFinished(() => link.close());
  const envoy = await cluster.envoy({ xdsPort: await link.listen({ host: GATEWAY, port: 0 }) }).start();
  link.silence();
  link.restore();
  await cluster.api.apply(root("web/later", "later.test", { routes: [route("/", "a")] }));
  await expect.poll(() => controller.log, { timeout: 90_000 }).toContain("an Envoy disconnected");
  await until(cluster, root("web/later", "later.test"), "True/Ready");
  expect(await envoy.outcome("http://later.test")).toBe("a");
});

test("a user's additions are merged into the bootstrap", async () => {
  const additions = join(cluster.folder, "additions.yaml");
  writeFileSync(
    additions,
    "stats_flush_interval: 7s\nlayered_runtime:\n  layers:\n  - name: bulkhead\n    static_layer: {my.key: 1}\n",
  );
  const envoy = await cluster
    .envoy(await cluster.controller({ flags: [ALONE] }).start(), { bootstrapFlags: [`--merge=${additions}`] })
    .start();
  expect(JSON.parse(await envoy.admin("/config_dump")).configs[0].bootstrap.stats_flush_interval).toBe("7s");
  expect(Object.keys(JSON.parse(await envoy.admin("/runtime")).entries)).toEqual(
    expect.arrayContaining(["my.key", "re2.max_program_size.error_level"]),
  );
  expect(await envoy.outcome("http://site.test")).toBe("a");
});

test("a JSON access log has the chosen fields from the chosen level, and `--debug` logs changes", async () => {
  const path = join(cluster.folder, "access.log");
  const config = {
    "accesslog-format": "json",
    "accesslog-level": "critical",
    "json-fields": ["response_code", "contour_config_namespace", "user_agent", "mine=%REQ(x-mine)%"],
  };
  const controller = await cluster
    .controller({ flags: [ALONE, "--debug", `--envoy-http-access-log=${path}`], config })
    .start();
  const envoy = await cluster.envoy(controller).start();
  for (const status of [200, 404, 500])
    await envoy.request(`http://site.test/?status=${status}`, {
      headers: { "user-agent": "test", "x-mine": 'a"b' },
    });
  await expect
    .poll(() => JSON.parse(readFileSync(path, "utf8")))
    .toEqual({ response_code: 500, contour_config_namespace: "web", user_agent: "test", mine: 'a"b' });
  expect(controller.log).toMatch(/level=debug msg="an object changed"|level=debug msg=publishing/);
});
