/* What ordinary clients and backends send is served as it came, with no configuration. */
import { once } from "node:events";
import net from "node:net";
import { constants, createGunzip } from "node:zlib";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import type { Envoy } from "../cluster/envoy.ts";
import { httpRoute, rule } from "../cluster/gateway-objects.ts";
import { ingress, ingressPath, root, route, site } from "../cluster/objects.ts";
import { authorizer } from "../servers/small.ts";
import { deployRoutes } from "../support/gateways.ts";
import { deploy, eventually, seen, useCluster } from "../support/stage.ts";
import { clientsOf, setUp, TCP_PORT, WEBSOCKET } from "./stage.ts";
import { head, http2Request, numbered, PAGE, reader } from "./wire.ts";

const cluster = useCluster();
let envoy: Envoy;
const { send, exchange, session, datagram } = clientsOf(() => envoy);

/** The same two backends by each API: `/h2` leads to the one that speaks HTTP/2. */
const HOSTS = ["proxy.test", "ingress.test", "route.gw.test"];
const H2C = { connection: "Upgrade, HTTP2-Settings", upgrade: "h2c", "http2-settings": "AAMAAABk" };
const both = [
  { name: "h1", port: 80 },
  { name: "h2", port: 80 },
];

beforeAll(async () => {
  const stage = await setUp(cluster);
  envoy = stage.envoy;
  await cluster.backend("web/plain-h2", { h2c: true });
  const open = { enableWebsockets: true, permitInsecure: true };
  await deploy(
    cluster,
    ingress("web/ingress", "ingress.test", [ingressPath("/", "h1"), ingressPath("/h2", "h2")], {
      annotations: { "projectcontour.io/websocket-routes": "/,/h2" },
      tls: [{ hosts: ["ingress.test"], secretName: "tls" }],
      defaultBackend: ingressPath("/", "h1").backend,
    }),
    root("web/proxy", "proxy.test", {
      tls: { secretName: "tls" },
      routes: [
        route("/", "h1", open),
        route("/h2", "h2", open),
        route("/split", "h1", { ...open, services: both }),
        route("/edited", "h1", { ...open, requestHeadersPolicy: { remove: ["X-User"] } }),
      ],
    }),
    root("web/plain-h2", "plain-h2.test", {
      routes: [route("/", "", { ...open, services: [{ name: "plain-h2", port: 80, protocol: "h2c" }] })],
    }),
    root("web/h2", "h2.test", { routes: [route("/", "h2")] }),
  );
  await deployRoutes(
    cluster,
    httpRoute("web/route", "web/edge", "route.gw.test", [
      rule("/", "h1"),
      rule("/h2", "h2"),
      rule("/split", "h1", { backendRefs: both }),
      rule("/", "h2", { matches: [{ path: { value: "/methods" }, method: "DELETE" }] }),
    ]),
  );
  await eventually(async () => expect(await envoy.outcome("https://ingress.test/h2")).toBe(200));
  return stage.stop;
});

function jsonIn(response: string) {
  return JSON.parse(response.slice(response.indexOf("{"), response.lastIndexOf("}") + 1));
}

describe.for(HOSTS)("%s", (host) => {
  test("an upgrade to anything but a websocket is ignored, with and without a body", async () => {
    for (const scheme of ["http", "https"])
      for (const upgrade of ["TLS/1.2", "h2c", "TLS/1.3, TLS/1.2", "HTTP/2.0", "IRC/6.9-x", "websocket2"])
        for (const body of [undefined, "12345"]) {
          const headers = upgrade === "h2c" ? H2C : { connection: "Upgrade", upgrade };
          const got = await seen(envoy, `${scheme}://${host}`, {
            method: body ? "POST" : "GET",
            headers,
            body,
          });
          expect([got.headers.upgrade, got.headers["http2-settings"], got.bytes], upgrade).toEqual([
            undefined,
            undefined,
            body?.length ?? 0,
          ]);
        }
  });

  test("a websocket reaches a backend of either protocol, and each of a split", async () => {
    const paths = ["/", "/h2", ...(host === "ingress.test" ? [] : numbered(12, () => "/split"))];
    for (const servername of [undefined, host])
      for (const path of paths) {
        const { socket, until } = send(
          head(`GET ${path} HTTP/1.1`, `host: ${host}`, ...WEBSOCKET),
          servername,
        );
        expect(await until("\r\n\r\n"), path).toMatch(/^HTTP\/1.1 101 /);
        socket.write("ping");
        expect(await until("ping")).toMatch(/ping$/);
      }
    const headers = { connection: "keep-alive, Upgrade", upgrade: "WebSocket" };
    expect(await envoy.outcome(`http://${host}`, { headers })).toBe(101);
  });

  test("gRPC-Web is translated for HTTP/2 backends alone, in a split too", async () => {
    const call = {
      method: "POST",
      headers: { "content-type": "application/grpc-web+proto" },
      body: "\0\0\0\0\0",
    };
    const arrival = async (path) => (await envoy.request(`https://${host}${path}`, call)).headers["x-seen"];
    const expected = ["1.1 application/grpc-web+proto", "2.0 application/grpc"];
    expect([await arrival("/"), await arrival("/h2")]).toEqual(expected);
    if (host === "ingress.test") return;
    const inSplit = await Promise.all(numbered(30, () => "/split").map(arrival));
    expect([...new Set(inSplit)].sort()).toEqual(expected);
  });

  test("compression leaves ranges alone, and lets a cache revalidate", async () => {
    const get = (more = {}, query = "", method = "GET") =>
      envoy.request(`https://${host}/page${query}`, {
        method,
        headers: { "accept-encoding": "gzip", ...more },
      });
    const whole = await get();
    expect(whole.headers).toMatchObject({
      "content-encoding": "gzip",
      etag: 'W/"v1"',
      vary: "Accept-Encoding",
    });
    expect((await get({ "if-none-match": whole.headers.etag })).status).toBe(304);
    const part = await get({ range: "bytes=0-999" });
    expect([part.status, part.headers.etag, part.body]).toEqual([206, '"v1"', PAGE.slice(0, 1000)]);
    const plain = await get({ "accept-encoding": "identity" });
    expect([plain.headers.etag, plain.headers.vary, plain.body]).toEqual(['"v1"', "Accept-Encoding", PAGE]);
    expect((await get({}, "?cacheControl=public,no-transform")).body).toBe(PAGE);
    const { headers } = await get({}, "", "HEAD");
    expect([headers["content-length"], headers["content-encoding"]]).toEqual([
      String(PAGE.length),
      undefined,
    ]);
  });
});

describe("trailers", () => {
  const chunked = (path: string, ...trailers: string[]) =>
    exchange(
      `POST ${path}`,
      "proxy.test",
      ["transfer-encoding: chunked"],
      `4\r\nbody\r\n${head("0", ...trailers)}`,
    );

  test("pass both ways, between any two versions of HTTP", async () => {
    for (const path of ["/", "/h2"]) {
      expect(jsonIn(await chunked(path, "x-checksum: abc")).trailers).toEqual({ "x-checksum": "abc" });
      const post = { ":method": "POST", ":authority": "proxy.test", ":path": path };
      const { body } = await http2Request(session(), post, { "x-checksum": "abc" });
      expect(JSON.parse(body).trailers).toEqual({ "x-checksum": "abc" });
    }
    for (const host of ["proxy.test", "h2.test"]) {
      expect(await exchange("GET /trailers", host)).toMatch(/\r\n0\r\nx-checksum: abc\r\n\r\n$/);
      const { trailers } = await http2Request(session(), { ":authority": host, ":path": "/trailers" });
      expect(trailers).toMatchObject({ "x-checksum": "abc" });
    }
  });

  test("cannot bring in a header that Envoy or the route sanitises", async () => {
    const forged = [
      "X-Forwarded-For: 10.0.0.1",
      "X-Forwarded-Client-Cert: a",
      "X_User: a",
      "Host: a",
      "X-User: a",
    ];
    expect(jsonIn(await chunked("/", ...forged)).trailers).toEqual({ "x-user": "a" });
    expect(jsonIn(await chunked("/edited", ...forged, "x-checksum: abc")).trailers).toEqual({
      "x-checksum": "abc",
    });
  });
});

test("the backend answers `Expect: 100-continue`, and its early hints arrive", async () => {
  const expecting = (path) =>
    send(head(`PUT ${path} HTTP/1.1`, "host: proxy.test", "expect: 100-continue", "content-length: 4"));
  for (const path of ["/", "/h2"]) {
    const { socket, until } = expecting(path);
    expect(await until("\r\n\r\n")).toMatch(/^HTTP\/1.1 100 /);
    socket.write("body");
    expect(await until('"bytes":4}')).toContain("HTTP/1.1 200 ");
  }
  expect(await expecting("/refuse").until("\r\n\r\n")).toMatch(/^HTTP\/1.1 413 /);
  for (const host of ["proxy.test", "h2.test"])
    expect(await http2Request(session(), { ":authority": host, ":path": "/hints" })).toMatchObject({
      informational: [103],
      status: 200,
      body: "done",
    });
});

test("under an authorization server that reads bodies, Envoy answers `Expect`, and no trailer passes", async () => {
  onTestFinished(await authorizer(cluster, "web/authz"));
  const authorization = { extensionRef: { name: "authz" }, responseTimeout: "10s", withRequestBody: {} };
  await deploy(
    cluster,
    site("web/auth", "auth.test", { tls: { secretName: "tls" }, authorization }, [route("/", "h1")]),
  );
  const headers = [
    "host: auth.test",
    "authorization: authz",
    "expect: 100-continue",
    "transfer-encoding: chunked",
  ];
  const { socket, until } = send(head("PUT / HTTP/1.1", ...headers), "auth.test");
  expect(await until("\r\n\r\n")).toMatch(/^HTTP\/1.1 100 /);
  socket.write(`4\r\nbody\r\n${head("0", "x-authz: forged")}`);
  expect(await until('"bytes":4}')).toContain('"trailers":{},"bytes":4}');
});

test("HTTP/1.0 is served. With no Host, it goes to the host of its SNI, or else to the default backend", async () => {
  const hostSeen = async (headers: string[], servername?: string) =>
    jsonIn(await send(head("GET / HTTP/1.0", ...headers), servername).until()).headers.host;
  expect(await hostSeen(["host: proxy.test"])).toBe("proxy.test");
  expect(await hostSeen([], "proxy.test")).toBe("proxy.test");
  expect(await hostSeen([])).toBe("_");
});

test("hundreds of headers and cookies, large ones, and long URLs pass", async () => {
  const many = jsonIn(
    await exchange(
      "GET /",
      "proxy.test",
      numbered(500, (n) => `x-${n}: a`),
    ),
  );
  expect(many.headers["x-499"]).toBe("a");
  const cookie = numbered(180, (n) => `c${n}=${"x".repeat(200)}`);
  for (const host of ["proxy.test", "h2.test"]) {
    const { body } = await http2Request(session(), { ":authority": host, cookie });
    expect(JSON.parse(body).headers.cookie).toBe(cookie.join("; "));
    const { headers } = await http2Request(session(), {
      ":authority": host,
      ":path": "/cookies?count=300&size=100",
    });
    expect(headers["set-cookie"]).toHaveLength(300);
  }
  const long = `/?q=${"x".repeat(32_000)}`;
  expect(jsonIn(await exchange(`GET ${long}`, "proxy.test")).url).toBe(long);
});

test("header names keep their case, and a status its reason", async () => {
  expect(jsonIn(await exchange("GET /", "proxy.test", ["SOAPAction: a"])).rawHeaders).toContain("SOAPAction");
  const bytes = encodeURIComponent(head("HTTP/1.1 200 Fine", "X-CamelCase: a", "Connection: close"));
  expect(await exchange(`GET /raw?bytes=${bytes}`, "proxy.test")).toMatch(
    /^HTTP\/1.1 200 Fine\r\n.*X-CamelCase: a/s,
  );
});

test("any method is forwarded, and another case does not avoid the route for a method", async () => {
  for (const method of ["PROPFIND", "MKCALENDAR", "PURGE"])
    expect(jsonIn(await exchange(`${method} /`, "proxy.test")).method).toBe(method);
  for (const method of ["BAN", "VERSION-CONTROL", "RPC_IN_DATA"])
    expect(await exchange(`${method} /`, "proxy.test")).toContain(`x-line: ${method} / HTTP/1.1`);
  for (const method of ["DELETE", "delete"])
    expect(await exchange(`${method} /methods`, "route.gw.test")).toContain("x-seen: 2.0");
});

test("characters that are unusual in a URL pass, and the query is not touched", async () => {
  for (const url of [
    "/a[0];b=c/d:@!$&'()*+,=?a[]=1",
    "/100%?x=%&y=%zz%00",
    '/a%2Fb%20?q={"a":|^`\\}&u=http://x//y/../z',
  ])
    expect(jsonIn(await exchange(`GET ${url}`, "proxy.test")).url).toBe(url);
});

test("a body far larger than any buffer is streamed, with a length or in chunks", async () => {
  const body = "x".repeat(20_000_000);
  for (const path of ["/", "/h2"])
    for (const headers of [{}, { "transfer-encoding": "chunked" }])
      expect((await seen(envoy, `http://proxy.test${path}`, { method: "PUT", headers, body })).bytes).toBe(
        body.length,
      );
});

test("a streamed response arrives piece by piece, whether or not it is compressed", async () => {
  for (const [type, encoding] of [
    ["text/event-stream", undefined],
    ["application/json", "gzip"],
  ]) {
    const stream = session().request({
      ":authority": "proxy.test",
      ":path": `/stream?type=${type}`,
      "accept-encoding": "gzip",
    });
    expect((await once(stream, "response"))[0]["content-encoding"]).toBe(encoding);
    expect(
      String(
        (
          await once(
            encoding ? stream.pipe(createGunzip({ finishFlush: constants.Z_SYNC_FLUSH })) : stream,
            "data",
          )
        )[0],
      ),
    ).toBe("first");
  }
});

test("one bad HTTP/2 request, or a websocket that its backend refuses, ends no other request on the connection", async () => {
  const client = session();
  const slow = http2Request(client, { ":authority": "plain-h2.test", ":path": "/?delay=1500" });
  await expect.poll(() => envoy.stat("cluster.web_plain-h2_80.upstream_rq_active")).toBe(1);
  expect((await http2Request(client, { ":authority": "proxy.test", ":path": "/a b" })).status).not.toBe(200);
  const { until } = send(head("GET / HTTP/1.1", "host: plain-h2.test", ...WEBSOCKET));
  expect(await until("\r\n\r\n")).toMatch(/^HTTP\/1.1 50[23] /);
  expect((await slow).status).toBe(200);
  expect(await envoy.stat("cluster.web_plain-h2_80.upstream_cx_destroy$")).toBe(0);
});

test("with 1,100 websockets open to a Service, another request is served", async () => {
  for (const path of ["/", "/h2"]) {
    for (let batch = 0; batch < 11; batch++) {
      const answers = numbered(100, () => head(`GET ${path} HTTP/1.1`, "host: proxy.test", ...WEBSOCKET)).map(
        (bytes) => send(bytes).until("\r\n\r\n"),
      );
      expect(new Set((await Promise.all(answers)).map((answer) => answer.slice(9, 12)))).toEqual(
        new Set(["101"]),
      );
    }
    expect(await envoy.outcome(`http://proxy.test${path}`)).toBe(200);
  }
});

test("a UDPRoute answers 1,100 clients, and datagrams of any size", async () => {
  for (let client = 0; client < 1100; client++) expect(await datagram(40)).toBe(40);
  for (const size of [2000, 65_507]) expect(await datagram(size)).toBe(size);
});

test("a TCPRoute's client that closes its half still gets the answer", async () => {
  const socket = net.connect(TCP_PORT, envoy.address).end("12345");
  expect(await reader(socket)()).toBe("5 bytes");
});
