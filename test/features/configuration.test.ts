/* What the keys of the configuration do on the wire. */
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { Agent } from "node:http";
import { connect as connectHttp2 } from "node:http2";
import { connect } from "node:net";
import { join } from "node:path";
import { afterEach, beforeAll, describe, expect, test } from "vitest";
import { Gate } from "../cluster/gate.ts";
import { ingress, ingressPath, object, route, site, tlsSecret } from "../cluster/objects.ts";
import { freePort } from "../cluster/process.ts";
import { ALONE, deploy, expectOutcomes, seen, useCluster } from "../support/stage.ts";
import { certified } from "./fleet.ts";

const cluster = useCluster();
const proxy = site("web/site", "site.test", {}, [
  route("/", "a"),
  route("/own", "a", { requestHeadersPolicy: { set: [{ name: "x-to", value: "mine" }] } }),
]);
beforeAll(async () => {
  await cluster.backend("web/a");
  await cluster.api.apply(proxy, ingress("web/site", "ingress.test", [ingressPath("/", "a")]));
});
afterEach(() => cluster.stopFleet());

async function start(config: object, flags: string[] = []) {
  const envoy = await cluster
    .envoy(await cluster.controller({ flags: [ALONE, ...flags], config }).start())
    .start();
  await expectOutcomes(envoy, { "http://site.test": "a" });
  return envoy;
}

test.for([
  ["gzip", "gzip"],
  ["brotli", "br"],
  ["zstd", "zstd"],
  ["disabled", undefined],
])("compression %s", async ([algorithm, encoding]) => {
  const envoy = await start({ compression: { algorithm } });
  expect(
    (await envoy.request("http://site.test", { headers: { "accept-encoding": "gzip, br, zstd" } })).headers[
      "content-encoding"
    ],
  ).toBe(encoding);
});

test("the header policy is overridden by a route's own, and reaches Ingresses when asked", async () => {
  const envoy = await start({
    serverHeaderTransformation: "pass_through",
    policy: {
      applyToIngress: true,
      "request-headers": {
        set: { "X-To": "%CONTOUR_SERVICE_NAME%.%CONTOUR_NAMESPACE%:%CONTOUR_SERVICE_PORT%" },
        remove: ["x-trusted"],
      },
      "response-headers": { set: { "x-flags": "%RESPONSE_FLAGS%" } },
    },
  });
  for (const host of ["site", "ingress"]) {
    const { headers, body } = await envoy.request(`http://${host}.test/?header=server:own`, {
      headers: { "x-trusted": "1" },
    });
    expect([
      headers["x-flags"],
      headers.server,
      JSON.parse(body).headers["x-to"],
      JSON.parse(body).headers["x-trusted"],
    ]).toEqual(["-", "own", "a.web:80", undefined]);
  }
  expect((await seen(envoy, "http://site.test/own")).headers["x-to"]).toBe("mine");
});

test("the listener's and the clusters' limits apply", async () => {
  const envoy = await start({
    listener: {
      "connection-balancer": "exact",
      "max-requests-per-connection": 2,
      "http2-max-concurrent-streams": 7,
      "max-connections-per-listener": 3,
      "max-requests-per-io-cycle": 5,
      "per-connection-buffer-limit-bytes": 65_536,
      "socket-options": { tos: 64, "traffic-class": 64 },
    },
    cluster: { "max-requests-per-connection": 1, "circuit-breakers": { "max-requests": 9 } },
  });
  const agent = new Agent({ keepAlive: true });
  const connectionHeader = async () =>
    (await envoy.request("http://site.test", { agent })).headers.connection;
  expect([await connectionHeader(), await connectionHeader()]).toEqual([undefined, "close"]);
  expect(await envoy.stat("cluster.web_a_80.upstream_cx_total")).toBe(
    await envoy.stat("cluster.web_a_80.upstream_rq_total"),
  );
  expect(await envoy.admin("/clusters")).toMatch(/web\/a\/80\/\w+::default_priority::max_requests::9\n/);
  expect(
    JSON.parse(await envoy.admin("/runtime")).entries["http.max_requests_per_io_cycle"].final_value,
  ).toBe("5");

  const session = connectHttp2(`http://${envoy.address}:8080`);
  expect((await once(session, "remoteSettings"))[0].maxConcurrentStreams).toBe(7);
  const idle = [1, 2].map(() => connect(8080, envoy.address).on("error", () => undefined));
  await expectOutcomes(envoy, { "http://site.test": 0 });
  for (const socket of [session, ...idle]) socket.destroy();
  await expectOutcomes(envoy, { "http://site.test": "a" });
});

test("Envoy presents its own certificate to backends, and speaks only the chosen versions", async () => {
  const pod = await cluster.backend("web/secure", { tls: await cluster.certificate("secure") });
  const secure = site("web/secure", "secure.test", await certified(cluster, "secure.test"), [
    { services: [{ name: "secure", port: 80, protocol: "tls" }] },
  ]);
  await cluster.api.apply(secure);
  const envoy = await start({
    "default-http-versions": ["HTTP/1.1"],
    tls: { "envoy-client-certificate": { namespace: "ops", name: "client" } },
    cluster: { "upstream-tls": { "maximum-protocol-version": "1.2" } },
  });
  await expectOutcomes(envoy, { "https://secure.test": 503 });
  await deploy(cluster, tlsSecret("ops/client", await cluster.certificate("envoy")), secure);
  expect(await seen(envoy, "https://secure.test", { ALPNProtocols: ["h2", "http/1.1"] })).toMatchObject({
    backend: pod.name,
    client: "envoy",
    tlsVersion: "TLSv1.2",
  });
});

test("metrics can have TLS on a port of their own, and overload a probe of its own", async () => {
  const { certificate, key } = await cluster.certificate("metrics");
  const files = Object.fromEntries(
    Object.entries({
      "server-certificate-path": certificate,
      "server-key-path": key,
      "ca-certificate-path": cluster.ca.certificate,
    }).map(([name, pem]) => {
      writeFileSync(join(cluster.folder, name), pem);
      return [name, join(cluster.folder, name)];
    }),
  );
  const port = freePort();
  const envoy = await start(
    {
      metrics: { contour: { port: 1, ...files }, envoy: { port: 8004, ...files } },
      omEnforcedHealthListener: { port: 8003 },
    },
    [`--http-port=${port}`],
  );
  const at = (address, number) => new Gate(address, { http: number, https: number });
  for (const [gate, url] of [
    [at("127.0.0.1", port), "https://metrics/metrics"],
    [at(envoy.address, 8004), "https://metrics/stats/prometheus"],
  ] as const) {
    expect([await gate.outcome(url, { cert: certificate, key }), await gate.outcome(url)]).toEqual([200, 0]);
  }
  const plain = (number, path) => at(envoy.address, number).outcome(`http://envoy${path}`);
  expect([await plain(8002, "/ready"), await plain(8002, "/stats"), await plain(8003, "/ready")]).toEqual([
    200, 404, 200,
  ]);
});

describe("a ContourConfiguration", () => {
  const configuration = (spec) =>
    object("projectcontour.io/v1alpha1", "ContourConfiguration", "default/contour", { spec });

  test("replaces the file and the flags, and a flag wins over it", async () => {
    await cluster.api.apply(
      configuration({
        envoy: {
          http: { port: 9080 },
          https: { port: 9443 },
          listener: { compression: { algorithm: "disabled" } },
        },
        ingress: { statusAddress: "192.0.2.7" },
        policy: { responseHeaders: { set: { "x-from": "object" } } },
        limits: { timeouts: { response: { max: "9s" } } },
      }),
    );
    const envoy = await start({}, [
      "--contour-config-name=contour",
      "--envoy-service-http-port=8080",
      "--disable-feature=ingresses",
    ]);
    const { headers, body } = await envoy.request("http://site.test", {
      headers: { "accept-encoding": "gzip" },
    });
    expect([headers["x-from"], JSON.parse(body).headers["x-envoy-expected-rq-timeout-ms"]]).toEqual([
      "object",
      "9000",
    ]);
    expect(await envoy.admin("/listeners")).toContain("ingress_https::0.0.0.0:9443");
    expect(await envoy.outcome("http://ingress.test")).toBe(404);
    await expect
      .poll(async () => (await cluster.api.get(proxy)).status.loadBalancer)
      .toEqual({ ingress: [{ ip: "192.0.2.7" }] });
  });

  test("with a wrong value stops the start, and names its own field", async () => {
    await cluster.api.apply(configuration({ envoy: { timeouts: { requestTimeout: "soon" } } }));
    await expect(start({}, ["--contour-config-name=contour"])).rejects.toThrow(
      "ContourConfiguration default/contour: spec.envoy.timeouts.requestTimeout: must be a duration",
    );
  });
});
