/* The layouts that only many hosts or many routes get: a wildcard's stub, and a matcher tree. */
import { readFileSync } from "node:fs";
import { Agent } from "node:https";
import { join } from "node:path";
import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import type { Envoy } from "../cluster/envoy.ts";
import { gateway, httpRoute, httpsListener, listener, rule } from "../cluster/gateway-objects.ts";
import { ingress, ingressPath, root, route, tlsSecret } from "../cluster/objects.ts";
import { OLDEST_ENVOY } from "../cluster/programs.ts";
import { deployRoutes } from "../support/gateways.ts";
import { ALONE, deploy, expectOutcomes, seen, steadyLoad, until, useCluster } from "../support/stage.ts";
import { checksOff, refusedBody } from "../support/unchecked.ts";

const cluster = useCluster();
const envoys: Envoy[] = [];
const times = (count: number, make) => Array.from({ length: count }, (_, n) => make(n));
const logPath = () => join(cluster.folder, "access.log");
const denied = { ipAllowPolicy: [{ cidr: "192.0.2.0/24", source: "Peer" }] };
const upgrade = { headers: { connection: "upgrade", upgrade: "websocket" } };

beforeAll(async () => {
  await cluster.installGatewayApi();
  const config = { gateway: { gatewayRef: { namespace: "web", name: "edge" } } };
  const controller = await cluster
    .controller({ flags: [ALONE, `--envoy-http-access-log=${logPath()}`], config, faults: checksOff })
    .start();
  for (const version of [undefined, OLDEST_ENVOY])
    envoys.push(await cluster.envoy(controller, { version }).start());
  await Promise.all(["web/a", "web/b"].map((key) => cluster.backend(key)));
  await cluster.api.apply(
    tlsSecret("web/tls", await cluster.certificate("any")),
    gateway("web/edge", {
      listeners: [listener("HTTP", 80, { hostname: "*.gw.test" }), httpsListener("*.gw.test", "tls")],
    }),
  );
}, 240_000);

describe("a wildcard among many hosts", () => {
  const wildcard = (...routes) => root("web/wild", "*.wild.test", { routes: [route("/", "a"), ...routes] });
  const reloads = (envoy: Envoy) => envoy.stat("rds\\..*/[0-9]+\\.config_reload$");
  const named = (n: number) => {
    const object = httpRoute(`web/app-${n}`, "web/edge", undefined, [rule("/", "a")]);
    return { ...object, spec: { ...object.spec, hostnames: times(16, (m) => `app-${n}-${m}.gw.test`) } };
  };

  beforeAll(async () => {
    await deploy(cluster, wildcard(), ingress("web/any", undefined, [ingressPath("/any", "b")]));
    await deployRoutes(cluster, httpRoute("web/wild", "web/edge", undefined, [rule("/", "b")]));
  });

  test("fails no request when stubs replace its copies", async () => {
    const loads = ["http://x.wild.test/", "https://x.gw.test/"].map((url) => steadyLoad(envoys[0], url, 1));
    await deployRoutes(cluster, ...times(8, named));
    for (const envoy of envoys)
      await expect
        .poll(
          async () =>
            (await envoy.admin("/config_dump?resource=dynamic_route_configs")).split('"cluster": "none"')
              .length - 1,
        )
        .toBe(4 * 64);
    expect(await Promise.all(loads.map(async (load) => Object.keys(await load.stop())))).toEqual([
      ["a"],
      ["b"],
    ]);
  });

  test("is edited with no shard reloaded, and its new policies hold once it is Ready", async () => {
    const before = await Promise.all(envoys.map(reloads));
    const limited = { rateLimitPolicy: { local: { requests: 1, unit: "hour" } } };
    await deploy(cluster, wildcard(route("/admin", "b", denied), route("/once", "b", limited)));
    for (const envoy of envoys) {
      const paths = ["/", "/admin", "/%2Fadmin", "/once", "/once"];
      const answers = [];
      for (const [n, path] of paths.entries())
        answers.push(await envoy.outcome(`http://x${n}.wild.test${path}`));
      expect(answers).toEqual(["a", 403, 403, "b", 429]);
    }
    expect(await Promise.all(envoys.map(reloads))).toEqual(before);
    expect(before).not.toContain(0);
  });

  test("takes its names from a broader wildcard with no request failing", async () => {
    const load = steadyLoad(envoys[0], "http://x.new.test/any");
    await expect.poll(() => load.counts.b).toBeGreaterThan(0);
    await deploy(cluster, root("web/new", "*.new.test", { routes: [route("/", "a")] }));
    await expect.poll(() => load.counts.a).toBeGreaterThan(0);
    expect(Object.keys(await load.stop())).toEqual(["b", "a"]);
  });

  test("passes gRPC-Web through the filter of an HTTP/2 backend", async () => {
    const backend = await cluster.backend("web/h2", { h2c: true });
    const services = [{ name: "h2", port: 80, protocol: "h2c" }];
    await deploy(cluster, root("web/grpc", "*.grpc.test", { routes: [route("/", "h2", { services })] }));
    const options = { method: "POST", body: "", headers: { "content-type": "application/grpc-web" } };
    for (const envoy of envoys) {
      await envoy.request("http://x.grpc.test/a.B/C", options);
      expect(backend.lastHeaders["content-type"]).toBe("application/grpc");
    }
  });

  test("keeps the order of hosts, websockets and bodies, and its headers stay inside Envoy", async () => {
    const forged = { "x-bulkhead-wildcard": "any.gw.test", "x-bulkhead-shard": "ingress_http/wildcards" };
    for (const envoy of envoys) {
      await expectOutcomes(envoy, {
        "http://X.Wild.test:80/": "a",
        "http://x.y.wild.test/any": 404,
        "http://other.test/any": "b",
        "http://other.test/": 404,
        "http://app-1-1.gw.test/": "a",
        "http://x.y.gw.test/": "b",
        "https://app-1-1.gw.test/": "a",
        "https://x.gw.test/": "b",
      });
      expect(await envoy.outcome("https://x.wild.test/", { servername: "x.gw.test" })).toBe(421);
      expect(await envoy.outcome("http://x.gw.test/", upgrade)).toBe(101);
      expect(await envoy.outcome("http://x.wild.test/", upgrade)).toBe(403);
      const options = { method: "POST", body: "text", headers: forged };
      expect(await envoy.outcome("http://x.wild.test/", options)).toBe("a");
      const { headers } = await seen(envoy, "http://x.wild.test/", options);
      expect(headers["content-length"]).toBe("4");
      expect(Object.keys(headers).filter((name) => name in forged)).toEqual([]);
    }
  });

  test("is named in the access log, as is the target of an internal redirect", async () => {
    const following = route("/", "a", { internalRedirectPolicy: {} });
    await deploy(cluster, root("web/following", "following.test", { routes: [following] }));
    const loggedFor = (host: string) =>
      readFileSync(logPath(), "utf8")
        .split("\n")
        .flatMap((line) => (line.includes(`"${host}"`) ? line.split(" ").at(-4) : []));
    const expected = {
      "logged.wild.test": '"HTTPProxy/web/wild"',
      "following.test": '"HTTPProxy/web/following"',
      "unrouted.test": '"-/-/-"',
    };
    for (const [host, object] of Object.entries(expected)) {
      for (const envoy of envoys) await envoy.request(`http://${host}/`);
      await expect.poll(() => loggedFor(host)).toEqual([object, object]);
    }
    await cluster.api.delete(root("web/following", "following.test", {}));
  });

  test.for([{}, { enableWebsockets: true }])(
    "loses only the route that Envoy rejects, beside %o",
    async (fields) => {
      const path = `/bad${Object.keys(fields).length}`;
      const broken = wildcard(route("/other", "b", fields), refusedBody(path));
      await cluster.api.apply(broken);
      await until(cluster, broken, "False/Failed");
      for (const envoy of envoys)
        await expectOutcomes(envoy, {
          [`http://x.wild.test${path}`]: 503,
          "http://x.wild.test/": "a",
          "http://x.wild.test/other": "b",
        });
    },
  );
});

describe("a host with a matcher tree", () => {
  const word = fc.constantFrom("a", "b", "A", "ab");
  const path = fc.array(word, { minLength: 1, maxLength: 4 }).map((words) => `/${words.join("/")}`);
  const condition = fc.oneof(
    { weight: 4, arbitrary: path.map((prefix) => ({ prefix })) },
    path.map((exact) => ({ exact })),
    fc.tuple(path, fc.constantFrom("/.*b", "?", "(?i)/A")).map((parts) => ({ regex: parts.join("") })),
  );
  const more = fc.subarray([
    { header: { name: "x", exact: "1" } },
    { queryParameter: { name: "q", present: true } },
  ]);
  const written = fc
    .sample(fc.tuple(condition, more), { seed: 1, numRuns: 600 })
    .map((parts) => parts.flat());
  const routes = [
    ...new Map(written.map((one) => [JSON.stringify(one), one])).values(),
    [{ prefix: "/" }],
  ].map((conditions, n) => ({ conditions, directResponsePolicy: { statusCode: 200, body: String(n) } }));
  // A broad route with a token bucket is never copied, so this host keeps one list.
  const unsplit = {
    conditions: [{ prefix: "/" }, { header: { name: "never", present: true } }],
    directResponsePolicy: { statusCode: 200 },
    rateLimitPolicy: { local: { requests: 1, unit: "hour" } },
  };
  const tree = (...added) =>
    root("web/tree", "tree.test", { tls: { secretName: "tls" }, routes: [...routes, ...added] });

  test("picks the same route as a list", async () => {
    const list = root("web/list", "list.test", { tls: { secretName: "tls" }, routes: [...routes, unsplit] });
    await deploy(cluster, tree(), list);
    const urls = fc.tuple(path, fc.constantFrom("", "", "/", "b", "?q", "?r=/a"), fc.constantFrom("0", "1"));
    for (const envoy of envoys) {
      const { configs } = JSON.parse(
        await envoy.admin("/config_dump?resource=dynamic_route_configs&name_regex=https/.*"),
      );
      const hosts = configs.flatMap(({ route_config }) => route_config.virtual_hosts ?? []);
      expect(hosts.filter(({ matcher }) => matcher).map(({ name }) => name)).toEqual(["tree.test"]);
      const agent = new Agent({ keepAlive: true });
      const picked = new Set();
      for (const [start, end, x] of fc.sample(urls, { seed: 2, numRuns: 300 })) {
        const ask = async (host) =>
          (await envoy.request(`https://${host}${start}${end}`, { agent, headers: { x } })).body;
        const expected = await ask("list.test");
        expect(await ask("tree.test"), start + end).toBe(expected);
        picked.add(expected);
      }
      agent.destroy();
      expect(picked.size).toBeGreaterThan(60);
    }
  });

  test("keeps its access controls, and loses only the route that Envoy rejects", async () => {
    const broken = tree(refusedBody("/a/bad"), route("/a/closed", "a", denied), route("/a/open", "a"));
    await cluster.api.apply(broken);
    await until(cluster, broken, "False/Failed");
    for (const envoy of envoys)
      await expectOutcomes(envoy, {
        "https://tree.test/a/bad": 503,
        "https://tree.test/a/closed": 403,
        "https://tree.test/a/open": "a",
        "http://tree.test/a/open": 301,
      });
  });
});
