import { once } from "node:events";
import { request } from "node:http";
import { beforeAll, describe, expect, test } from "vitest";
import { shardsOf } from "../../src/envoy/routes/shards.ts";
import type { Backend } from "../cluster/backend.ts";
import type { Envoy } from "../cluster/envoy.ts";
import { httpProxy, include, root, route } from "../cluster/objects.ts";
import { ALONE, deploy, expectOutcomes, outcomes, useCluster } from "../support/stage.ts";

const cluster = useCluster();
let envoy: Envoy;
let backendA: Backend;

beforeAll(async () => {
  envoy = await cluster.envoy(await cluster.controller({ flags: [ALONE] }).start()).start();
  backendA = await cluster.backend("web/a");
  await Promise.all(["web/b", "web/c", "team/app"].map((key) => cluster.backend(key)));
});

const host = (name, spec) => deploy(cluster, root(`web/${name}`, `${name}.test`, spec));
const when = (conditions, name) => ({ conditions, services: [{ name, port: 80 }] });
const seenBy = async (url, options?) => JSON.parse((await envoy.request(url, options)).body);

describe("matching", () => {
  test("exact beats regex beats the longest prefix, whatever the order written", async () => {
    await host("order", {
      routes: [
        route("/", "a"),
        route("/x", "b"),
        when([{ regex: "/x/[0-9]+" }], "c"),
        when([{ exact: "/x/1" }], "a"),
      ],
    });
    expect(
      await outcomes(
        envoy,
        ["/y", "/xyz", "/x/22", "/x/22/z", "/x/1"].map((path) => `http://order.test${path}`),
      ),
    ).toEqual({
      "http://order.test/y": "a",
      "http://order.test/xyz": "b",
      "http://order.test/x/22": "c",
      "http://order.test/x/22/z": "b",
      "http://order.test/x/1": "a",
    });
  });

  test("header and query conditions choose among routes of one prefix", async () => {
    await host("tests", {
      routes: [
        route("/", "a"),
        when([{ header: { name: "X", contains: "foo" } }], "b"),
        when([{ header: { name: "x", contains: "bar" } }], "c"),
        when([{ queryParameter: { name: "q", exact: "YES", ignoreCase: true } }], "c"),
        when([{ prefix: "/n" }, { header: { name: "y", notpresent: true } }], "b"),
        when([{ prefix: "/e" }, { header: { name: "y", notexact: "1", treatMissingAsEmpty: true } }], "c"),
      ],
    });
    const get = (path, headers = {}) => envoy.outcome(`http://tests.test${path}`, { headers });
    expect([await get("/"), await get("/", { x: "afoo" }), await get("/", { x: "bars" })]).toEqual([
      "a",
      "b",
      "c",
    ]);
    expect([await get("/?q=yes"), await get("/?q=no"), await get("/?q=yes", { x: "foo" })]).toEqual([
      "c",
      "a",
      "b",
    ]);
    expect([await get("/n"), await get("/n", { y: "1" })]).toEqual(["b", "a"]);
    expect([await get("/e"), await get("/e", { y: "1" }), await get("/e", { y: "2" })]).toEqual([
      "c",
      "a",
      "c",
    ]);
  });

  test("a regex far over Envoy's default size limit is served", async () => {
    await host("large", { routes: [when([{ regex: "/item/[\\w]{64}/edit" }], "a")] });
    expect(await envoy.outcome(`http://large.test/item/${"x".repeat(64)}/edit`)).toBe("a");
  });

  test("a child in another namespace inherits prefix and headers, and its regex cannot leave the prefix", async () => {
    const child = httpProxy("team/child", {
      routes: [route("/api", "app"), when([{ regex: "/v[0-9]|/login" }], "app")],
    });
    const conditions = [{ prefix: "/team" }, { header: { name: "x-team", present: true } }];
    await deploy(
      cluster,
      child,
      root("web/tree", "tree.test", {
        routes: [route("/", "a")],
        includes: [{ ...include("/", "team/child"), conditions }],
      }),
    );
    const get = (path) => envoy.outcome(`http://tree.test${path}`, { headers: { "x-team": "1" } });
    expect([await get("/team/api"), await get("/team/v2"), await get("/api"), await get("/login")]).toEqual([
      "app",
      "app",
      "a",
      "a",
    ]);
    expect(await envoy.outcome("http://tree.test/team/api")).toBe("a");
  });
});

describe("hosts", () => {
  test("case and port in Host do not matter, the port is forwarded, and an unknown host gets 404", async () => {
    await host("spelling", { routes: [route("/", "a")] });
    await expectOutcomes(envoy, {
      "http://SPELLING.test": "a",
      "http://nobody.test": 404,
      "http://sp_elling.test": 404,
    });
    expect((await seenBy("http://spelling.test:8080/")).headers.host).toBe("spelling.test:8080");
  });

  test("a wildcard takes one label, and gives way to an exact host", async () => {
    await deploy(
      cluster,
      root("web/wild", "*.wild.test", { routes: [route("/", "a")] }),
      root("web/tame", "one.wild.test", { routes: [route("/", "b")] }),
    );
    await expectOutcomes(envoy, {
      "http://any.wild.test:80": "a",
      "http://one.wild.test": "b",
      "http://a.b.wild.test": 404,
      "http://wild.test": 404,
    });
  });

  test("Envoy finds a host in each of the 64 route tables, and a client cannot choose the table", async () => {
    const names = Array.from({ length: 2000 }, (_, n) => `${(n * 7919).toString(36)}-x.test`);
    const onePerShard = [...new Map(names.map((name) => [shardsOf(name)[0], name])).values()];
    expect(onePerShard).toHaveLength(64);
    await deploy(
      cluster,
      ...onePerShard.map((name) => root(`web/${name}`, name, { routes: [route("/", "a")] })),
    );
    for (const name of onePerShard) {
      const { headers } = await seenBy(`http://${name}/`, {
        headers: { "x-bulkhead-shard": "ingress_http/0" },
      });
      expect(headers).toMatchObject({ host: name });
      expect(headers).not.toHaveProperty("x-bulkhead-shard");
    }
  });
});

describe("forwarding", () => {
  test("weights share the requests, and weight 0 gets none", async () => {
    const services = [
      ["a", 3],
      ["b", 1],
      ["c", 0],
    ].map(([name, weight]) => ({ name, port: 80, weight }));
    await host("weights", { routes: [{ services }] });
    const counts = { a: 0, b: 0 };
    for (let sent = 0; sent < 400; sent++) counts[await envoy.outcome("http://weights.test")]++;
    expect(counts.a + counts.b).toBe(400);
    // Six standard deviations either way.
    expect(counts.b).toBeGreaterThan(48);
    expect(counts.b).toBeLessThan(152);
  });

  test("header policies work both ways, and a stray % stays text", async () => {
    const set = (headers) => Object.entries(headers).map(([name, value]) => ({ name, value }));
    const onService = {
      set: set({ "x-to": "%CONTOUR_SERVICE_NAME%.%CONTOUR_NAMESPACE%:%CONTOUR_SERVICE_PORT%" }),
    };
    await host("headers", {
      routes: [
        {
          services: [{ name: "a", port: 80, requestHeadersPolicy: onService }],
          requestHeadersPolicy: {
            set: set({ Host: "inner.test", "x-open": "%REQ(x-id)", "x-copy": "%REQ(x-id)% 100%" }),
            remove: ["x-secret"],
          },
          responseHeadersPolicy: { set: set({ "x-served": "yes" }), remove: ["x-backend"] },
        },
      ],
    });
    const answer = await envoy.request("http://headers.test/", { headers: { "x-id": "7", "x-secret": "s" } });
    const { headers } = JSON.parse(answer.body);
    expect(headers).toMatchObject({
      host: "inner.test",
      "x-open": "%REQ(x-id)",
      "x-copy": "7 100%",
      "x-to": "a.web:80",
    });
    expect(headers).not.toHaveProperty("x-secret");
    expect(answer).toMatchObject({ backend: undefined, headers: { "x-served": "yes" } });
  });

  test("by default the path is normalised, the standard headers are added, and JSON is compressed", async () => {
    await host("defaults", { routes: [route("/", "a")] });
    const { path, headers } = await seenBy("http://defaults.test//a/../b//c", {
      headers: { "x-request-id": "mine" },
    });
    expect(path).toBe("/b/c");
    expect(headers).toMatchObject({
      "x-request-id": "mine",
      "x-forwarded-for": "10.77.0.1",
      "x-request-start": expect.stringMatching(/^t=\d+\.\d{3}$/),
    });
    const compressed = await envoy.request("http://defaults.test/", {
      headers: { "accept-encoding": "gzip" },
    });
    expect(compressed.headers["content-encoding"]).toBe("gzip");
  });

  test("a replaced prefix neither doubles nor loses its slash", async () => {
    await host("rewrite", {
      routes: [route("/old", "a", { pathRewritePolicy: { replacePrefix: [{ replacement: "/" }] } })],
    });
    const paths = await Promise.all(
      ["/old", "/old/", "/old/x"].map(async (path) => (await seenBy(`http://rewrite.test${path}`)).path),
    );
    expect(paths).toEqual(["/", "/", "/x"]);
  });

  test("a response timeout gives 504", async () => {
    await host("timeout", {
      routes: [route("/", "a", { timeoutPolicy: { response: "100ms" } }), route("/slow", "a")],
    });
    await expectOutcomes(envoy, {
      "http://timeout.test/?delay=3000": 504,
      "http://timeout.test/slow?delay=300": "a",
    });
  });

  test("a retry policy retries as often as it says, and without one nothing is retried", async () => {
    await host("retry", { routes: [route("/", "a"), route("/again", "a", { retryPolicy: { count: 2 } })] });
    const attempts = async (path) => {
      const before = backendA.requests;
      await envoy.request(`http://retry.test${path}?status=503`);
      return backendA.requests - before;
    };
    expect([await attempts("/"), await attempts("/again")]).toEqual([1, 3]);
  });

  test("websockets work only where they are enabled, and outlive an edit of another host", async () => {
    await host("sockets", { routes: [route("/", "a"), route("/ws", "a", { enableWebsockets: true })] });
    const headers = { host: "sockets.test", connection: "upgrade", upgrade: "websocket" };
    expect(await envoy.outcome("http://sockets.test/", { headers })).toBe(403);

    const [, socket] = await once(
      request({ host: envoy.address, port: 8080, path: "/ws", headers }).end(),
      "upgrade",
    );
    await host("unrelated", { routes: [route("/", "b")] });
    socket.write("ping");
    expect(String(await once(socket, "data"))).toBe("ping");
    socket.destroy();
  });

  test("redirects and direct responses need no backend", async () => {
    await host("direct", {
      routes: [
        {
          conditions: [{ prefix: "/go" }],
          requestRedirectPolicy: { hostname: "else.test", scheme: "https", prefix: "/to" },
        },
        { conditions: [{ prefix: "/moved" }], requestRedirectPolicy: { path: "/here", statusCode: 301 } },
        { directResponsePolicy: { statusCode: 418, body: "100% tea" } },
      ],
    });
    expect(await envoy.request("http://direct.test/go/x")).toMatchObject({
      status: 302,
      headers: { location: "https://else.test/to/x" },
    });
    expect(await envoy.request("http://direct.test/moved")).toMatchObject({
      status: 301,
      headers: { location: "http://direct.test/here" },
    });
    expect(await envoy.request("http://direct.test/")).toMatchObject({ status: 418, body: "100% tea" });
  });
});
