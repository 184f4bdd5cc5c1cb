/* Default retries: a backend's rollout loses no request, and nothing that may have had an effect is repeated. */
import { once } from "node:events";
import * as http from "node:http";
import * as http2 from "node:http2";
import * as https from "node:https";
import * as net from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import * as tls from "node:tls";
import { afterAll, beforeAll, expect, test } from "vitest";
import type { KeyPair } from "../../src/pki/issue.ts";
import { Backend } from "../cluster/backend.ts";
import { Gate } from "../cluster/gate.ts";
import {
  gateway,
  gatewayClass,
  gatewayRoute,
  httpRoute,
  listener,
  rule,
} from "../cluster/gateway-objects.ts";
import { endpointSlice, ingress, ingressPath, root, route, service } from "../cluster/objects.ts";
import { certified, useFleet } from "../features/fleet.ts";
import { countOutcomes, deploy, eventually, expectOutcomes, useCluster } from "../support/stage.ts";

const cluster = useCluster();
beforeAll(() => cluster.installGatewayApi("experimental"));
const envoys = useFleet(cluster, {
  gateway: { gatewayRef: { namespace: "web", name: "edge" } },
  limits: { namespaces: { never: { retries: { max: 0 } } } },
});
const PORTS = { http: 8080, h2c: 8081, tls: 8082 };
const pods: Pod[] = [];
/** How often the backends saw each request, by its URL. */
const seen = new Map<string, number>();
let certificate: KeyPair;
let sequence = 0;

beforeAll(async () => {
  certificate = await cluster.certificate("any.test");
  const listeners = [
    listener("HTTP", 80),
    listener("TCP", 9000),
    listener("TLS", 9443, { tls: { mode: "Passthrough" } }),
  ];
  await cluster.api.apply(gatewayClass("bulkhead"), gateway("web/edge", { listeners }));
});
afterAll(() => Promise.all(pods.map((pod) => pod.kill())));

/** Speaks each protocol on a port of its own, and reads a request's whole body before it answers. */
class Pod {
  readonly address = new Backend("unused").address;
  private isClosing = false;
  private readonly sockets = new Set<net.Socket>();
  private readonly sessions = new Set<http2.ServerHttp2Session>();
  private readonly lastStreams = new WeakMap();
  private readonly used = new WeakSet();
  private readonly servers = {
    http: http.createServer({ keepAliveTimeout: 0 }, (...args) => this.answer(...args)),
    h2c: http2.createServer((...args) => this.answer(...args)).on("session", (one) => this.sessions.add(one)),
    tls: tls.createServer({ cert: certificate.certificate, key: certificate.key }, (socket) =>
      this.servers.http.emit("connection", socket),
    ),
  };

  async start() {
    pods.push(this);
    this.servers.http.on("upgrade", (_request, socket) => {
      socket.write("HTTP/1.1 101 Switching Protocols\r\nconnection: upgrade\r\nupgrade: websocket\r\n\r\n");
      socket.on("error", () => socket.destroy()).pipe(socket);
    });
    for (const [name, server] of Object.entries(this.servers)) {
      server.on("connection", (socket) =>
        this.sockets.add(socket.on("close", () => this.sockets.delete(socket))),
      );
      await once(server.listen(PORTS[name], this.address), "listening");
    }
    return this;
  }

  /** Refuses new connections, and ends each open one after its next response. */
  refuse() {
    this.isClosing = true;
    // The HTTP server's own close() would also close idle connections, under the requests that are on their way.
    for (const server of Object.values(this.servers)) net.Server.prototype.close.call(server);
    // This GOAWAY names the last stream that was processed, so Envoy can retry the later ones.
    for (const session of this.sessions) {
      if (session.destroyed) continue;
      this.lastStreams.set(session, session.state.lastProcStreamID);
      session.goaway();
    }
  }

  kill() {
    for (const server of Object.values(this.servers)) server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private async answer(request, response) {
    // Node still hands over the streams that arrive while its GOAWAY waits to be written.
    if (request.stream?.id > this.lastStreams.get(request.stream?.session)) return;
    seen.set(request.url, (seen.get(request.url) ?? 0) + 1);
    const body = await text(request).catch(() => "");
    const { url, socket, httpVersion, headers } = request;
    if (url.includes("/drop") || (url.includes("/idle") && this.used.has(socket))) return socket.destroy();
    this.used.add(socket);
    if (this.isClosing && httpVersion === "1.1") response.setHeader("connection", "close");
    if (url.includes("/slow")) await sleep(100);
    response.writeHead(200, {
      "x-backend": "pod",
      "x-length": body.length,
      "x-got": Object.keys(headers).join(),
    });
    if (url.includes("/stall")) return response.write("never ends");
    response.end();
  }
}

function serviceOf(key: string) {
  const ports = Object.keys(PORTS).map((name, index) => ({
    name,
    port: 80 + index,
    appProtocol: name === "h2c" ? "kubernetes.io/h2c" : undefined,
  }));
  return { ...service(key), spec: { clusterIP: "None", ports } };
}

function sliceOf(key: string, members: readonly { address: string }[]) {
  const ports = Object.entries(PORTS).map(([name, port]) => ({ name, port }));
  return {
    ...endpointSlice(
      key,
      members.map(({ address }) => address),
      0,
    ),
    ports,
  };
}

async function setEndpoints(key: string, members: readonly Pod[]) {
  await cluster.api.apply(sliceOf(key, members));
  for (const envoy of envoys)
    await eventually(async () => {
      const lines = (await envoy.admin("/clusters")).split("\n").filter((line) => line.startsWith(`${key}/`));
      const addresses = lines.flatMap((line) => /::([\d.]+):\d+::health_flags/.exec(line)?.[1] ?? []);
      expect(new Set(addresses)).toEqual(new Set(members.map(({ address }) => address)));
    });
}

const to = (name: string, port: number) => [{ name, port }];

/** Every kind of route, on each Envoy. */
async function everyKindOfRoute() {
  const attached = (kind, name, port, hostnames?) =>
    gatewayRoute(kind, `web/${name}`, "web/edge", { hostnames, rules: [{ backendRefs: to("app", port) }] });
  await deploy(
    cluster,
    ingress("web/ingress", "ingress.test", [ingressPath("/", "app")]),
    attached("HTTPRoute", "http", 80, ["httproute.test"]),
    attached("GRPCRoute", "grpc", 81, ["grpcroute.test"]),
    attached("TCPRoute", "tcp", 80),
    attached("TLSRoute", "tls", 82, ["tlsroute.test"]),
    root("web/tcpproxy", "tcpproxy.test", {
      tls: { passthrough: true },
      tcpproxy: { services: to("app", 82) },
    }),
    root("web/proxy", "proxy.test", {
      ...(await certified(cluster, "proxy.test")),
      routes: [route("/", "app"), route("/random", "app", { loadBalancerPolicy: { strategy: "Random" } })],
    }),
  );
  const [plain, secure] = [http, https].map(({ Agent }) => new Agent({ keepAlive: true }));
  return envoys.flatMap((envoy) => {
    const own = new Gate(envoy.address, { http: 17_000, https: 17_443 });
    const grpc = { "content-type": "application/grpc" };
    return [
      { gate: envoy, url: "https://proxy.test", agent: secure },
      { gate: envoy, url: "https://proxy.test/random", agent: secure },
      { gate: envoy, url: "http://ingress.test", agent: plain },
      { gate: envoy, url: "http://httproute.test", agent: plain },
      { gate: envoy, url: "http://grpcroute.test", agent: plain, headers: grpc },
      { gate: envoy, url: "https://tcpproxy.test" },
      { gate: own, url: "http://tcproute.test" },
      { gate: own, url: "https://tlsroute.test" },
    ];
  });
}

test("replacing endpoints one by one under load fails no request, and repeats no POST", async () => {
  let members = [await new Pod().start(), await new Pod().start()];
  await cluster.api.apply(serviceOf("web/app"), sliceOf("web/app", members));
  const targets = await everyKindOfRoute();
  for (const { gate, url, headers } of targets)
    await expect.poll(() => gate.outcome(url, { headers }), { message: url }).toBe("pod");

  const failures = [];
  const posts = [];
  const rounds = targets.map(() => 0);
  let [isDone, isPaused, inFlight] = [false, false, 0];
  const load = targets.map(async ({ gate, url, agent = false, headers }, index) => {
    while (!isDone) {
      for (const body of [undefined, "small", "x".repeat(200_000)]) {
        const address = `${url}/${sequence++}`;
        if (body) posts.push(address);
        while (isPaused) await sleep(1);
        inFlight++;
        const answer = await gate.request(address, { method: body ? "POST" : "GET", body, agent, headers });
        inFlight--;
        if (answer.headers["x-length"] !== String(body?.length ?? 0))
          failures.push([address, answer.status, answer.body]);
      }
      rounds[index]++;
    }
  });
  const underLoad = () => {
    const before = [...rounds];
    return eventually(async () =>
      expect(rounds.every((count, index) => count >= before[index] + 3)).toBe(true),
    );
  };
  for (const refusesFirst of [true, false, true]) {
    const [old, other] = members;
    members = [other, await new Pod().start()];
    await underLoad();
    if (refusesFirst) {
      // Closing a listener resets the connections in its backlog, which may already carry a request. So none may be there.
      isPaused = true;
      await eventually(async () => expect(inFlight).toBe(0));
      old.refuse();
      isPaused = false;
      await underLoad();
    }
    await setEndpoints("web/app", members);
    await underLoad();
    old.kill();
  }
  isDone = true;
  await Promise.all(load);

  expect(failures).toEqual([]);
  expect(posts.filter((url) => seen.get(new URL(url).pathname) !== 1)).toEqual([]);
  for (const envoy of envoys)
    expect(await envoy.stat("web_app_8[01].upstream_rq_retry_success")).toBeGreaterThan(0);
});

test("a burst of slow requests is retried in full while one of two endpoints refuses, unless that is switched off", async () => {
  const half = [await new Pod().start(), new Backend("dead")];
  await deploy(
    cluster,
    ...["web/half", "never/half"].flatMap((key) => [serviceOf(key), sliceOf(key, half)]),
    ingress("web/off", "off.test", [ingressPath("/", "half")], {
      annotations: { "projectcontour.io/num-retries": "-1" },
    }),
    httpRoute("web/zero", "web/edge", "zero.test", [rule("/", "half", { retry: { attempts: 0 } })]),
    root("never/limited", "limited.test", { routes: [route("/", "half")] }),
    root("web/half", "half.test", {
      routes: [route("/", "half"), route("/off", "half", { retryPolicy: { count: -1 } })],
    }),
  );
  for (const envoy of envoys) {
    const burst = await Promise.all(
      Array.from({ length: 150 }, () => envoy.outcome("http://half.test/slow")),
    );
    expect(new Set(burst)).toEqual(new Set(["pod"]));
    // The refusal comes before a body larger than Envoy's buffer has filled it.
    for (const size of [500_000, 4_000_000, 4_000_000]) {
      const upload = await envoy.request("http://half.test/", { method: "POST", body: "x".repeat(size) });
      expect([upload.status, upload.headers["x-length"]]).toEqual([200, String(size)]);
    }
    expect((await envoy.request("http://half.test/")).headers["x-got"]).not.toContain("retry");
    for (const url of ["half.test/off", "off.test", "zero.test", "limited.test"])
      await expect
        .poll(() => countOutcomes(envoy, `http://${url}`, 4), { message: url })
        .toEqual({ pod: 2, 503: 2 });
  }
});

test("only a safe request is repeated after its connection closes, and once", async () => {
  const timed = { retry: { attempts: 2 }, timeouts: { backendRequest: "1s" } };
  await deploy(
    cluster,
    serviceOf("web/one"),
    sliceOf("web/one", [await new Pod().start()]),
    httpRoute("web/retried", "web/edge", "retried.test", [rule("/", "one", timed)]),
    root("web/one", "one.test", {
      routes: [
        route("/", "one"),
        route("/asked", "one", { retryPolicy: { retryOn: ["reset"], count: 2 } }),
        route("/other", "one", { retryPolicy: { retryOn: ["retriable-4xx"] } }),
      ],
    }),
  );
  for (const envoy of envoys) {
    await expectOutcomes(envoy, { "http://retried.test": "pod" });
    expect(await countOutcomes(envoy, "http://one.test/idle", 5)).toEqual({ pod: 5 });
    const expected = {
      "GET one.test": 2,
      "HEAD one.test": 2,
      "POST one.test": 1,
      "PUT one.test": 1,
      "DELETE one.test": 1,
      "POST one.test/asked": 3,
      "GET one.test/other": 1,
      "POST retried.test": 1,
      "GET retried.test": 3,
    };
    const counts = {};
    for (const key of Object.keys(expected)) {
      const [method, place] = key.split(" ");
      const url = `http://${place}/drop/${sequence++}`;
      expect(await envoy.outcome(url, { method, body: method.startsWith("P") ? "body" : undefined })).toBe(
        503,
      );
      counts[key] = seen.get(new URL(url).pathname);
    }
    expect(counts).toEqual(expected);
  }
});

test("backendRequest beside retry ends a response that has begun, and no websocket", async () => {
  for (const envoy of envoys) {
    const target = { host: envoy.address, port: 8080, agent: false };
    const headers = { host: "retried.test", connection: "upgrade", upgrade: "websocket" };
    const [, socket] = await once(http.get({ ...target, headers }), "upgrade");
    const [response] = await once(
      http.get({
        ...target,
        path: "/stall",
        headers: { host: "retried.test", "x-envoy-upstream-stream-duration-ms": "0" },
      }),
      "response",
    );
    expect([response.statusCode, response.headers["x-got"].includes("duration")]).toEqual([200, false]);
    await expect(text(response)).rejects.toThrow("aborted");
    socket.write("still open");
    expect(String(await once(socket, "data"))).toBe("still open");
    socket.destroy();
  }
});
