/* Fields of HTTPProxy, as Contour's API reference describes them. */
import { expect, test } from "vitest";
import { caSecret, endpointSlice, route, service, site } from "../cluster/objects.ts";
import { certified, useFleet } from "../features/fleet.ts";
import { authorizer } from "../servers/small.ts";
import { countOutcomes, deploy, seen, useCluster } from "../support/stage.ts";

const cluster = useCluster();
const envoys = useFleet(cluster);

test("a backend that speaks only h2c passes its health check", async () => {
  await cluster.backend("web/h2c", { h2c: true });
  const services = [{ name: "h2c", port: 80, protocol: "h2c" }];
  await deploy(
    cluster,
    site("web/h2c", "h2c.test", {}, [{ services, healthCheckPolicy: { path: "/healthz" } }]),
  );
  for (const envoy of envoys) expect((await seen(envoy, "http://h2c.test")).httpVersion).toBe("2.0");
});

test("the Host comes from a header with a digit in its name, and stays if that is absent", async () => {
  const requestHeadersPolicy = { set: [{ name: "Host", value: "%REQ(X-S3-Host)%" }] };
  await deploy(cluster, site("web/s3", "s3.test", {}, [route("/", "a", { requestHeadersPolicy })]));
  for (const envoy of envoys) {
    const hostWith = async (headers) => (await seen(envoy, "http://s3.test", { headers })).headers.host;
    expect([await hostWith({ "x-s3-host": "bucket.test" }), await hostWith({})]).toEqual([
      "bucket.test",
      "s3.test",
    ]);
  }
});

test("a wildcard in a CORS origin admits nobody, and a preflight gets allowHeaders and a maxAge of 0", async () => {
  const allowOrigin = ["https://*.app.test", "https://exact.test"];
  const corsPolicy = { allowOrigin, allowMethods: ["PUT"], allowHeaders: ["a", "b"], maxAge: "0" };
  await deploy(cluster, site("web/cors", "cors.test", { corsPolicy }, [route("/", "a")]));
  for (const envoy of envoys) {
    const preflight = async (origin) => {
      const headers = { origin, "access-control-request-method": "PUT" };
      return (await envoy.request("http://cors.test", { method: "OPTIONS", headers })).headers;
    };
    expect(await preflight("https://xapp.test")).not.toHaveProperty("access-control-allow-origin");
    expect(await preflight("https://exact.test")).toMatchObject({
      "access-control-allow-headers": "a,b",
      "access-control-max-age": "0",
    });
  }
});

test("maximumProtocolVersion refuses a newer TLS, and any of subjectNames satisfies validation", async () => {
  await cluster.backend("web/secure", { tls: await cluster.certificate("second.test") });
  const validating = (prefix, subjectNames) => {
    const validation = { caSecret: "ca", subjectName: subjectNames[0], subjectNames };
    return route(prefix, "secure", { services: [{ name: "secure", port: 80, protocol: "tls", validation }] });
  };
  const virtualhost = await certified(cluster, "old.test", { maximumProtocolVersion: "1.2" });
  const routes = [
    validating("/", ["first.test", "second.test"]),
    validating("/other", ["first.test", "third.test"]),
  ];
  await deploy(cluster, caSecret("web/ca", cluster.ca), site("web/old", "old.test", virtualhost, routes));
  for (const envoy of envoys)
    expect([
      await envoy.outcome("https://old.test"),
      await envoy.outcome("https://old.test/other"),
      await envoy.outcome("https://old.test", { minVersion: "TLSv1.3" }),
    ]).toEqual(["secure", 503, 0]);
});

test("only retriableStatusCodes are retried, and notcontains needs the header unless told otherwise", async () => {
  const backend = await cluster.backend("web/counted");
  const retryPolicy = { count: 2, retryOn: ["retriable-status-codes"], retriableStatusCodes: [418] };
  const lacking = (prefix, treatMissingAsEmpty) =>
    route(prefix, "b", {
      conditions: [{ prefix }, { header: { name: "x", notcontains: "no", treatMissingAsEmpty } }],
    });
  const routes = [
    route("/", "a"),
    route("/retry", "counted", { retryPolicy }),
    lacking("/strict", false),
    lacking("/lax", true),
  ];
  await deploy(cluster, site("web/misc", "misc.test", {}, routes));
  for (const envoy of envoys) {
    const tries = async (status) => {
      const before = backend.requests;
      await envoy.request(`http://misc.test/retry?status=${status}`);
      return backend.requests - before;
    };
    expect([await tries(418), await tries(500)]).toEqual([3, 1]);
    const reached = (path) =>
      Promise.all(
        [{ x: "yes" }, { x: "a no" }, {}].map((headers) =>
          envoy.outcome(`http://misc.test${path}`, { headers }),
        ),
      );
    expect([await reached("/strict"), await reached("/lax")]).toEqual([
      ["b", "a", "a"],
      ["b", "a", "b"],
    ]);
  }
});

test("a terminal hash policy that applies hides those after it", async () => {
  const pods = await Promise.all([0, 1, 2].map((index) => cluster.pod(`pod${index}`)));
  const requestHashPolicies = [
    { headerHashOptions: { headerName: "x-user" }, terminal: true },
    // Envoy gives each request a new one.
    { headerHashOptions: { headerName: "x-request-id" } },
  ];
  await deploy(
    cluster,
    service("web/pool"),
    endpointSlice(
      "web/pool",
      pods.map(({ address }) => address),
      8080,
    ),
    site("web/hash", "hash.test", {}, [
      route("/", "pool", { loadBalancerPolicy: { strategy: "RequestHash", requestHashPolicies } }),
    ]),
  );
  for (const envoy of envoys) {
    const counts = await countOutcomes(envoy, "http://hash.test", 20, { headers: { "x-user": "kim" } });
    expect(Object.keys(counts)).toEqual([expect.stringMatching(/^pod/)]);
  }
});

test("denyRepeatedRouteRedirect ends a loop at its second redirect", async () => {
  const backend = await cluster.backend("web/loop");
  const following = (prefix, denyRepeatedRouteRedirect) =>
    route(prefix, "loop", { internalRedirectPolicy: { maxInternalRedirects: 3, denyRepeatedRouteRedirect } });
  await deploy(
    cluster,
    site("web/loop", "loop.test", {}, [following("/deny", true), following("/allow", false)]),
  );
  const loop = (path, times) =>
    `http://loop.test${path}${times ? `?status=302&header=${encodeURIComponent(`location:${loop(path, times - 1)}`)}` : ""}`;
  for (const envoy of envoys) {
    const before = backend.requests;
    expect([await envoy.outcome(loop("/deny", 3)), backend.requests - before]).toEqual([302, 2]);
    expect(await envoy.outcome(loop("/allow", 3))).toBe("loop");
  }
});

test("an authorization server gets the start of a long body with allowPartialMessage, and no text with packAsBytes", async () => {
  const stop = await authorizer(cluster, "web/door");
  const bodies = { whole: {}, partial: { allowPartialMessage: true }, bytes: { packAsBytes: true } };
  for (const [name, more] of Object.entries(bodies)) {
    const withRequestBody = { maxRequestBytes: 4, ...more };
    const authorization = { extensionRef: { name: "door" }, responseTimeout: "10s", withRequestBody };
    const virtualhost = { ...(await certified(cluster, `${name}.test`)), authorization };
    await deploy(cluster, site(`web/${name}`, `${name}.test`, virtualhost, [route("/", "a")]));
  }
  for (const envoy of envoys) {
    const post = (body) => ({ method: "POST", headers: { authorization: "door" }, body });
    const shown = async (name, body) =>
      JSON.parse((await seen(envoy, `https://${name}.test`, post(body))).headers["x-door"]).body;
    expect(await envoy.outcome("https://whole.test", post("abcdef"))).toBe(413);
    expect([
      await shown("whole", "abc"),
      await shown("partial", "abcdef"),
      await shown("bytes", "abc"),
    ]).toEqual(["abc", "abcd", ""]);
  }
  stop();
});
