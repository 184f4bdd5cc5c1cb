import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, describe, expect, test } from "vitest";
import { createCa, issueCertificate } from "../../src/pki/issue.ts";
import type { Envoy } from "../cluster/envoy.ts";
import {
  caSecret,
  child,
  endpointSlice,
  httpProxy,
  include,
  labelledNamespace,
  root,
  route,
  service,
  tlsSecret,
} from "../cluster/objects.ts";
import {
  ALONE,
  conditionOf,
  deploy,
  expectOutcomes,
  outcomes,
  steadyLoad,
  until,
  useCluster,
  verdict,
} from "../support/stage.ts";
import { checksOff } from "../support/unchecked.ts";

const cluster = useCluster();
let envoy: Envoy;

const validation = { caSecret: "ca", subjectName: "admin" };
const verified = (prefix, name, fields = {}) => ({
  conditions: [{ prefix }],
  services: [{ name, port: 443, validation, ...fields }],
});
const expectVerdict = (object, type, expected) =>
  expect.poll(() => verdict(cluster, object, type)).toBe(expected);

beforeAll(async () => {
  const faults = checksOff.filter(({ file }) => file.endsWith("header-checks.js"));
  envoy = await cluster.envoy(await cluster.controller({ flags: [ALONE], faults }).start()).start();
  await Promise.all(["edge/home", "team/app", "team/sub", "other/rival"].map((key) => cluster.backend(key)));
  for (const key of ["edge/stable", "edge/next"])
    await cluster.backend(key, { port: 443, tls: await cluster.certificate("admin") });
  await cluster.api.apply(caSecret("edge/ca", cluster.ca));
});

test("a canary that brings the fleet's very first secret loses no request", async () => {
  await deploy(cluster, root("edge/plain", "plain.test", { routes: [route("/", "home")] }));
  const load = steadyLoad(envoy, "http://plain.test");
  await deploy(cluster, child("edge/plain-canary", ["edge/plain"], { routes: [verified("/", "next")] }));
  await expect.poll(() => load.counts.next).toBeGreaterThan(10);
  expect(Object.keys(await load.stop()).sort()).toEqual(["home", "next"]);
});

describe("a child that attaches itself", () => {
  const site = (name, allowChildren, routes = []) =>
    root(`edge/${name}`, `${name}.test`, { routes: [route("/", "home"), ...routes], allowChildren });
  const underTeam = [{ namespaces: ["team"], conditions: [{ prefix: "/team" }] }];

  test("serves under each parent that comes, with its includes and its own children, and leaves with them", async () => {
    const app = child("team/app", ["edge/one", "edge/two"], {
      routes: [route("/", "app")],
      includes: [include("/in", "team/included")],
    });
    await cluster.api.apply(
      app,
      httpProxy("team/included", { routes: [route("/", "sub")] }),
      child("team/nested", ["team/app"], { routes: [route("/nested", "sub")] }),
    );
    await expectVerdict(app, "Accepted", "False/ParentNotFound");

    await deploy(
      cluster,
      site("one", underTeam),
      site("two", [{ namespaces: ["*"], conditions: [{ prefix: "/t" }] }]),
      app,
    );
    await expectOutcomes(envoy, {
      "http://one.test/team/": "app",
      "http://one.test/team/in/": "sub",
      "http://one.test/team/nested": "sub",
      "http://two.test/t/": "app",
      "http://two.test/": "home",
    });
    await expect.poll(async () => (await cluster.api.get(site("one", []))).status.routes.score).toBe("4/4");
    expect((await cluster.api.get(app)).status.parents).toMatchObject([
      { host: "one.test", name: "one", conditions: [{ prefix: "/team" }] },
      { host: "two.test", name: "two", conditions: [{ prefix: "/t" }] },
    ]);

    await cluster.api.delete(app);
    await expectOutcomes(envoy, { "http://one.test/team/": "home", "http://one.test/team/nested": "home" });
  });

  test("changes nothing without a grant, and loses its place when the grant is revoked", async () => {
    const app = child("team/revoked", ["edge/strict"], { routes: [route("/", "app")] });
    await cluster.api.apply(app, site("strict", undefined));
    await expectVerdict(app, "Accepted", "False/NotAllowedByParent");
    await expectOutcomes(envoy, { "http://strict.test/team/": "home" });
    await deploy(cluster, site("strict", underTeam), app);
    expect(await envoy.outcome("http://strict.test/team/")).toBe("app");
    await deploy(cluster, site("strict", []));
    expect(await envoy.outcome("http://strict.test/team/")).toBe("home");
    await expectVerdict(app, "Accepted", "False/NotAllowedByParent");
  });

  test("follows the labels of its namespace", async () => {
    const app = child("team/labelled", ["edge/labels"], { routes: [route("/x", "app")] });
    await deploy(
      cluster,
      labelledNamespace("team", { public: "yes" }),
      site("labels", [{ namespaceSelector: { matchLabels: { public: "yes" } } }]),
      app,
    );
    expect(await envoy.outcome("http://labels.test/x")).toBe("app");
    await cluster.api.apply(labelledNamespace("team", { public: "no" }));
    await expectOutcomes(envoy, { "http://labels.test/x": "home" });
  });

  test("cannot leave its grant, bypass a protected route, or take an older child's match", async () => {
    const allowChildren = [...underTeam, { namespaces: ["other"] }];
    const regex = (pattern, name) => route("/", name, { conditions: [{ regex: pattern }] });
    await deploy(
      cluster,
      site("guarded", allowChildren, [verified("/admin", "stable")]),
      child("team/fenced", ["edge/guarded"], { routes: [regex("/x|/login", "app"), route("/y", "app")] }),
    );
    await sleep(1100);
    const rival = child("other/rival", ["edge/guarded"], {
      routes: [
        route("/admin/users", "rival"),
        regex("/.*z", "rival"),
        route("/team/y", "rival"),
        route("/free", "rival"),
      ],
    });
    await cluster.api.apply(rival);
    const expected = {
      "/free": "rival",
      "/z": "rival",
      "/team/x": "app",
      "/team/y": "app",
      "/login": "home",
      "/admin/users": "stable",
      "/admin/z": "stable",
    };
    await expectOutcomes(
      envoy,
      Object.fromEntries(
        Object.entries(expected).map(([path, name]) => [`http://guarded.test${path}`, name]),
      ),
    );
    const { errors } = conditionOf(await until(cluster, rival, "False/Blocked"), "Valid");
    expect(errors.map(({ reason }) => reason)).toEqual([
      "UnderStricterGuard",
      "UnderStricterGuard",
      "RouteConflict",
    ]);
  });
});

describe("a canary", () => {
  const URL = "https://site.test/admin";
  const release = (name, to, weight, fields?) =>
    child(`edge/${name}`, ["edge/site"], { routes: [verified("/admin", to, { weight, ...fields })] });
  const [first, second] = [release("admin", "stable", 1000), release("admin-canary", "next", 100)];
  const shareOf = async (object) => (await cluster.api.get(object)).status.shares?.[0].share;

  async function sample(size: number) {
    const load = steadyLoad(envoy, URL, 2);
    await expect
      .poll(() => Object.values(load.counts).reduce((sum, count) => sum + count, 0))
      .toBeGreaterThan(size);
    return load.stop();
  }

  beforeAll(async () => {
    const site = root("edge/site", "site.test", { tls: { secretName: "site" } });
    await deploy(cluster, tlsSecret("edge/site", await cluster.certificate("site.test")), site, first);
  });

  test("takes an eleventh, and either release can leave, with no request failing at any step", async () => {
    const load = steadyLoad(envoy, URL, 2);
    await deploy(cluster, second);
    const counts = await sample(2200);
    // Six standard deviations either way.
    expect(Math.abs(counts.next / (counts.next + counts.stable) - 1 / 11)).toBeLessThan(0.037);
    await expect.poll(() => Promise.all([first, second].map(shareOf))).toEqual(["90.9%", "9.1%"]);

    await cluster.api.delete(second);
    await expect.poll(() => shareOf(first)).toBeUndefined();
    expect(Object.keys(await sample(200))).toEqual(["stable"]);

    await deploy(cluster, second);
    // As an uninstall does it: the Service may go before the object that names it.
    await cluster.api.delete(service("edge/stable"));
    await cluster.api.delete(first);
    await expect.poll(() => shareOf(second)).toBeUndefined();
    await until(cluster, second, "True/Ready");
    expect(Object.keys(await sample(200))).toEqual(["next"]);
    expect(Object.keys(await load.stop()).sort()).toEqual(["next", "stable"]);
  });

  test("takes nothing until it has a ready endpoint, and nothing again once it has none", async () => {
    const pod = await cluster.pod("starting", { tls: await cluster.certificate("admin") });
    const starting = release("starting", "starting", 100);
    const load = steadyLoad(envoy, URL, 2);
    await cluster.api.apply(service("edge/starting", 443), starting);
    await until(cluster, starting, "False/NoEndpoints");
    expect([await shareOf(starting), await verdict(cluster, second)]).toEqual(["0%", "True/Ready"]);

    await cluster.api.apply(endpointSlice("edge/starting", [pod.address], pod.port));
    await expect.poll(() => load.counts.starting).toBeGreaterThan(10);
    await cluster.api.apply(endpointSlice("edge/starting", [], pod.port));
    await until(cluster, starting, "False/NoEndpoints");
    expect(Object.keys(await load.stop()).sort()).toEqual(["next", "starting"]);
    await cluster.api.delete(starting);
  });

  test("that is broken, or that Envoy rejects, takes nothing", async () => {
    const broken = release("broken", "next", 100, { validation: { ...validation, caSecret: "gone" } });
    const refused = release("refused", "next", 100, {
      requestHeadersPolicy: { set: [{ name: "Host", value: "h".repeat(300) }] },
    });
    await cluster.api.apply(broken, refused);
    await until(cluster, broken, "False/Blocked");
    await until(cluster, refused, "False/Failed");
    await expect.poll(async () => Object.keys(await sample(200))).toEqual(["next"]);
    await until(cluster, second, "True/Ready");
    await cluster.api.delete(broken, refused);
  });

  test("keeps its own validation: a backend with the wrong name or CA gets no request", async () => {
    const stranger = await issueCertificate(await createCa("stranger"), { dnsNames: ["admin"] });
    const impostors = [
      await cluster.backend("edge/misnamed", { port: 443, tls: await cluster.certificate("other") }),
      await cluster.backend("edge/foreign", { port: 443, tls: stranger }),
    ];
    await deploy(cluster, ...impostors.map(({ name }) => release(name, name, 100)));
    expect(Object.keys(await sample(100)).sort()).toEqual(["503", "next"]);
    expect(impostors.map(({ requests }) => requests)).toEqual([0, 0]);
    expect(await outcomes(envoy, ["http://site.test/admin"])).toEqual({ "http://site.test/admin": 301 });
  });
});
