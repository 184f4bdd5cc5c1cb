import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, describe, expect, test } from "vitest";
import type { Controller } from "../cluster/bulkhead.ts";
import type { Envoy } from "../cluster/envoy.ts";
import { httpProxy, include, root, route, tlsSecret } from "../cluster/objects.ts";
import { OLDEST_ENVOY } from "../cluster/programs.ts";
import {
  ALONE,
  conditionOf,
  deploy,
  expectOutcomes,
  resourceVersions,
  until,
  untilLeading,
  useCluster,
  verdict,
} from "../support/stage.ts";
import {
  allowAnyHostName,
  checksOff,
  refusedBody,
  refusedCluster,
  refusedMatch,
} from "../support/unchecked.ts";

const cluster = useCluster();
const config = { ready: { "warming-timeout": "2s", "vanished-wait": "6s" } };
const site = (name, ...routes) =>
  root(`web/${name}`, `${name}.test`, { routes: [route("/", "a"), ...routes] });
const secureSite = (name, fqdn = `${name}.test`, ...routes) =>
  root(`web/${name}`, fqdn, {
    tls: { secretName: name },
    routes: [route("/", "a"), route("/open", "a", { permitInsecure: true }), ...routes],
  });
const failureOf = async (object) =>
  conditionOf(await until(cluster, object, "False/Failed"), "Ready").message;

async function clear() {
  await cluster.stopFleet();
  await cluster.api.send("DELETE", "/apis/projectcontour.io/v1/namespaces/web/httpproxies");
}

beforeAll(async () => {
  await allowAnyHostName(cluster);
  await Promise.all(["web/a", "web/b", "web/stuck"].map((key) => cluster.backend(key)));
});

describe("on a running fleet", () => {
  let controller: Controller;
  let envoy: Envoy;
  let edits = 0;
  /** The responses expected after all rejections so far, for Envoys that start later. */
  const standing = {};

  beforeAll(async () => {
    controller = await cluster.controller({ flags: [ALONE], config, faults: checksOff }).start();
    envoy = await cluster.envoy(controller).start();
    return clear;
  });

  /** The answers are these, new plain and TLS hosts still arrive, and nothing is sent in a loop. */
  async function expectContained(expected) {
    Object.assign(standing, expected);
    await expectOutcomes(envoy, expected);
    const name = `bystander-${++edits}`;
    await deploy(cluster, tlsSecret(`web/${name}`, await cluster.certificate(name)), secureSite(name));
    expect([
      await envoy.outcome(`https://${name}.test`),
      await envoy.outcome(`http://${name}.test/open`),
    ]).toEqual(["a", "a"]);
    const refusals = await envoy.stat("update_rejected");
    await sleep(500);
    expect(await envoy.stat("update_rejected")).toBe(refusals);
  }

  test("a rejected route costs that route, in the child that defines it", async () => {
    const child = httpProxy("web/child", { routes: [route("/", "b"), refusedBody("/big")] });
    const parent = root("web/parent", "parent.test", {
      routes: [route("/", "a")],
      includes: [include("/child", "web/child")],
    });
    await cluster.api.apply(child, parent);
    expect(await failureOf(child)).toMatch(/^spec.routes\[1\]: Envoy [\d.]+ rejected it: .*4097/);
    await expectContained({
      "http://parent.test": "a",
      "http://parent.test/child/": "b",
      "http://parent.test/child/big": 503,
    });
    expect(await verdict(cluster, child, "Valid")).toBe("False/ErrorPresent");
    expect((await until(cluster, parent, "True/Ready")).routes).toMatchObject({ serving: 2, total: 3 });
  });

  test("the quarantine follows the route into a table that its host gets later", async () => {
    const spec = { routes: [route("/", "a")], includes: [include("/child", "web/child")] };
    const secret = tlsSecret("web/parent", await cluster.certificate("parent.test"));
    await deploy(
      cluster,
      secret,
      root("web/parent", "parent.test", { ...spec, tls: { secretName: "parent" } }),
    );
    await expectOutcomes(envoy, { "https://parent.test/child/": "b", "https://parent.test/child/big": 503 });
    await deploy(cluster, root("web/parent", "parent.test", spec));
  });

  test("a rejected match is held on the part that Envoy accepts, over HTTPS too", async () => {
    const proxy = secureSite("match", "match.test", refusedMatch("/odd"));
    await cluster.api.apply(tlsSecret("web/match", await cluster.certificate("match.test")), proxy);
    expect(await failureOf(proxy)).toMatch(/^spec.routes\[2\].*invalid perl operator/);
    await expectContained({
      "https://match.test": "a",
      "https://match.test/odd": 503,
      "http://match.test/open": "a",
    });
  });

  test("a rejected cluster costs the routes that use it", async () => {
    const proxy = site("cluster", refusedCluster("/sni"), route("/b", "b"));
    await cluster.api.apply(proxy);
    expect(await failureOf(proxy)).toMatch(/^spec.routes\[1\].*255/);
    await expectContained({
      "http://cluster.test": "a",
      "http://cluster.test/b": "b",
      "http://cluster.test/sni": 503,
    });
  });

  test("a cluster that never finishes warming is a rejection too", async () => {
    const proxy = site("warming", route("/stuck", "stuck"));
    await cluster.api.apply(proxy);
    expect(await failureOf(proxy)).toMatch(/^spec.routes\[1\].*still warming/);
    await expectContained({ "http://warming.test": "a", "http://warming.test/stuck": 503 });
    await cluster.backend("web/later");
    await deploy(cluster, site("later", route("/later", "later")));
  });

  test("a rejected secret costs HTTPS on its host, and no key is disclosed", async () => {
    const pair = { ...(await cluster.certificate("secret.test")), key: cluster.ca.key };
    await cluster.api.apply(tlsSecret("web/secret", pair), secureSite("secret"));
    expect(await failureOf(secureSite("secret"))).toMatch(/^spec.virtualhost.tls: Envoy/);
    await expectContained({ "https://secret.test": 0, "http://secret.test/open": "a" });
    const reported = JSON.stringify([
      await cluster.api.get(secureSite("secret")),
      await controller.fleet(),
      controller.log,
      await cluster.api.list("/api/v1/events"),
    ]);
    expect(reported).not.toContain(pair.key.split("\n")[1].slice(-20));
  });

  test("a rejected filter chain costs HTTPS on its host", async () => {
    const proxy = secureSite("chain", "ch*ain.test");
    await cluster.api.apply(tlsSecret("web/chain", await cluster.certificate("chain.test")), proxy);
    expect(await failureOf(proxy)).toMatch(/^spec.virtualhost.tls: .*wildcard/);
    await expectContained({ "https://match.test": "a" });
    expect(JSON.stringify((await controller.fleet()).envoys[0].quarantined)).toContain("ch*ain.test");
  });

  test("a new Envoy serves all the rest", async () => {
    await expectOutcomes(await cluster.envoy(controller).start(), standing);
  });

  test("after a restart the rejections are found again, no status is written, and a new Envoy serves all the rest", async () => {
    const before = await resourceVersions(cluster);
    await controller.restart();
    await expectOutcomes(await cluster.envoy(controller).start(), standing);
    await expect
      .poll(async () => (await controller.fleet()).envoys.map(({ state }) => state))
      .toEqual(["connected", "connected", "connected"]);
    await sleep(7000);
    await expectOutcomes(envoy, standing);
    expect(await resourceVersions(cluster)).toEqual(before);
  });

  test("fixing an object, or the Secret that it names, clears it", async () => {
    await deploy(
      cluster,
      httpProxy("web/child", { routes: [route("/big", "b")] }),
      site("cluster", route("/sni", "b")),
      secureSite("chain"),
      tlsSecret("web/secret", await cluster.certificate("secret.test")),
    );
    await until(cluster, secureSite("secret"), "True/Ready");
    for (const each of cluster.envoys) {
      const urls = [
        "http://parent.test/child/big",
        "http://cluster.test/sni",
        "https://chain.test",
        "https://secret.test",
      ];
      expect(await Promise.all(urls.map((url) => each.outcome(url)))).toEqual(["b", "b", "a", "a"]);
    }
  });
});

test("one version's rejection, on a follower, takes nothing from Envoys of another, and ends with its last Envoy", async ({
  onTestFinished,
}) => {
  onTestFinished(clear);
  const leader = await cluster.controller({ config }).start();
  await untilLeading(leader);
  const follower = await cluster.controller({ config }).start();
  const keepDefaultRegexLimit = (bootstrap) => Reflect.deleteProperty(bootstrap, "layered_runtime");
  const old = await cluster
    .envoy(follower, { version: OLDEST_ENVOY, editBootstrap: keepDefaultRegexLimit })
    .start();
  const current = await cluster.envoy(follower).start();

  const proxy = site(
    "versions",
    route("/", "b", { conditions: [{ prefix: "/item" }, { header: { name: "id", regex: "[\\w]{64}" } }] }),
  );
  await cluster.api.apply(proxy);
  expect(await failureOf(proxy)).toContain(`Envoy ${OLDEST_ENVOY} rejected it`);
  const item = (envoy) => envoy.outcome("http://versions.test/item", { headers: { id: "x".repeat(64) } });
  await expect
    .poll(async () => [await item(current), await item(old), await old.outcome("http://versions.test")])
    .toEqual(["b", 503, "a"]);

  await old.program.stop();
  await until(cluster, proxy, "True/Ready");
});

test("a setting that Envoy rejects costs that setting, and shows in the log and a metric", async ({
  onTestFinished,
}) => {
  onTestFinished(clear);
  await cluster.api.apply(
    tlsSecret("web/early", await cluster.certificate("early.test")),
    secureSite("early"),
  );
  const controller = await cluster
    .controller({
      flags: [
        ALONE,
        ...["http", "https"].map((side) => `--envoy-${side}-access-log=${cluster.folder}/access.log`),
      ],
      config: { "accesslog-format-string": "%NO_SUCH_THING%\n" },
    })
    .start();
  const envoy = await cluster.envoy(controller).start();
  await deploy(
    cluster,
    secureSite("early"),
    tlsSecret("web/late", await cluster.certificate("late.test")),
    secureSite("late"),
  );
  await expectOutcomes(envoy, {
    "https://early.test": "a",
    "http://early.test/open": "a",
    "https://late.test": "a",
  });
  expect(await controller.metric("bulkhead_refused_setting")).toBe(1);
  expect(controller.log).toMatch(/rejected a setting.*accesslog-format-string.*NO_SUCH_THING/);
});

test("at a cold start, clusters that never finish warming cost only their own routes", async ({
  onTestFinished,
}) => {
  onTestFinished(clear);
  const stuckTwice = site("stuck-too", route("/stuck", "stuck", { timeoutPolicy: { idleConnection: "1m" } }));
  const [stuck, innocent] = [site("stuck", route("/stuck", "stuck")), site("innocent", route("/b", "b"))];
  await cluster.api.apply(stuck, stuckTwice, innocent);
  const envoy = await cluster
    .envoy(await cluster.controller({ flags: [ALONE], config, faults: checksOff }).start())
    .start();
  for (const culprit of [stuck, stuckTwice])
    expect(await failureOf(culprit)).toMatch(/^spec.routes\[1\][^;]*still warming[^;]*$/);
  await until(cluster, innocent, "True/Ready");
  await expectOutcomes(envoy, {
    "http://innocent.test/b": "b",
    "http://stuck.test": "a",
    "http://stuck.test/stuck": 503,
  });
});

test("three culprits among 1,000 hosts at a cold start each cost one node", async ({ onTestFinished }) => {
  onTestFinished(() => cluster.stopFleet());
  const names = Array.from({ length: 1000 }, (_, n) => `host-${n}`);
  const isTls = (name) => name.endsWith("7");
  const pair = await cluster.certificate("any.test");
  const culprits = [
    site("bad-route", refusedMatch("/odd")),
    site("bad-cluster", refusedCluster("/sni")),
    secureSite("bad-chain", "ba*d.test"),
  ];
  const secrets = [...names.filter(isTls), "bad-chain"].map((name) => tlsSecret(`web/${name}`, pair));
  await cluster.api.apply(
    ...secrets,
    ...culprits,
    ...names.map((name) => (isTls(name) ? secureSite(name) : site(name))),
  );

  const controller = await cluster.controller({ flags: [ALONE], faults: checksOff }).start();
  const envoy = await cluster.envoy(controller).start();
  const countReadiness = async () => {
    const reasons = (await cluster.api.list("/apis/projectcontour.io/v1/httpproxies")).map(
      ({ status }) => conditionOf(status, "Ready")?.reason,
    );
    return ["Ready", "Failed"].map((reason) => reasons.filter((one) => one === reason).length);
  };
  await expect.poll(countReadiness, { interval: 1000, timeout: 90_000 }).toEqual([1000, 3]);
  for (const name of names)
    expect(await envoy.outcome(`${isTls(name) ? "https" : "http"}://${name}.test`), name).toBe("a");
  await expectOutcomes(envoy, {
    "http://bad-route.test": "a",
    "http://bad-route.test/odd": 503,
    "http://bad-cluster.test": "a",
    "http://bad-cluster.test/sni": 503,
  });
}, 240_000);
