import { beforeAll, describe, expect, test } from "vitest";
import { ingress, ingressPath, object, route, site, tlsSecret } from "../cluster/objects.ts";
import {
  conditionOf,
  deploy,
  eventsOn,
  expectOutcomes,
  outcomes,
  reportedProblems,
  seen,
  until,
  useCluster,
} from "../support/stage.ts";
import { useFleet } from "./fleet.ts";

const cluster = useCluster();
beforeAll(() => cluster.installGatewayApi("experimental"));
const envoys = useFleet(cluster, {
  gateway: { gatewayRef: { namespace: "web", name: "edge" } },
  limits: {
    timeouts: { response: { min: "500ms", max: "1s" } },
    retries: { max: 1 },
    features: { permitInsecure: "deny" },
    namespaces: {
      trusted: {
        timeouts: { response: { max: "infinity" } },
        features: { lua: "allow", permitInsecure: "allow", externalName: "allow" },
      },
    },
  },
});
beforeAll(() => cluster.backend("trusted/a"));
const GATEWAY_API = "gateway.networking.k8s.io/v1";

test("timeouts and retries are clamped alike in an HTTPProxy, an Ingress and an HTTPRoute, each with its warning", async () => {
  const pod = await cluster.backend("web/counting");
  const greedy = {
    timeoutPolicy: { response: "infinity" },
    retryPolicy: { count: 9 },
    requestHeadersPolicy: { set: [{ name: "X-Envoy-Max-Retries", value: "9" }] },
  };
  const proxy = site("web/greedy", "proxy.test", {}, [
    route("/", "counting", greedy),
    route("/hasty", "a", { timeoutPolicy: { response: "1ms" } }),
    route("/silent", "a"),
  ]);
  const annotations = {
    "projectcontour.io/response-timeout": "1h",
    "projectcontour.io/retry-on": "5xx",
    "projectcontour.io/num-retries": "9",
  };
  const annotated = ingress("web/annotated", "ingress.test", [ingressPath("/", "counting")], { annotations });
  const rule = {
    backendRefs: [{ name: "counting", port: 80 }],
    timeouts: { request: "0s" },
    retry: { attempts: 9, codes: [503] },
  };
  const attached = object(GATEWAY_API, "HTTPRoute", "web/attached", {
    spec: { parentRefs: [{ name: "edge" }], hostnames: ["route.test"], rules: [rule] },
  });
  const edge = object(GATEWAY_API, "Gateway", "web/edge", {
    spec: { gatewayClassName: "any", listeners: [{ name: "http", port: 80, protocol: "HTTP" }] },
  });
  await deploy(
    cluster,
    proxy,
    annotated,
    attached,
    edge,
    site("trusted/patient", "patient.test", {}, [route("/", "a", greedy)]),
  );

  for (const host of ["proxy", "ingress", "route"]) {
    await expectOutcomes(envoys[0], { [`http://${host}.test`]: "counting" });
    const before = pod.requests;
    expect([await envoys[0].outcome(`http://${host}.test/?status=503`), pod.requests - before], host).toEqual(
      [503, 2],
    );
    expect(await envoys[0].outcome(`http://${host}.test/?delay=5000`), host).toBe(504);
  }
  await expectOutcomes(envoys[0], {
    "http://proxy.test/hasty?delay=50": "a",
    "http://proxy.test/silent?delay=5000": 504,
    "http://patient.test/?delay=1500": "a",
  });

  expect(await reportedProblems(cluster, proxy, "warnings")).toEqual(
    ["requestHeadersPolicy", "retryPolicy.count", "timeoutPolicy.response"]
      .map((field) => `ValueClamped spec.routes[0].${field}`)
      .concat("ValueClamped spec.routes[1].timeoutPolicy.response"),
  );
  await expect.poll(() => eventsOn(cluster, annotated)).not.toEqual([]);
  const words = [
    (await cluster.api.get(proxy)).status,
    await eventsOn(cluster, annotated),
    (await cluster.api.get(attached)).status,
  ].map((shown) => JSON.stringify(shown));
  for (const text of words)
    for (const limit of ["limits.timeouts.response.max", "limits.retries.max"]) expect(text).toContain(limit);
});

test("an Ingress gets nothing on a host of the bound Gateway, and may have the default backend beside it", async () => {
  const [rival, hostless] = [
    ingress("web/rival", "route.test", [ingressPath("/x", "b")]),
    ingress("web/hostless", undefined, [ingressPath("/", "b")]),
  ];
  await cluster.api.apply(rival, hostless);
  await expectOutcomes(envoys[0], { "http://any.test": "b", "http://route.test/x": "counting" });
  await expect.poll(() => eventsOn(cluster, rival)).toEqual([expect.stringMatching(/^HostTaken /)]);
  await cluster.api.delete(hostless);
});

test("a denied feature leaves a route no less protected, and a namespace can be allowed it", async () => {
  const { address } = await cluster.pod("outside");
  const pair = await cluster.certificate("any.test");
  const objectsIn = (namespace) => [
    tlsSecret(`${namespace}/tls`, pair),
    object("v1", "Service", `${namespace}/outside`, {
      spec: { type: "ExternalName", externalName: address, ports: [{ port: 8080 }] },
    }),
    ingress(
      `${namespace}/risky`,
      `ingress.${namespace}.test`,
      [ingressPath("/", "a"), ingressPath("/.well-known/acme-challenge/token", "a")],
      { tls: [{ hosts: [`ingress.${namespace}.test`], secretName: "tls" }] },
    ),
    site(`${namespace}/risky`, `${namespace}.test`, { tls: { secretName: "tls" } }, [
      route("/plain", "a", { permitInsecure: true }),
      route("/lua", "a", { luaPolicy: { script: "function envoy_on_request() end" } }),
      { conditions: [{ prefix: "/outside" }], services: [{ name: "outside", port: 8080 }] },
    ]),
  ];
  await cluster.api.apply(...objectsIn("web"), ...objectsIn("trusted"));
  const urls = (namespace) => [
    `http://${namespace}.test/plain`,
    `http://ingress.${namespace}.test`,
    `http://ingress.${namespace}.test/.well-known/acme-challenge/token`,
    `https://${namespace}.test/lua`,
    `https://${namespace}.test/outside`,
  ];
  await expect
    .poll(async () => Object.values(await outcomes(envoys[0], urls("web"))))
    .toEqual([301, 301, "a", 503, 503]);
  await expect
    .poll(async () => Object.values(await outcomes(envoys[0], urls("trusted"))))
    .toEqual(["a", "a", "a", "a", "outside"]);
  expect(await reportedProblems(cluster, objectsIn("web")[3])).toEqual([
    "FeatureDenied spec.routes[1].luaPolicy",
    "ServiceUnresolvedReference spec.routes[2].services[0].name",
  ]);
});

describe("Lua", () => {
  const marking = (mark) => ({
    luaPolicy: { script: `function envoy_on_request(handle) handle:headers():add("x-marks", "${mark}") end` },
  });

  test("a host's script runs before a route's, and either can answer", async () => {
    const answering = {
      luaPolicy: {
        script: 'function envoy_on_request(handle) handle:respond({[":status"] = "402"}, "pay") end',
      },
    };
    await deploy(
      cluster,
      site("trusted/lua", "lua.test", marking("host"), [
        route("/", "a"),
        route("/own", "a", marking("route")),
        route("/pay", "a", answering),
      ]),
    );
    for (const envoy of envoys) {
      expect([
        (await seen(envoy, "http://lua.test")).headers["x-marks"],
        (await seen(envoy, "http://lua.test/own")).headers["x-marks"],
      ]).toEqual(["host", "host, route"]);
      expect(await envoy.request("http://lua.test/pay")).toMatchObject({ status: 402, body: "pay" });
    }
  });

  test("one that does not compile costs its own route, with Envoy's error message, until it is fixed", async () => {
    const withScript = (policy) =>
      site("trusted/typo", "typo.test", {}, [route("/", "a"), route("/typo", "a", policy)]);
    const proxy = withScript({ luaPolicy: { script: "function envoy_on_request(handle) if end" } });
    await cluster.api.apply(proxy);
    expect(conditionOf(await until(cluster, proxy, "False/Failed"), "Ready").message).toMatch(
      /spec.routes\[1\]: Envoy [\d.]+ rejected it: .*script load error.*near 'end'/,
    );
    for (const envoy of envoys)
      await expectOutcomes(envoy, {
        "http://typo.test": "a",
        "http://typo.test/typo": 503,
        "http://lua.test": "a",
      });
    await deploy(cluster, withScript(marking("mended")));
    expect((await seen(envoys[0], "http://typo.test/typo")).headers["x-marks"]).toBe("mended");
  });
});
