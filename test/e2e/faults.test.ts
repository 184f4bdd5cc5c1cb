/* One test for each row of the table in docs/reference/failure-model.md. The faults pile up in one cluster. */
import { beforeAll, expect, test } from "vitest";
import type { Controller } from "../cluster/bulkhead.ts";
import type { Envoy } from "../cluster/envoy.ts";
import { httpProxy, include, root, route, tlsSecret } from "../cluster/objects.ts";
import { ALONE, conditionOf, deploy, expectOutcomes, outcomes, until, useCluster } from "../support/stage.ts";

const cluster = useCluster();
let controller: Controller;
let envoy: Envoy;
let bystanderEdits = 0;

const faults = [
  {
    file: "dag/httpproxy/compile.js",
    replace: "const { spec } = proxy;",
    with: 'const { spec } = proxy; if (proxy.metadata.name === "cursed") throw new Error("planted");',
  },
  {
    file: "envoy/routes/route.js",
    replace: "export function envoyRoutes(route, name, context) {",
    with: 'export function envoyRoutes(route, name, context) { if (route.policy.timeouts?.response === 666) throw new Error("planted");',
  },
];

beforeAll(async () => {
  controller = await cluster.controller({ flags: [ALONE, "--root-namespaces=web,copy"], faults }).start();
  envoy = await cluster.envoy(controller).start();
  await Promise.all(["web/a", "web/b", "team/app", "copy/rival"].map((key) => cluster.backend(key)));
  const wildcard = root("web/wildcard", "*.tls.test", {
    tls: { secretName: "wildcard" },
    routes: [route("/", "b")],
  });
  await deploy(cluster, tlsSecret("web/wildcard", await cluster.certificate("*.tls.test")), wildcard);
  await editBystander();
});

async function editBystander() {
  const directResponsePolicy = { statusCode: 200, body: `edit ${++bystanderEdits}` };
  await deploy(
    cluster,
    root("web/bystander", "bystander.test", {
      routes: [route("/", "a"), { conditions: [{ prefix: "/edit" }], directResponsePolicy }],
    }),
  );
}

/** Checks these responses on the running Envoy and on a fresh one. On both, an unrelated host must serve and pick up an edit. */
async function expectContained(expected: Record<string, string | number>) {
  const all = { ...expected, "http://bystander.test": "a" };
  await expectOutcomes(envoy, all);
  const fresh = await cluster.envoy(controller).start();
  expect(await outcomes(fresh, Object.keys(all))).toEqual(all);
  await editBystander();
  for (const each of [envoy, fresh])
    expect((await each.request("http://bystander.test/edit")).body).toBe(`edit ${bystanderEdits}`);
  expect(await controller.metric("bulkhead_envoy_refusals_total")).toBe(0);
}

/** Each fault is a reason and the field that its message starts with. */
async function expectFaults(object, expected: string[], list = "errors") {
  const listed = async () => conditionOf((await cluster.api.get(object)).status, "Valid")?.[list] ?? [];
  await expect
    .poll(async () => (await listed()).map(({ reason, message }) => `${reason} ${message.split(":")[0]}`))
    .toEqual(expected);
}

test("a missing Service or port costs that backend", async () => {
  const split = (prefix, ...services) => ({
    conditions: [{ prefix }],
    services: services.map(([name, port, weight]) => ({ name, port, weight })),
  });
  const proxy = root("web/backends", "backends.test", {
    routes: [
      route("/", "a"),
      split("/some", ["gone", 80], ["b", 80]),
      split("/none", ["b", 81]),
      split("/standby", ["gone", 80, 1], ["b", 80, 0]),
    ],
  });
  await cluster.api.apply(proxy);
  await expectContained({
    "http://backends.test": "a",
    "http://backends.test/some": "b",
    "http://backends.test/none": 503,
    "http://backends.test/standby": 503,
  });
  await expectFaults(proxy, [
    "ServiceUnresolvedReference spec.routes[1].services[0].name",
    "ServiceUnresolvedReference spec.routes[2].services[0].port",
    "ServiceUnresolvedReference spec.routes[3].services[0].name",
  ]);
});

test("any other fault in a route costs that route, which keeps its match", async () => {
  const broken = {
    timeout: { timeoutPolicy: { response: ".s" } },
    header: { requestHeadersPolicy: { set: [{ name: "bad name", value: "x" }] } },
    lookahead: { conditions: [{ prefix: "/lookahead" }, { header: { name: "x", regex: "(?!a)" } }] },
    paths: { conditions: [{ prefix: "/paths" }, { prefix: "/second" }] },
    authority: { services: [{ name: "b", port: 80, validation: { caSecret: "gone", subjectName: "b" } }] },
    body: { services: undefined, directResponsePolicy: { statusCode: 200, body: "x".repeat(4097) } },
    range: { ipAllowPolicy: [{ source: "Peer", cidr: "10.0.0.0/33" }] },
  };
  const names = Object.keys(broken);
  const proxy = root("web/routes", "routes.test", {
    routes: [route("/", "a"), ...names.map((name) => route(`/${name}`, "b", broken[name]))],
  });
  await cluster.api.apply(proxy);
  await expectContained({
    "http://routes.test": "a",
    ...Object.fromEntries([...names, "second"].map((name) => [`http://routes.test/${name}`, 503])),
  });
  await expectFaults(proxy, [
    "TimeoutPolicyNotValid spec.routes[1].timeoutPolicy.response",
    "RequestHeadersPolicyInvalid spec.routes[2].requestHeadersPolicy.set[0].name",
    "HeaderMatchConditionsNotValid spec.routes[3].conditions[1].header.regex",
    "PathMatchConditionsNotValid spec.routes[4].conditions[1].prefix",
    "TLSUpstreamValidation spec.routes[5].services[0].validation.caSecret",
    "DirectResponsePolicyNotValid spec.routes[6].directResponsePolicy.body",
    "InvalidCIDR spec.routes[7].ipAllowPolicy[0].cidr",
  ]);
});

test("a route whose path cannot be read takes nothing from a working sibling", async () => {
  const lost = (regex) => ({ conditions: [{ regex }], services: [{ name: "b", port: 80 }] });
  await cluster.api.apply(
    root("web/covered", "covered.test", { routes: [route("/", "a"), lost("/(?!admin).*")] }),
    root("web/bare", "bare.test", { routes: [route("/ok", "a"), lost("/(a+)\\1")] }),
  );
  await expectContained({
    "http://covered.test/x": "a",
    "http://bare.test/ok": "a",
    "http://bare.test/aa": 503,
  });
});

test("an include that is missing, a root, a cycle or has bad conditions costs that include", async () => {
  const looping = httpProxy("team/looping", {
    routes: [route("/", "app")],
    includes: [include("/again", "team/looping")],
  });
  const badConditions = { ...include("/", "team/looping"), conditions: [{ exact: "/exact" }] };
  const proxy = root("web/includes", "includes.test", {
    routes: [route("/", "a")],
    includes: [
      include("/missing", "team/gone"),
      include("/root", "web/bystander"),
      include("/loop", "team/looping"),
      badConditions,
    ],
  });
  await cluster.api.apply(looping, proxy);
  await expectContained({
    "http://includes.test": "a",
    "http://includes.test/missing": 502,
    "http://includes.test/root": 502,
    "http://includes.test/loop/": "app",
    "http://includes.test/loop/again": 502,
    "http://includes.test/exact": 502,
  });
  await expectFaults(proxy, [
    "IncludeNotFound spec.includes[0]",
    "RootIncludesRoot spec.includes[1]",
    "PathMatchConditionsNotValid spec.includes[3].conditions[0].exact",
  ]);
  await expectFaults(looping, ["IncludeCreatesCycle spec.includes[0]"]);
});

test("an empty child answers 502 and is only a warning", async () => {
  const proxy = root("web/hollow", "hollow.test", {
    routes: [route("/", "a")],
    includes: [include("/empty", "team/empty")],
  });
  await cluster.api.apply(httpProxy("team/empty"), proxy);
  await expectContained({ "http://hollow.test": "a", "http://hollow.test/empty": 502 });
  await expectFaults(proxy, ["IncludeIsEmpty spec.includes[0]"], "warnings");
  await until(cluster, proxy, "True/Ready");
});

test("of two includes with the same conditions the first serves; different or empty sets are no duplicates", async () => {
  const byHeaders = (key, y) => ({
    ...include("/", key),
    conditions: [
      { prefix: "/h" },
      { header: { name: "x", exact: "1" } },
      { header: { name: "y", exact: y } },
    ],
  });
  const proxy = root("web/twice", "twice.test", {
    includes: [
      include("/same", "web/first"),
      include("/same", "web/second"),
      byHeaders("web/first", "1"),
      byHeaders("web/second", "2"),
      { name: "first" },
      { name: "graphql" },
    ],
  });
  const child = (name, prefix, to) => httpProxy(`web/${name}`, { routes: [route(prefix, to)] });
  await cluster.api.apply(
    child("first", "/", "a"),
    child("second", "/", "b"),
    child("graphql", "/graphql", "b"),
    proxy,
  );
  await expectContained({
    "http://twice.test/same/": "a",
    "http://twice.test/": "a",
    "http://twice.test/graphql": "b",
  });
  expect(await envoy.outcome("http://twice.test/h/", { headers: { x: "1", y: "2" } })).toBe("b");
  await expectFaults(proxy, ["DuplicateMatchConditions spec.includes[1].conditions"]);
});

test("a root with nothing to serve keeps its host and certificate, and answers 404", async () => {
  await cluster.api.apply(
    tlsSecret("web/idle", await cluster.certificate("idle.tls.test")),
    root("web/idle", "idle.tls.test", { tls: { secretName: "idle" } }),
  );
  await expectContained({
    "https://idle.tls.test": 404,
    "http://idle.tls.test": 404,
    "https://other.tls.test": "b",
  });
  expect((await envoy.request("https://idle.tls.test")).certificate).toBe("idle.tls.test");
});

test("of two roots for one host the older serves, until it is deleted; a forbidden namespace claims nothing", async () => {
  const forbidden = root("team/site", "site.test", { routes: [route("/", "app")] });
  const original = root("web/site", "site.test", { routes: [route("/", "a")] });
  const copy = root("copy/site", "site.test", { routes: [route("/", "rival")] });
  await cluster.api.apply(forbidden);
  await deploy(cluster, original);
  // Creation times count whole seconds.
  await new Promise((resolve) => setTimeout(resolve, 1100));
  await cluster.api.apply(copy);
  await expectFaults(copy, ["DuplicateVhost spec.virtualhost.fqdn"]);
  await expectFaults(forbidden, ["RootProxyNotAllowedInNamespace spec.virtualhost"]);
  await controller.restart();
  await expectContained({ "http://site.test": "a" });
  await cluster.api.delete(original);
  await expectOutcomes(envoy, { "http://site.test": "rival" });
});

test("broken TLS costs HTTPS on that host, which no wildcard takes over, and an ACME challenge can finish", async () => {
  const good = await cluster.certificate("any.tls.test");
  const secrets = [
    tlsSecret("certs/kept", good),
    tlsSecret("web/mismatched", { ...good, key: cluster.ca.key }),
    tlsSecret("web/good", good),
  ];
  const kinds = {
    missing: { secretName: "gone" },
    undelegated: { secretName: "certs/kept" },
    mismatched: { secretName: "mismatched" },
    clients: { secretName: "good", clientValidation: { caSecret: "gone" } },
  };
  const routes = [route("/", "a"), route("/.well-known", "a", { permitInsecure: true })];
  const proxies = Object.entries(kinds).map(([name, tls]) =>
    root(`web/${name}`, `${name}.tls.test`, { tls, routes }),
  );
  await cluster.api.apply(...secrets, ...proxies);
  const answers = Object.keys(kinds).flatMap((name) => [
    [`https://${name}.tls.test`, 0],
    [`http://${name}.tls.test`, 301],
    [`http://${name}.tls.test/.well-known/x`, "a"],
  ]);
  await expectContained({ ...Object.fromEntries(answers), "https://other.tls.test": "b" });
  await expectFaults(proxies[0], ["SecretNotValid spec.virtualhost.tls.secretName"]);
  await expectFaults(proxies[1], ["DelegationNotPermitted spec.virtualhost.tls.secretName"]);
  await expectFaults(proxies[2], ["SecretNotValid spec.virtualhost.tls.secretName"]);
  await expectFaults(proxies[3], ["ClientValidationInvalid spec.virtualhost.tls.clientValidation.caSecret"]);
  expect(await envoy.outcome("https://other.tls.test", { headers: { host: "clients.tls.test" } })).toBe(421);
});

test("a broken host-wide access control fails closed; broken CORS costs only itself", async () => {
  const withPolicy = (name, policy) =>
    httpProxy(`web/${name}`, { virtualhost: { fqdn: `${name}.test`, ...policy }, routes: [route("/", "a")] });
  const filtered = withPolicy("guarded", { ipDenyPolicy: [{ source: "Peer", cidr: "everyone" }] });
  const cors = withPolicy("cors", { corsPolicy: { allowOrigin: ["(?=x)"], allowMethods: ["GET"] } });
  await cluster.api.apply(filtered, cors);
  await expectContained({ "http://guarded.test": 503, "http://cors.test": "a" });
  await expectFaults(cors, ["PolicyDidNotParse spec.virtualhost.corsPolicy.allowOrigin[0]"]);
});

test("a TCP proxy that does not work closes its connections, and the host's HTTP routes serve", async () => {
  const spec = {
    tls: { passthrough: true },
    tcpproxy: { services: [{ name: "gone", port: 80 }] },
    routes: [route("/", "a", { permitInsecure: true })],
  };
  await cluster.api.apply(root("web/tcp", "tcp.tls.test", spec));
  await expectContained({ "https://tcp.tls.test": 0, "http://tcp.tls.test": "a" });
});

test("an exception in our own code costs the object or the route that it came from", async () => {
  const cursed = httpProxy("team/cursed", { routes: [route("/", "app")] });
  const proxy = root("web/crash", "crash.test", {
    routes: [route("/", "a"), route("/late", "b", { timeoutPolicy: { response: "666ms" } })],
    includes: [include("/child", "team/cursed")],
  });
  await cluster.api.apply(cursed, proxy);
  await expectContained({
    "http://crash.test": "a",
    "http://crash.test/child": 503,
    "http://crash.test/late": 503,
  });
  await expectFaults(cursed, ["InternalError spec"]);
  await expectFaults(proxy, ["InternalError spec.routes[1]"]);
  expect(await controller.metric("bulkhead_internal_errors_total")).toBeGreaterThanOrEqual(2);
  expect(controller.log).toContain("planted");
});
