import { afterEach, beforeAll, expect, test } from "vitest";
import { caSecret, child, root, route, tlsSecret } from "../cluster/objects.ts";
import {
  ALONE,
  conditionOf,
  deploy,
  expectOutcomes,
  resourceVersions,
  steadyLoad,
  until,
  untilLeading,
  useCluster,
  verdict,
} from "../support/stage.ts";

const cluster = useCluster();
const optedIn = { annotations: { "bulkhead.dev/on-invalid": "FallBack" } };
const site = (name, to, metadata = optedIn, spec = {}) =>
  root(`web/${name}`, `${name}.test`, { routes: [route("/", to)], ...spec }, metadata);

const records = () =>
  cluster.api.list("/api/v1/namespaces/default/configmaps?labelSelector=bulkhead.dev/last-valid-spec");
const recordOf = async (name) =>
  (await records()).find(({ metadata }) => metadata.annotations["bulkhead.dev/object"] === `web/${name}`);
const warningOf = async (object) =>
  conditionOf((await cluster.api.get(object)).status, "Valid")?.warnings?.at(-1).message;
const startAlone = async (options = {}) =>
  cluster.envoy(await cluster.controller({ flags: [ALONE], ...options }).start()).start();

beforeAll(() => Promise.all(["web/a", "web/b"].map((key) => cluster.backend(key))).then(() => undefined));
afterEach(() => cluster.stopFleet());

test("a bad edit keeps the last valid spec on every replica, also after a restart of everything, until it is fixed", async () => {
  await cluster.backend("web/secure", { port: 443, tls: await cluster.certificate("secure") });
  const version = (secretName, name) =>
    site("site", "", optedIn, {
      tls: { secretName },
      routes: [{ services: [{ name, port: 443, validation: { caSecret: "ca", subjectName: "secure" } }] }],
    });
  const startFleet = async () => {
    const replicas = [
      await untilLeading(await cluster.controller().start()),
      await cluster.controller().start(),
    ];
    return Promise.all(replicas.map((replica) => cluster.envoy(replica).start()));
  };
  const envoys = await startFleet();
  await deploy(
    cluster,
    caSecret("web/ca", cluster.ca),
    tlsSecret("web/first", await cluster.certificate("site.test")),
    version("first", "secure"),
  );
  expect(await recordOf("site")).toBeDefined();

  const loads = envoys.map((envoy) => steadyLoad(envoy, "https://site.test", 1));
  const bad = version("missing", "secuer");
  await cluster.api.apply(bad);
  const status = await until(cluster, bad, "False/Blocked");
  expect(conditionOf(status, "PartiallyInvalid")).toMatchObject({
    status: "True",
    message: expect.stringMatching(/^Fall Back: generation 1 .*spec.routes\[0\]/),
  });
  expect(status).toMatchObject({ currentStatus: "invalid", routes: { score: "1/1" } });
  for (const load of loads) expect(Object.keys(await load.stop())).toEqual(["secure"]);

  const before = await resourceVersions(cluster);
  for (const { program } of cluster.controllers.toReversed()) await program.stop("SIGTERM");
  await cluster.stopFleet();
  const restarted = await startFleet();
  expect(await Promise.all(restarted.map((envoy) => envoy.outcome("https://site.test")))).toEqual([
    "secure",
    "secure",
  ]);
  expect(await resourceVersions(cluster)).toEqual(before);

  // What the old spec names is resolved afresh.
  await cluster.api.delete(caSecret("web/ca", cluster.ca));
  await expectOutcomes(restarted[1], { "https://site.test": 503 });

  await deploy(cluster, site("site", "b"));
  expect(await verdict(cluster, bad, "PartiallyInvalid")).toBeUndefined();
  expect(JSON.parse((await recordOf("site")).data["record.json"])).toMatchObject({
    version: 1,
    generation: 3,
  });
});

test("only an object that asked and was valid has a record, and the record goes with it", async () => {
  const envoy = await startAlone();
  await cluster.api.apply(site("never", "gone"));
  await deploy(
    cluster,
    site("plain", "a", {}),
    site("leaving", "a"),
    site("reborn", "a"),
    site("offline", "a"),
  );
  await until(cluster, site("never", "gone"), "False/Blocked");
  expect([await recordOf("plain"), await recordOf("never")]).toEqual([undefined, undefined]);

  await cluster.api.apply(site("plain", "gone", {}), site("leaving", "a", {}));
  await cluster.api.delete(site("reborn", "a"));
  await cluster.api.apply(site("reborn", "gone"));
  await expectOutcomes(envoy, {
    "http://never.test": 503,
    "http://plain.test": 503,
    "http://reborn.test": 503,
  });
  await expect.poll(() => Promise.all(["leaving", "reborn"].map(recordOf))).toEqual([undefined, undefined]);

  await cluster.stopFleet();
  await cluster.api.delete(site("offline", "a"));
  await cluster.controller({ flags: [ALONE] }).start();
  await expect.poll(() => recordOf("offline")).toBeUndefined();
});

test("as the default it covers an attached child, but not an edit that adds an access control", async () => {
  const envoy = await startAlone({ config: { "on-invalid": "FallBack" } });
  const app = (...routes) => child("web/app", ["web/parent"], { routes });
  await deploy(cluster, site("parent", "a", {}), app(route("/app", "b")));
  await cluster.api.apply(app(route("/app", "gone")));
  await expect.poll(() => verdict(cluster, app(), "PartiallyInvalid")).toBe("True/FallBack");
  expect(await envoy.outcome("http://parent.test/app")).toBe("b");

  await cluster.api.apply(
    app(
      route("/app", "b", {
        services: [{ name: "b", port: 80, validation: { caSecret: "gone", subjectName: "b" } }],
      }),
    ),
  );
  await expectOutcomes(envoy, { "http://parent.test/app": 503 });
  await expect.poll(() => warningOf(app())).toContain("may protect less");
});

test.for([
  ["torn", '{"version":1,"spec":', "is damaged"],
  ["newer", '{"version":2}', "from a newer Bulkhead"],
])(
  "a %s record gives a warning and the default behaviour, and is left alone",
  async ([name, content, complaint]) => {
    const envoy = await startAlone();
    await deploy(cluster, site(name, "a"));
    const record = { apiVersion: "v1", kind: "ConfigMap", ...(await recordOf(name)) };
    await cluster.api.patch(record, { data: { "record.json": content } });
    await expect.poll(() => warningOf(site(name, "a"))).toContain(complaint);

    await deploy(cluster, site(name, "b"));
    await cluster.api.apply(site(name, "gone"));
    await expectOutcomes(envoy, { [`http://${name}.test`]: 503 });
    expect((await recordOf(name)).data["record.json"]).toBe(content);

    await cluster.api.delete(record);
    await deploy(cluster, site(name, "a"));
    expect((await recordOf(name)).data["record.json"]).toContain('"generation":4');
  },
);
