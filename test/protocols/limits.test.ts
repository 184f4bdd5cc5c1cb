/* Each limit of docs/reference/protocols.md is set low by its key, and shows in the access log when it strikes. */
import { once } from "node:events";
import { readFileSync } from "node:fs";
import net from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { constants, createBrotliDecompress } from "node:zlib";
import { beforeAll, expect, test } from "vitest";
import type { Envoy } from "../cluster/envoy.ts";
import { gatewayRoute, httpRoute, rule } from "../cluster/gateway-objects.ts";
import { ingress, ingressPath, root, route } from "../cluster/objects.ts";
import { deployRoutes } from "../support/gateways.ts";
import { deploy, eventually, useCluster } from "../support/stage.ts";
import { clientsOf, setUp, TCP_PORT, WEBSOCKET } from "./stage.ts";
import { head, http2Request, numbered, reader } from "./wire.ts";

const cluster = useCluster();
const log = join(cluster.folder, "access.log");
let envoy: Envoy;
const { send, exchange, session, datagram } = clientsOf(() => envoy);

const config = {
  compression: { algorithm: "brotli" },
  network: { "header-case": "lower", "http1-trailers": false, "forward-1xx": false },
  listener: { "max-request-headers": 20, "max-request-headers-kb": 4, "max-udp-sessions": 1 },
  cluster: { "max-response-headers": 20, "max-response-headers-kb": 4 },
  limits: { namespaces: { narrow: { circuitBreakers: { max: 1 } } } },
  timeouts: {
    "response-timeout": "1s",
    "stream-idle-timeout": "2s",
    "request-headers-timeout": "1s",
    "tcp-idle-timeout": "1s",
    "udp-idle-timeout": "2s",
  },
};

beforeAll(async () => {
  const stage = await setUp(cluster, config, [`--envoy-http-access-log=${log}`]);
  envoy = stage.envoy;
  const timed = (host: string, timeoutPolicy: object) =>
    root(`web/${host}`, host, { routes: [route("/", "h1", { timeoutPolicy })] });
  const routed = (host: string, fields: object) =>
    httpRoute(`web/${host}`, "web/edge", host, [rule("/", "h1", fields)]);
  await cluster.backend("narrow/app");
  await deploy(
    cluster,
    ingress("web/long", "long.ingress.test", [ingressPath("/", "h1")], {
      annotations: { "projectcontour.io/response-timeout": "10m" },
    }),
    root("web/proxy", "proxy.test", { routes: [route("/", "h1", { enableWebsockets: true })] }),
    root("web/h2", "h2.test", { routes: [route("/", "h2")] }),
    root("narrow/app", "narrow.test", { routes: [route("/", "app", { timeoutPolicy: { response: "1m" } })] }),
    timed("long.proxy.test", { response: "10m" }),
    timed("idle.proxy.test", { response: "10m", idle: "1s" }),
  );
  await deployRoutes(
    cluster,
    routed("long.route.test", { timeouts: { request: "10m" } }),
    routed("endless.route.test", { timeouts: { request: "0s" } }),
    routed("attempt.route.test", { timeouts: { backendRequest: "10m" }, retry: { attempts: 1 } }),
    gatewayRoute("GRPCRoute", "web/grpc", "web/edge", {
      hostnames: ["grpc.route.test"],
      rules: [{ backendRefs: [{ name: "h2", port: 80 }] }],
    }),
  );
  await eventually(async () => expect(await envoy.outcome("http://long.ingress.test")).toBe(200));
  return stage.stop;
});

let linesSeen = 0;

/** Waits for a new line of the access log with this status, flags and details. */
async function expectLogged(pattern: RegExp): Promise<void> {
  const lines = () => readFileSync(log, "utf8").split("\n").slice(0, -1);
  const causes = () =>
    lines()
      .slice(linesSeen)
      .map((line) => line.replace(/.*?" (\d+ \S+) .*"(.*)" "[^"]*"$/, "$1 $2"));
  await expect.poll(causes, { timeout: 10_000 }).toContainEqual(expect.stringMatching(pattern));
  linesSeen = lines().length;
}

const status = (response: string) => Number(response.slice(9, 12));

test("the number and size of a request's headers", async () => {
  expect(
    status(
      await exchange(
        "GET /",
        "proxy.test",
        numbered(30, (n) => `x-${n}: a`),
      ),
    ),
  ).toBe(431);
  await expectLogged(/^431 DPE http1.too_many_headers$/);
  expect(status(await exchange(`GET /${"x".repeat(5000)}`, "proxy.test"))).toBe(431);
  await expectLogged(/^431 DPE http1.headers_too_large$/);
  const many = Object.fromEntries(numbered(30, (n) => `x-${n}`).map((name) => [name, "a"]));
  expect((await http2Request(session(), { ":authority": "proxy.test", ...many })).status).toBe(0);
  await expectLogged(/ http2.too_many_headers$/);
  expect((await http2Request(session(), { ":authority": "proxy.test", a: "x".repeat(5000) })).status).toBe(0);
  await expectLogged(/ http2.(too_many_headers|header_list_size_too_large)$/);
});

test("the number and size of a response's headers", async () => {
  for (const query of ["count=30", "count=2&size=3000"]) {
    expect(await envoy.outcome(`http://proxy.test/cookies?${query}`)).toBe(502);
    await expectLogged(/^502 \S*UPE .*protocol_error/);
    expect(await envoy.outcome(`http://h2.test/cookies?${query}`)).toBe(503);
    await expectLogged(/^503 \S*[LU]R upstream_reset_before_response_started/);
  }
});

test("the time for a request's headers, and for a response", async () => {
  expect(status(await send("GET / HTTP/1.1\r\nhost: proxy.test\r\n").until())).toBe(408);
  await expectLogged(/^408 \S+ request_header_timeout$/);
  expect(await envoy.outcome("http://proxy.test/silent")).toBe(504);
  await expectLogged(/^504 UT response_timeout$/);
  expect(await exchange("GET /stream?pause=5000", "proxy.test")).not.toContain("last");
  await expectLogged(/^200 UT response_timeout$/);
});

test("a quiet websocket ends at the idle timeout, and so does a route with an idle timeout of its own", async () => {
  expect(status(await send(head("GET / HTTP/1.1", "host: proxy.test", ...WEBSOCKET)).until())).toBe(101);
  await expectLogged(/^101 SI stream_idle_timeout$/);
  expect(await exchange("GET /stream?pause=5000", "idle.proxy.test")).not.toContain("last");
  await expectLogged(/^200 SI stream_idle_timeout$/);
});

test("a quiet stream outlives the idle timeout where its route allows a longer response", async () => {
  const hosts = ["long.proxy", "long.ingress", "long.route", "endless.route", "attempt.route", "grpc.route"];
  const client = session();
  const bodies = hosts.map(async (host) => {
    const { body } = await http2Request(client, {
      ":authority": `${host}.test`,
      ":path": "/stream?pause=3500",
      "content-type": "application/grpc",
    });
    return [host, body];
  });
  expect(await Promise.all(bodies)).toEqual(hosts.map((host) => [host, "firstlast"]));
});

test("the administrator's bound on circuit breakers also lowers their defaults", async () => {
  const slow = numbered(4, () => "http://narrow.test/?delay=1000").map((url) => envoy.outcome(url));
  expect(new Set(await Promise.all(slow))).toEqual(new Set(["app", 503]));
  await expectLogged(/^503 UO .*overflow/);
});

test("an idle TCP connection", async () => {
  expect(await reader(net.connect(TCP_PORT, envoy.address))()).toBe("");
  await expectLogged(/idle_timeout/);
});

test("UDP sessions, of which an idle one makes room", async () => {
  expect(await datagram(1)).toBe(1);
  void datagram(2);
  await expectLogged(/^0 UO /);
  await expect.poll(() => Promise.race([datagram(3), sleep(300)])).toBe(3);
});

test("keys switch off header case, HTTP/1 trailers and 1xx responses", async () => {
  expect(await exchange("GET /", "proxy.test", ["SOAPAction: a"])).not.toContain("SOAPAction");
  expect(await exchange("GET /trailers", "proxy.test")).toMatch(/body\r\n0\r\n\r\n$/);
  expect(status(await exchange("GET /hints", "proxy.test"))).toBe(200);
  const expecting = head(
    "PUT /refuse HTTP/1.1",
    "host: proxy.test",
    "expect: 100-continue",
    "content-length: 4",
  );
  expect(status(await send(expecting).until("\r\n\r\n"))).toBe(100);
});

test("brotli too passes a streamed response piece by piece", async () => {
  const headers = {
    ":authority": "long.proxy.test",
    ":path": "/stream?type=text/plain",
    "accept-encoding": "br",
  };
  expect(
    String(
      (
        await once(
          session()
            .request(headers)
            .pipe(createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH })),
          "data",
        )
      )[0],
    ),
  ).toBe("first");
});
