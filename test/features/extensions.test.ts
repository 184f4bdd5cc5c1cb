/* The servers that the administrator configures, and the status of ExtensionServices. */

import { afterAll, describe, expect, test } from "vitest";
import {
  extensionService,
  ingress,
  ingressPath,
  route,
  routePolicy,
  service,
  site,
  tlsSecret,
} from "../cluster/objects.ts";
import { startCollector, startRateLimiter } from "../servers/real.ts";
import { authorizer, httpAuthorizer, logSink } from "../servers/small.ts";
import {
  ALONE,
  conditionOf,
  countOutcomes,
  deploy,
  expectOutcomes,
  reportedProblems,
  seen,
  until,
  useCluster,
  verdict,
} from "../support/stage.ts";
import { certified, useFleet } from "./fleet.ts";

const cluster = useCluster();

test("an ExtensionService says whether it is valid, and whether Envoy has it with endpoints", async () => {
  await cluster.envoy(await cluster.controller({ flags: [ALONE] }).start()).start();
  const extension = extensionService("ops/server");
  await cluster.api.apply(extension);
  await until(cluster, extension, "False/Blocked");
  expect([
    await reportedProblems(cluster, extension),
    await verdict(cluster, extension, "ResolvedRefs"),
  ]).toEqual([["ServiceUnresolvedReference spec.services[0].name"], "False/ServiceUnresolvedReference"]);
  await cluster.api.apply(service("ops/server"));
  await until(cluster, extension, "False/NoEndpoints");
  await cluster.backend("ops/server");
  expect(conditionOf(await until(cluster, extension, "True/Ready"), "Valid")).toMatchObject({
    status: "True",
    message: "Valid ExtensionService",
  });
  await cluster.api.apply(
    extensionService("ops/server", { validation: { caSecret: "gone", subjectName: "x" } }),
  );
  await until(cluster, extension, "False/Blocked");
  expect(await reportedProblems(cluster, extension)).toEqual([
    "InconsistentProtocol spec.validation",
    "TLSUpstreamValidation spec.validation.caSecret",
  ]);
  await cluster.stopFleet();
});

describe("global authorization", () => {
  const config = {
    globalExtAuth: { extensionService: "ops/all", authPolicy: { context: { from: "config" } } },
    limits: { namespaces: { strict: { features: { disableAuthorization: "deny" } } } },
  };
  const envoys = useFleet(cluster, config);
  const stops = [];
  afterAll(async () => {
    for (const stop of stops) stop();
    await cluster.stopFleet();
  });
  const as = (authorization, headers = {}) => ({ headers: { authorization, ...headers } });
  const proxy = site("web/global", "global.test", {}, [
    route("/", "a"),
    route("/login", "b", { authPolicy: { disabled: true } }),
  ]);

  test("until its ExtensionService exists, all that it protects fails closed", async () => {
    await cluster.api.apply(proxy, ingress("web/global", "global-ingress.test", [ingressPath("/", "a")]));
    await expectOutcomes(envoys[0], {
      "http://global.test": 503,
      "http://global.test/login": "b",
      "http://global-ingress.test": 503,
    });
    expect(await reportedProblems(cluster, proxy)).toEqual(["ExtensionServiceNotFound spec.routes[0]"]);
  });

  test("then it protects HTTPProxies and Ingresses, within the ExtensionService's timeout", async () => {
    stops.push(await authorizer(cluster, "ops/all"));
    await cluster.api.apply(extensionService("ops/all", { timeoutPolicy: { response: "2s" } }));
    await until(cluster, extensionService("ops/all"), "True/Ready");
    await until(cluster, proxy, "True/Ready");
    for (const envoy of envoys) {
      await expectOutcomes(envoy, { "http://global.test": 401, "http://global-ingress.test": 401 });
      const shown = JSON.parse(
        (
          await seen(
            envoy,
            "http://global.test",
            as("all", { "x-delay": "400", "x-grant": "x-bulkhead-shard=ingress_http/0" }),
          )
        ).headers["x-all"],
      );
      expect([shown.context, shown.names.includes("x-bulkhead-shard")]).toEqual([{ from: "config" }, false]);
      expect(await envoy.outcome("http://global.test", as("all", { "x-delay": "10000" }))).toBe(403);
    }
  });

  test("a host's own server takes its place, unless switching it off is denied", async () => {
    stops.push(await authorizer(cluster, "ops/own"));
    const authorization = { extensionRef: { namespace: "ops", name: "own" }, responseTimeout: "10s" };
    const routes = [
      route("/", "a"),
      route("/off", "a", { authPolicy: { disabled: true } }),
      route("/plain", "a", { permitInsecure: true }),
    ];
    const strict = site("strict/own", "strict.test", { tls: { secretName: "tls" }, authorization }, routes);
    await cluster.backend("strict/a");
    await deploy(
      cluster,
      tlsSecret("strict/tls", await cluster.certificate("strict.test")),
      strict,
      site("web/own", "own.test", { ...(await certified(cluster, "own.test")), authorization }, routes),
    );
    const row = (url) =>
      Promise.all(["", "own", "all", "own all"].map((names) => envoys[0].outcome(url, as(names))));
    expect(await row("https://own.test")).toEqual([401, "a", 401, "a"]);
    expect(await row("http://own.test/plain")).toEqual([401, 401, "a", "a"]);
    expect(await row("https://strict.test/off")).toEqual([401, 401, 401, "a"]);
    expect(await row("http://strict.test/plain")).toEqual([301, 301, 301, 301]);
    expect(await reportedProblems(cluster, strict, "warnings")).toEqual([
      "FeatureDenied spec.routes[1].authPolicy.disabled",
      "FeatureDenied spec.routes[2].permitInsecure",
    ]);
  });
});

describe("global authorization over HTTP", () => {
  const envoys = useFleet(cluster, {
    globalExtAuth: {
      extensionService: "ops/gate",
      serviceType: "http",
      responseTimeout: "10s",
      httpSettings: { allowedUpstreamHeaders: [{ exact: "x-user" }] },
    },
  });
  afterAll(() => cluster.stopFleet());

  test("protects every host", async () => {
    await httpAuthorizer(cluster, "ops/gate");
    await deploy(cluster, site("web/gated", "gated.test", {}, [route("/", "a")]));
    for (const envoy of envoys) {
      expect(await envoy.outcome("http://gated.test")).toBe(401);
      expect(
        (await seen(envoy, "http://gated.test", { headers: { authorization: "gate" } })).headers["x-user"],
      ).toContain("authorization");
    }
  });
});

describe("global rate limits", () => {
  const generic = (value) => ({ descriptors: [{ entries: [{ genericKey: { value } }] }] });
  const envoys = useFleet(cluster, {
    rateLimitService: {
      extensionService: "ops/limiter",
      domain: "edge",
      enableXRateLimitHeaders: true,
      defaultGlobalRateLimitPolicy: generic("usual"),
    },
  });
  afterAll(() => cluster.stopFleet());

  test("are counted for the whole fleet by Envoy's own service, and fail closed while it is down", async () => {
    const perDay = (requests_per_unit) => ({ unit: "day", requests_per_unit });
    const limiter = await startRateLimiter(cluster, "ops/limiter", {
      domain: "edge",
      descriptors: [
        { key: "generic_key", value: "usual", rate_limit: perDay(3) },
        { key: "user", descriptors: [{ key: "remote_address", rate_limit: perDay(1) }] },
        { key: "header_match", value: "robot", rate_limit: perDay(0) },
      ],
    });
    const byUser = {
      entries: [{ requestHeader: { headerName: "x-user", descriptorKey: "user" } }, { remoteAddress: {} }],
    };
    const byAgent = {
      entries: [
        { requestHeaderValueMatch: { value: "robot", headers: [{ name: "user-agent", contains: "bot" }] } },
      ],
    };
    await deploy(
      cluster,
      site("web/counted", "counted.test", {}, [
        route("/", "a"),
        route("/free", "a", { rateLimitPolicy: { global: { disabled: true } } }),
        route("/own", "a", { rateLimitPolicy: { global: { descriptors: [byUser, byAgent] } } }),
      ]),
    );
    const [one, other] = envoys;
    expect((await one.request("http://counted.test")).headers["x-ratelimit-remaining"]).toBe("2");
    expect(await countOutcomes(other, "http://counted.test", 4)).toEqual({ a: 2, 429: 2 });
    expect(await countOutcomes(one, "http://counted.test/free", 4)).toEqual({ a: 4 });
    const own = (headers) => countOutcomes(one, "http://counted.test/own", 2, { headers });
    expect([
      await own({ "x-user": "kim" }),
      await own({ "x-user": "lee" }),
      await own({ "user-agent": "a bot" }),
      await own({}),
    ]).toEqual([{ a: 1, 429: 1 }, { a: 1, 429: 1 }, { 429: 2 }, { a: 2 }]);

    await limiter.stop();
    await expectOutcomes(one, { "http://counted.test": 500, "http://counted.test/free": "a" });
    await cluster.api.delete(extensionService("ops/limiter"));
    await expectOutcomes(one, { "http://counted.test": 503, "http://counted.test/free": "a" });
  });
});

describe("tracing and access logs", () => {
  const envoys = useFleet(cluster, {
    tracing: {
      extensionService: "ops/traces",
      serviceName: "edge",
      overallSampling: 0,
      customTags: [
        { tagName: "zone", literal: "north" },
        { tagName: "user", requestHeaderName: "x-user" },
      ],
    },
    accessLogService: { extensionService: "ops/logs", logName: "edge" },
  });
  const sampled = (overallSampling) => ({ tracingPolicy: { overallSampling } });

  const named = (name: string) =>
    routePolicy(`web/${name}`, [`HTTPProxy/${name}`], { tracingPolicy: { operationName: "100% shop" } });

  test("cost no request while their servers are missing or down, and arrive while they are up", async () => {
    await cluster.api.apply(named("traced"), named("untraced"));
    await deploy(
      cluster,
      site("web/traced", "traced.test", sampled("100"), [
        route("/", "a"),
        route("/quiet", "a", sampled("0")),
      ]),
      site("web/untraced", "untraced.test", {}, [route("/", "a"), route("/loud", "a", sampled("100"))]),
      site("web/bytes", "bytes.test", await certified(cluster, "bytes.test"), [], {
        tcpproxy: { services: [{ name: "a", port: 80 }] },
      }),
    );
    for (const envoy of envoys)
      expect(await countOutcomes(envoy, "http://traced.test/before", 5)).toEqual({ a: 5 });

    const [collector, sink] = [
      await startCollector(cluster, "ops/traces"),
      await logSink(cluster, "ops/logs"),
    ];
    for (const key of ["ops/traces", "ops/logs"]) await until(cluster, extensionService(key), "True/Ready");
    const urls = [
      "http://traced.test/quiet",
      "http://untraced.test/",
      "http://traced.test/",
      "http://untraced.test/loud",
    ];
    for (const envoy of envoys)
      for (const url of [...urls, "https://bytes.test"])
        await envoy.request(url, { headers: { "x-user": "kim" } });
    const traced = () => collector.spans.filter((span) => urls.includes(span["http.url"]));
    await expect
      .poll(() =>
        traced()
          .map((span) => span["http.url"])
          .sort(),
      )
      .toEqual([urls[2], urls[2], urls[3], urls[3]]);
    expect(traced()[0]).toMatchObject({
      name: "100% shop",
      "service.name": "edge",
      zone: "north",
      user: "kim",
      "http.status_code": "200",
    });
    await expect
      .poll(() => [sink.http.filter(({ request }) => request.path === "/quiet").length, sink.tcp.length])
      .toEqual([2, 2]);
    expect([...sink.names]).toEqual(["edge"]);

    sink.stop();
    await collector.stop();
    for (const envoy of envoys)
      expect(await countOutcomes(envoy, "http://traced.test", 20)).toEqual({ a: 20 });
  });
});
