/* What a tenant's objects cannot reach or delay. */
import { createServer } from "node:net";
import { beforeAll, expect, test } from "vitest";
import type { Envoy } from "../cluster/envoy.ts";
import { gateway, gatewayClass, httpRoute, rule } from "../cluster/gateway-objects.ts";
import {
  endpointSlice,
  httpProxy,
  include,
  ingress,
  ingressPath,
  object,
  root,
  route,
  service,
  site,
  tlsSecret,
} from "../cluster/objects.ts";
import { useBystander } from "../support/bystander.ts";
import { deployRoutes, expectVerdicts } from "../support/gateways.ts";
import {
  ALONE,
  deploy,
  eventsOn,
  expectOutcomes,
  reportedProblems,
  seen,
  until,
  useCluster,
  verdict,
} from "../support/stage.ts";

const cluster = useCluster();
const ADMIN_PORT = 9001;
let envoy: Envoy;

// Stands for a name in the author's own DNS that resolves to loopback.
const faults = [
  {
    file: "dag/refs/services.js",
    replace: "isOwnMachine(host) ?",
    with: 'host !== "127.0.0.1" && isOwnMachine(host) ?',
  },
];

beforeAll(async () => {
  await cluster.installGatewayApi("standard");
  const config = {
    enableExternalNameService: true,
    gateway: { gatewayRef: { namespace: "web", name: "edge" } },
    ready: { "vanished-wait": "1s" },
  };
  envoy = await cluster.envoy(await cluster.controller({ flags: [ALONE], config, faults }).start()).start();
  await Promise.all(["web/a", "victim/private"].map((key) => cluster.backend(key)));
  const pair = await cluster.certificate("*.test");
  await cluster.api.apply(
    tlsSecret("web/tls", pair),
    tlsSecret("victim/tls", pair),
    gatewayClass("bulkhead"),
    gateway("web/edge"),
  );
});

useBystander(cluster);

test("an EndpointSlice of names cannot lead to the admin pages", async () => {
  const proxy = root("web/names", "names.test", { routes: [route("/", "names")] });
  await cluster.api.apply(
    service("web/names"),
    { ...endpointSlice("web/names", ["127.0.0.1"], ADMIN_PORT), addressType: "FQDN" },
    proxy,
  );
  await until(cluster, proxy, "False/NoEndpoints");
  await expectOutcomes(envoy, { "http://names.test/server_info": 503 });
});

test("nor can a name that resolves to loopback, though it reaches the public stats", async () => {
  const ports = [ADMIN_PORT, 8002].map((port) => ({ name: `p${port}`, port }));
  const routes = [ADMIN_PORT, 8002].map((port, index) =>
    route(["/server_info", "/stats"][index], "", { services: [{ name: "loop", port }] }),
  );
  const looping = root("web/loop", "loop.test", { routes });
  await deploy(
    cluster,
    object("v1", "Service", "web/loop", { spec: { type: "ExternalName", externalName: "127.0.0.1", ports } }),
    looping,
  );
  expect([
    await envoy.outcome("http://loop.test/stats"),
    await envoy.outcome("http://loop.test/server_info"),
  ]).toEqual([200, 503]);
});

test.for(["127.0.0.1", "localhost.", "[::1]", "[::ffff:127.0.0.1]", "2130706433"])(
  "nor a key server at %s",
  async (host) => {
    const jwtProviders = [
      { name: "p", default: true, remoteJWKS: { uri: `http://${host}:${ADMIN_PORT}/config_dump` } },
    ];
    const proxy = site("web/keys", "keys.test", { tls: { secretName: "tls" }, jwtProviders }, [
      route("/", "a"),
    ]);
    await cluster.api.apply(proxy);
    expect(await reportedProblems(cluster, proxy)).toEqual([
      "RemoteJWKSURIInvalid spec.virtualhost.jwtProviders[0].remoteJWKS.uri",
    ]);
  },
);

test("no spelling of a name reaches another namespace's Secret or Service", async () => {
  const spellings = (name) => [
    `victim/${name}`,
    `../victim/${name}`,
    `web/../victim/${name}`,
    `web/tls+victim/${name}`,
    `/victim/${name}`,
  ];
  const proxies = spellings("tls").map((secretName, index) =>
    root(`web/thief-${index}`, `thief-${index}.test`, {
      tls: { secretName },
      routes: [route("/", spellings("private")[index], { permitInsecure: true })],
    }),
  );
  const borrowing = ingress("web/thief", "ingress.test", [ingressPath("/", "a")], {
    annotations: { "projectcontour.io/tls-cert-namespace": "victim" },
    tls: [{ hosts: ["ingress.test"], secretName: "tls" }],
  });
  const routed = httpRoute("web/thief", "web/edge", "route.test", [
    rule("/", "", { backendRefs: [{ name: "private", namespace: "victim", port: 80 }] }),
    rule("/x", "../victim/private"),
  ]);
  await cluster.api.apply(...proxies, borrowing, routed);
  for (const proxy of proxies) expect(await reportedProblems(cluster, proxy)).toHaveLength(2);
  await expectVerdicts(cluster, routed, { ResolvedRefs: "False/RefNotPermitted" });
  await expectOutcomes(envoy, {
    "https://thief-0.test": 0,
    "http://thief-0.test": 503,
    "https://ingress.test": 0,
    "http://route.test": 500,
    "http://route.test/x": 500,
  });
  expect(await envoy.admin("/config_dump")).not.toContain("victim");
});

test("a diamond of includes and a chain that is too deep cost their own subtrees", async () => {
  const levels = (name: string, count: number, prefixes: string[]) =>
    Array.from({ length: count }, (_, n) =>
      httpProxy(`web/${name}-${n}`, {
        routes: [route("/", "a")],
        includes: n + 1 < count ? prefixes.map((prefix) => include(prefix, `web/${name}-${n + 1}`)) : [],
      }),
    );
  const top = root("edge/tree", "tree.test", {
    includes: [include("/wide", "web/wide-0"), include("/deep", "web/deep-0"), include("/", "victim/sound")],
  });
  const deep = levels("deep", 40, ["/d"]);
  await cluster.api.apply(
    ...levels("wide", 30, ["/l", "/r"]),
    ...deep,
    httpProxy("victim/sound", { routes: [route("/", "private")] }),
  );
  await cluster.api.apply(top);
  await expectOutcomes(envoy, {
    "http://tree.test/": "private",
    "http://tree.test/wide/": "a",
    "http://tree.test/wide/r/": 502,
  });
  await cluster.api.apply(root("edge/tree", "tree.test", { includes: [include("/deep", "web/deep-0")] }));
  await expectOutcomes(envoy, {
    [`http://tree.test/deep${"/d".repeat(31)}/`]: "a",
    [`http://tree.test/deep${"/d".repeat(32)}/`]: 502,
  });
  await expect.poll(() => reportedProblems(cluster, deep[31])).toEqual(["TreeTooLarge spec.includes[0]"]);
});

test("a health probe that never ends keeps no other host's new backend from being Ready", async () => {
  let isProbed = false;
  const mute = createServer(() => {
    isProbed = true;
  }).listen(8080, await cluster.reserve("web/mute", 8080));
  const probing = root("web/probing", "probing.test", {
    routes: [route("/", "mute", { healthCheckPolicy: { path: "/", timeoutSeconds: 3600 } })],
  });
  await cluster.api.apply(probing);
  await expect.poll(() => isProbed).toBe(true);
  await cluster.backend("web/fresh");
  await deploy(cluster, root("web/fresh", "fresh.test", { routes: [route("/", "fresh")] }));
  expect(await envoy.outcome("http://fresh.test")).toBe("fresh");
  expect(await verdict(cluster, probing)).not.toBe("True/Ready");
  await cluster.api.delete(probing);
  mute.close();
});

test("a response cannot lie about its length, and so run into the next one on a shared connection", async () => {
  const set = [{ name: "Content-Length", value: "1" }];
  const lying = root("web/lying", "lying.test", {
    routes: [route("/", "a", { responseHeadersPolicy: { set } })],
  });
  const filters = [{ type: "ResponseHeaderModifier", responseHeaderModifier: { add: set } }];
  await deploy(cluster, lying);
  await deployRoutes(
    cluster,
    httpRoute("web/lying", "web/edge", "lying-route.test", [rule("/", "a", { filters })]),
  );
  for (const host of ["lying.test", "lying-route.test"])
    expect((await seen(envoy, `http://${host}`)).backend).toBe("a");
  expect(await reportedProblems(cluster, lying, "warnings")).toEqual([
    "IgnoredField spec.routes[0].responseHeadersPolicy",
  ]);
});

test("an Ingress's large regex is served, and those that only JavaScript takes are refused alone", async () => {
  const paths = ["/item/[\\w]{64}/edit", "/a/(?!admin).*", "/b/(a+)\\1"].map((path) =>
    ingressPath(path, "a", "ImplementationSpecific"),
  );
  const written = ingress("web/regex", "regex.test", paths);
  await cluster.api.apply(written);
  await expectOutcomes(envoy, {
    [`http://regex.test/item/${"x".repeat(64)}/edit`]: "a",
    "http://regex.test/a/x": 503,
  });
  await expect
    .poll(() => eventsOn(cluster, written))
    .toEqual(
      [1, 2].map((index) => expect.stringContaining(`paths[${index}].path: this is not an RE2 regex`)),
    );
});

test("a key that stops matching its certificate never reaches Envoy, and costs only its own host", async () => {
  const pair = await cluster.certificate("swapped.test");
  const [swapped, sound] = [
    ["swapped", "swapped"],
    ["sound", "tls"],
  ].map(([name, secretName]) =>
    root(`web/${name}`, `${name}.test`, { tls: { secretName }, routes: [route("/", "a")] }),
  );
  await deploy(cluster, tlsSecret("web/swapped", pair), swapped, sound);
  await cluster.api.apply(tlsSecret("web/swapped", { ...pair, key: cluster.ca.key }));
  expect(JSON.stringify(await until(cluster, swapped, "False/Blocked"))).toContain(
    "the key does not match the certificate",
  );
  await expectOutcomes(envoy, { "https://swapped.test": 0, "https://sound.test": "a" });
  expect(await envoy.stat("update_rejected")).toBe(0);
});
