/* What Gateway API's specification asks of routes and policies, and the same where HTTPProxy and Ingress can say it. */
import { expect, test } from "vitest";
import { defaultSettings } from "../../src/config/index.ts";
import { backendsOf, describeProblem } from "../../src/model/index.ts";
import { createCa } from "../../src/pki/issue.ts";
import {
  backendTlsPolicy,
  caConfigMap,
  gateway,
  gatewayObject,
  gatewayRoute,
  httpRoute,
  listener,
  parent,
  rule,
} from "../cluster/gateway-objects.ts";
import { ingress, ingressPath, object, root, route, service } from "../cluster/objects.ts";
import { GatewayStatuses, messageIn, verdictsIn } from "../support/gateway-status.ts";
import { Offline } from "../support/offline.ts";

const ca = caConfigMap("web/ca", await createCa("ca"));
const edge = gateway("web/edge");
const withEnvoy = (fields) => ({ ...defaultSettings, envoy: { ...defaultSettings.envoy, ...fields } });
const serviceWith = (appProtocol: string) =>
  object("v1", "Service", "web/a", { spec: { ports: [{ name: "main", port: 80, appProtocol }] } });
const toA = { backendRefs: [{ name: "a", port: 80 }] };

/** The routes of a Gateway's hosts, in the model. */
function routesOn({ offline }: GatewayStatuses, name = "edge") {
  const hosts = [...offline.pipeline.model.hosts.entries()].map(([, host]) => host);
  return hosts.filter(({ fleet }) => fleet.startsWith(`web/${name}/`)).flatMap(({ routes }) => routes);
}

/** What becomes of a route with one rule. */
function compile(
  kind: string,
  written: object,
  { backend = service("web/a"), settings = defaultSettings } = {},
) {
  const app = gatewayRoute(kind, "web/app", "web/edge", { rules: [{ ...toA, ...written }] });
  const statuses = new GatewayStatuses([edge, backend, app], settings);
  const [entry] = statuses.of(app).parents;
  return { ...verdictsIn(entry), message: messageIn(entry, "Accepted"), route: routesOn(statuses)[0] };
}

const responseEdits = (responseHeaderModifier) => ({
  filters: [{ type: "ResponseHeaderModifier", responseHeaderModifier }],
});

test.for([
  ["HTTPRoute", "kubernetes.io/wss", "TLS"],
  ["HTTPRoute", "HTTPS", "TLS"],
  ["HTTPRoute", "kubernetes.io/ws", "plain"],
  ["HTTPRoute", "grpc", "plain, with a warning"],
  ["HTTPRoute", "kubernetes.io/h3", "False/UnsupportedProtocol"],
  ["GRPCRoute", "grpc", "plain"],
  ["GRPCRoute", "kubernetes.io/ws", "False/UnsupportedProtocol"],
])("a %s to the appProtocol %s is %s", ([kind, appProtocol, expected]) => {
  const { route, ResolvedRefs, message } = compile(kind, {}, { backend: serviceWith(appProtocol) });
  const [backend] = backendsOf(route.action);
  const outcome = backend ? (backend.upstream.tls ? "TLS" : "plain") : ResolvedRefs;
  expect(`${outcome}${message.includes("appProtocol") ? ", with a warning" : ""}`).toBe(expected);
});

test("an HTTPProxy or an Ingress that leaves websockets off for a websocket port is told", () => {
  const routes = [undefined, true, false].map((enableWebsockets, n) =>
    route(`/${n}`, "a", { enableWebsockets }),
  );
  const annotations = { "projectcontour.io/websocket-routes": "/" };
  const offline = new Offline([
    serviceWith("kubernetes.io/wss"),
    root("web/app", "app.test", { routes }),
    ingress("web/off", "off.test", [ingressPath("/", "a")]),
    ingress("web/on", "on.test", [ingressPath("/", "a")], { annotations }),
  ]);
  expect(offline.problems("web/app")).toEqual([
    "warning ServiceError/IgnoredField spec.routes[0].services[0].port",
  ]);
  const ofIngress = (key) => offline.pipeline.reports.ingresses.get(key).problems.map(describeProblem);
  expect([ofIngress("web/off"), ofIngress("web/on")]).toEqual([
    [expect.stringContaining("websockets are off")],
    [],
  ]);
});

test("without HTTP/2, a GRPCRoute and a listener for those alone say so, and HTTPRoutes serve", () => {
  const settings = withEnvoy({ httpVersions: ["http/1.1"] });
  expect(compile("GRPCRoute", {}, { settings })).toMatchObject({
    ResolvedRefs: "False/UnsupportedProtocol",
    Ready: "False/Blocked",
  });
  expect(compile("HTTPRoute", {}, { settings }).Ready).toBe("True/Ready");
  const listeners = [
    listener("HTTP", 80),
    listener("HTTP", 81, { allowedRoutes: { kinds: [{ kind: "GRPCRoute" }] } }),
  ];
  const both = gateway("web/edge", { listeners });
  expect(new GatewayStatuses([both], settings).listenersOf(both)).toMatchObject({
    "http-80": { Accepted: "True/Accepted" },
    "http-81": { Accepted: "False/UnsupportedProtocol" },
  });
});

test.for([
  ["overwrite", ["set[0]", "set[1]", "remove[0]", "remove[1]"]],
  ["append_if_absent", ["set[1]", "remove[0]", "remove[1]"]],
  ["pass_through", ["set[1]", "remove[1]"]],
])(
  "under serverHeaderTransformation %s, the response edits that Envoy undoes get warnings",
  ([serverHeader, fields]) => {
    const settings = withEnvoy({ serverHeader });
    const set = ["Server", "Connection", "X-Other"].map((name) => ({ name, value: "x" }));
    const edits = { set, remove: ["server", "Date"] };
    const { message } = compile("HTTPRoute", responseEdits(edits), { settings });
    expect(message.match(/(set|remove)\[\d\]/g)).toEqual(fields);

    const services = [{ name: "a", port: 80, responseHeadersPolicy: edits }];
    const proxy = root("web/app", "app.test", { routes: [{ services, responseHeadersPolicy: edits }] });
    const expected = ["", ".services[0]"].flatMap((at) =>
      fields.map(
        (field) => `warning RouteError/IgnoredField spec.routes[0]${at}.responseHeadersPolicy.${field}`,
      ),
    );
    expect(new Offline([service("web/a"), proxy], settings).problems("web/app").sort()).toEqual(
      expected.sort(),
    );
  },
);

test("of two entries for a header the first counts, and several actions for one get a warning", () => {
  const twice = (name: string) => [name, name.toUpperCase()].map((one, n) => ({ name: one, value: `v${n}` }));
  const requestHeaderModifier = {
    set: [...twice("x-a"), ...twice("host")],
    add: twice("x-b"),
    remove: ["x-b", "X-B"],
  };
  const { route, Ready, message } = compile("HTTPRoute", {
    filters: [{ type: "RequestHeaderModifier", requestHeaderModifier }],
  });
  const first = (name: string) => [{ name, value: [{ text: "v0" }] }];
  expect(route.policy.headers).toEqual({
    host: "v0",
    request: { set: first("x-a"), add: first("x-b"), remove: ["x-b"] },
  });
  expect(Ready).toBe("True/Ready");
  expect(message).toMatch(/set\[1\]: only the first.*set\[3\].*add\[1\].*"x-b" has several actions/);
});

test.for([
  [{ type: "RegularExpression", service: "^a\\.b$|^c$", method: "^Get.*$" }, "/(?:a\\.b|c)/(?:Get.*)"],
  [{ type: "RegularExpression", method: "[^$]\\$\\p{^L}\\Q^\\E" }, "/(?:[^/]+)/(?:[^$]\\$\\p{^L}\\Q^\\E)"],
  [{ service: ".a.B", method: "Get" }, "/a.B/Get"],
])("the gRPC method %j matches the path %s", ([method, path]) => {
  expect(compile("GRPCRoute", { matches: [{ method }] }).route.match.path.value).toBe(path);
});

test.for([
  { matches: [{ method: "QUERY" }] },
  { matches: [{ path: { type: "Glob", value: "/" } }] },
  { matches: [{ headers: [{ type: "Prefix", name: "a", value: "b" }] }] },
  { matches: [{ queryParams: [{ type: "Prefix", name: "a", value: "b" }] }] },
  { filters: [{ type: "RequestRedirect", requestRedirect: { scheme: "ftp" } }] },
  { filters: [{ type: "RequestRedirect", requestRedirect: { statusCode: 305 } }] },
  { filters: [{ type: "URLRewrite", urlRewrite: { path: { type: "ReplaceRegex" } } }] },
  { filters: [{ type: "ExternalAuth" }] },
  { backendRefs: [{ name: "a", port: 80, filters: [{ type: "ExternalAuth" }] }] },
  { sessionPersistence: { type: "Cookie", cookie: { name: "a b" } } },
])("a rule with %j is not accepted, and answers 500", (written) => {
  expect(compile("HTTPRoute", written)).toMatchObject({
    Accepted: "False/UnsupportedValue",
    route: { action: { status: 500 } },
  });
});

test("a match on CONNECT gets a warning", () => {
  expect(compile("HTTPRoute", { matches: [{ method: "CONNECT" }] }).message).toContain(
    "method: matches nothing",
  );
});

test("a route that asks for default Gateways is told by each of them, and by its other parents", () => {
  const app = gatewayRoute("HTTPRoute", "web/app", "web/edge", { useDefaultGateways: "All", rules: [toA] });
  const statuses = new GatewayStatuses([
    edge,
    gateway("web/default", { defaultScope: "All" }),
    service("web/a"),
    app,
  ]);
  const { parents } = statuses.of(app);
  expect(parents.map((entry) => `${entry.parentRef.name} ${verdictsIn(entry).Accepted}`)).toEqual([
    "edge True/Accepted",
    "default False/UnsupportedValue",
  ]);
  for (const entry of parents)
    expect(messageIn(entry, "Accepted")).toContain("spec.useDefaultGateways: is not supported");
  expect(routesOn(statuses, "default")).toEqual([]);
});

test("a TCPRoute that reaches one listener by two parentRefs does not lose to itself", () => {
  const parentRefs = [{ name: "edge" }, parent("web/edge")];
  const app = gatewayObject("TCPRoute", "web/app", { parentRefs, rules: [toA] });
  const statuses = new GatewayStatuses([
    gateway("web/edge", { listeners: [listener("TCP", 80)] }),
    service("web/a"),
    app,
  ]);
  expect(statuses.of(app).parents.map((entry) => verdictsIn(entry).Ready)).toEqual([
    "True/Ready",
    "True/Ready",
  ]);
});

const policy = backendTlsPolicy("web/a", "ca", "a.test");

test("a policy with an unknown wellKnownCACertificates is Invalid, and its backend gets no requests", () => {
  const validation = { hostname: "a.test", wellKnownCACertificates: "example.com/own" };
  const unknown = { ...policy, spec: { ...policy.spec, validation } };
  const app = httpRoute("web/app", "web/edge", undefined, [rule("/", "a")]);
  const statuses = new GatewayStatuses([edge, service("web/a"), app, unknown]);
  expect(verdictsIn(statuses.of(unknown).ancestors[0]).Accepted).toBe("False/Invalid");
  expect(routesOn(statuses)[0].action.status).toBe(500);
});

test("a Gateway that a policy's status has no room for cannot use its Service, and takes no other's place", () => {
  const names = Array.from({ length: 15 }, (_, n) => `g${n}`);
  const mirror = { type: "RequestMirror", requestMirror: { backendRef: { name: "a", port: 80 } } };
  const appOn = (gateways: string[]) =>
    gatewayObject("HTTPRoute", "web/app", {
      parentRefs: gateways.map((name) => ({ name })),
      rules: [rule("/secure", "a"), rule("/", "b", { filters: [mirror] })],
    });
  const foreign = { controllerName: "example.com/other", ancestorRef: { name: "theirs" }, conditions: [] };
  const statuses = new GatewayStatuses([
    ...[edge, ...names.map((name) => gateway(`web/${name}`))],
    ...[
      ca,
      service("web/a"),
      service("web/b"),
      appOn(names),
      { ...policy, status: { ancestors: [foreign] } },
    ],
  ]);
  const ancestors = () => statuses.of(policy).ancestors.map(({ ancestorRef }) => ancestorRef.name);
  const answers = (name: string) =>
    routesOn(statuses, name).map(
      ({ action, policy }) => action.status ?? policy.mirrors?.length ?? "forward",
    );
  const before = ancestors();
  expect(before).toHaveLength(16);

  const app = appOn(["edge", ...names]);
  statuses.apply(app);
  expect(ancestors()).toEqual(before);
  expect([answers("edge"), answers("g9")]).toEqual([
    [500, 0],
    ["forward", 1],
  ]);
  expect(statuses.of(app).parents.map((entry) => verdictsIn(entry).ResolvedRefs)).toEqual([
    "False/TooManyAncestors",
    ...names.map(() => "True/ResolvedRefs"),
  ]);
  expect(messageIn(statuses.of(edge), "Accepted")).toContain(
    "BackendTLSPolicy web/a already has 16 ancestors",
  );
  expect(messageIn(statuses.of(policy).ancestors[1], "Accepted")).toContain(
    "cannot be used by Gateway web/edge",
  );

  statuses.apply(appOn(["edge", ...names.slice(1)]));
  expect(answers("edge")).toEqual(["forward", 1]);
  expect(ancestors()).toContain("edge");
});
