import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import type { Controller } from "../cluster/bulkhead.ts";
import type { Envoy } from "../cluster/envoy.ts";
import { endpointSlice, root, route, service, tlsSecret } from "../cluster/objects.ts";
import { Relay } from "../cluster/relay.ts";
import { GATEWAY } from "../cluster/sandbox.ts";
import {
  conditionOf,
  deploy,
  eventually,
  resourceVersions,
  steadyLoad,
  until,
  untilLeading,
  useCluster,
  verdict,
} from "../support/stage.ts";

const cluster = useCluster();
const config = { ready: { "unconfirmed-after": "2s", "vanished-wait": "6s" } };
let round = 0;
let leader: Controller;
let follower: Controller;
let envoys: Envoy[];
let followersApi: Relay;
/** A stub for the Service through which the follower's Envoy finds a replica. */
let xdsService: Relay;

beforeAll(() => Promise.all(["web/a", "web/b"].map((key) => cluster.backend(key))).then(() => undefined));

beforeEach(async () => {
  const timing = [
    "lease-duration=5s",
    "renew-deadline=4s",
    "retry-period=500ms",
    `resource-name=round-${++round}`,
  ];
  const flags = timing.map((flag) => `--leader-election-${flag}`);
  leader = await cluster.controller({ config, flags }).start();
  await untilLeading(leader);
  followersApi = new Relay({ host: "127.0.0.1", port: cluster.apiServer.port });
  const kubeconfig = cluster.apiServer.kubeconfig(await followersApi.listen({ host: "127.0.0.1", port: 0 }));
  follower = await cluster.controller({ config, flags, kubeconfig }).start();
  xdsService = new Relay({ host: GATEWAY, port: follower.xdsPort });
  const xdsPort = await xdsService.listen({ host: GATEWAY, port: 0 });
  envoys = await Promise.all([leader, { xdsPort }].map((replica) => cluster.envoy(replica).start()));
  await eventually(async () =>
    expect((await leader.fleet()).replicas.flatMap((replica) => replica.envoys)).toHaveLength(2),
  );
});

afterEach(async () => {
  await cluster.stopFleet();
  for (const relay of [followersApi, xdsService]) relay.close();
  await cluster.api.send("DELETE", "/apis/projectcontour.io/v1/namespaces/web/httpproxies");
});

const site = (name, to = "a") => root(`web/${name}`, `${name}.test`, { routes: [route("/", to)] });
const everywhere = (url) => Promise.all(envoys.map((envoy) => envoy.outcome(url)));
const readyMessage = (status) => conditionOf(status, "Ready").message;

test("100 new plain and TLS hosts, and edits to them, answer the very first request after Ready on every Envoy", async () => {
  const pods = { one: await cluster.pod("one"), two: await cluster.pod("two") };
  const rollOut = async (n: number, version: keyof typeof pods) => {
    const [fqdn, key, isTls] = [`host-${n}.test`, `web/${version}-${n}`, n % 2 === 1];
    const secret = isTls ? [tlsSecret(key, await cluster.certificate(fqdn, { commonName: version }))] : [];
    const proxy = root(`web/host-${n}`, fqdn, {
      tls: isTls ? { secretName: `${version}-${n}` } : undefined,
      routes: [route("/", `${version}-${n}`)],
    });
    await deploy(
      cluster,
      service(key),
      endpointSlice(key, [pods[version].address], pods[version].port),
      ...secret,
      proxy,
    );
    const answers = await Promise.all(
      envoys.map((envoy) => envoy.request(`${isTls ? "https" : "http"}://${fqdn}`)),
    );
    const expected = { status: 200, backend: version, certificate: isTls ? version : undefined };
    expect(answers, fqdn).toMatchObject([expected, expected]);
  };
  const limit = pLimit(4);
  await Promise.all(
    Array.from({ length: 100 }, (_, n) => limit(() => rollOut(n, "one").then(() => rollOut(n, "two")))),
  );
}, 240_000);

test("a frozen Envoy on the follower delays Ready, is named, delays no other, and thawing releases it", async () => {
  const [healthy, frozen] = envoys;
  frozen.program.signal("SIGSTOP");
  await cluster.api.apply(site("frozen"));
  expect(readyMessage(await until(cluster, site("frozen"), "Unknown/Unconfirmed"))).toBe(
    `No confirmation from Envoy ${frozen.id}`,
  );
  expect(await healthy.outcome("http://frozen.test")).toBe("a");
  frozen.program.signal("SIGCONT");
  await until(cluster, site("frozen"), "True/Ready");
  expect(await everywhere("http://frozen.test")).toEqual(["a", "a"]);
});

test("an Envoy that ends may still be serving, so it is waited for, and then no longer", async () => {
  const [, ended] = envoys;
  await ended.program.stop();
  await cluster.api.apply(site("ended"));
  expect(readyMessage(await until(cluster, site("ended"), "Unknown/Unconfirmed"))).toContain(ended.id);
  await until(cluster, site("ended"), "True/Ready");
});

test("an Envoy that moves to another replica has the change before it is Ready", async () => {
  xdsService.cut();
  await cluster.api.apply(site("moving"));
  await until(cluster, site("moving"), "False/Pending");
  xdsService.target = { host: GATEWAY, port: leader.xdsPort };
  xdsService.restore();
  await until(cluster, site("moving"), "True/Ready");
  expect(await everywhere("http://moving.test")).toEqual(["a", "a"]);
});

test("a frozen replica delays Ready, is named, and is waited for only until a timeout", async () => {
  follower.program.signal("SIGSTOP");
  await cluster.api.apply(site("stalled"));
  expect(readyMessage(await until(cluster, site("stalled"), "Unknown/Unconfirmed"))).toContain(
    `${GATEWAY}:${follower.xdsPort}`,
  );
  await until(cluster, site("stalled"), "True/Ready");
  follower.program.signal("SIGCONT");
  await expect.poll(() => everywhere("http://stalled.test")).toEqual(["a", "a"]);
});

test("a replica that loses the API server sends its Envoys to one that has it", async () => {
  xdsService.target = { host: GATEWAY, port: leader.xdsPort };
  followersApi.cut();
  await cluster.api.apply(site("stale"));
  await until(cluster, site("stale"), "True/Ready");
  expect(await everywhere("http://stale.test")).toEqual(["a", "a"]);
  expect(await leader.metric("bulkhead_connected_envoys")).toBe(2);
});

test("scaling Envoy and a change of leader write nothing", async () => {
  await deploy(cluster, site("latched"), site("latched-too"));
  const before = await resourceVersions(cluster);
  const added = await cluster.envoy(follower).start();
  await added.program.stop();
  await leader.program.stop("SIGTERM");
  await expect.poll(() => follower.fleet()).toMatchObject({ leads: true, waitingFor: [] });
  expect(await resourceVersions(cluster)).toEqual(before);
  expect(await follower.metric("contour_status_update_success_total")).toBe(0);
});

test("killing the leader under load and edits loses no request and no status", async () => {
  const names = Array.from({ length: 30 }, (_, n) => `edited-${n}`);
  await deploy(cluster, site("busy"));
  const loads = envoys.map((envoy) => steadyLoad(envoy, "http://busy.test", 1));
  for (const [index, name] of names.entries()) {
    if (index === 10) leader.program.signal("SIGKILL");
    await cluster.api.apply(site(name), site("busy", index % 2 ? "b" : "a"));
    await sleep(100);
  }
  await leader.start();
  for (const name of [...names, "busy"]) await until(cluster, site(name), "True/Ready");
  for (const load of loads) expect(Object.keys(await load.stop()).sort()).toEqual(["a", "b"]);
  await expect.poll(() => everywhere(`http://${names.at(-1)}.test`)).toEqual(["a", "a"]);
  expect(await verdict(cluster, site("busy"), "Valid")).toBe("True/Valid");
});
