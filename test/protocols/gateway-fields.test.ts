/* What a request gets where Gateway API's specification asks for more than its conformance suite tests. */
import { once } from "node:events";
import { createServer } from "node:https";
import { beforeAll, expect, test } from "vitest";
import type { Controller } from "../cluster/bulkhead.ts";
import type { Gate } from "../cluster/gate.ts";
import {
  gateway,
  gatewayClass,
  gatewayObject,
  gatewayRoute,
  httpRoute,
  httpsListener,
  listener,
  parent,
  rule,
} from "../cluster/gateway-objects.ts";
import { endpointSlice, ingress, ingressPath, object, root, route, tlsSecret } from "../cluster/objects.ts";
import { POD_NETWORK } from "../cluster/sandbox.ts";
import { deployRoutes, envoyFor, expectVerdicts, messageOf } from "../support/gateways.ts";
import { ALONE, conditionOf, deploy, seen, steadyLoad, useCluster } from "../support/stage.ts";

const cluster = useCluster();
const edgeWith = (...names: string[]) =>
  gateway("web/edge", {
    listeners: [
      listener("HTTP", 80),
      httpsListener(undefined, "", { tls: { certificateRefs: names.map((name) => ({ name })) } }),
    ],
    allowedListeners: { namespaces: { from: "All" } },
  });
const edge = edgeWith("one", "two");
const site = (name: string, rules: object[]) => httpRoute(`web/${name}`, "web/edge", `${name}.test`, rules);
const filter = (type: string, field: string, value: object) => ({ filters: [{ type, [field]: value }] });
let controller: Controller;
let gate: Gate;

beforeAll(async () => {
  await cluster.installGatewayApi();
  for (const name of ["one", "two"])
    await cluster.api.apply(tlsSecret(`web/${name}`, await cluster.certificate(`${name}.test`)));
  await cluster.api.apply(gatewayClass("bulkhead"), edge);
  controller = await cluster.controller({ flags: [ALONE] }).start();
  ({ gate } = await envoyFor(cluster, controller, edge));
  await cluster.backend("web/a");
});

const redirect = (prefix: string, fields: object) => ({
  matches: [{ path: { value: prefix } }],
  ...filter("RequestRedirect", "requestRedirect", fields),
});

async function locations(urls: string[]) {
  return Object.fromEntries(
    await Promise.all(urls.map(async (url) => [url, (await gate.request(url)).headers.location])),
  );
}

test("a redirect's port never comes from the request's Host", async () => {
  const rules = [
    redirect("/scheme", { scheme: "https" }),
    redirect("/both", { scheme: "https", port: 443 }),
    redirect("/port", { port: 8443 }),
    redirect("/old", { path: { type: "ReplacePrefixMatch", replacePrefixMatch: "/" } }),
  ];
  await deployRoutes(cluster, site("moved", rules), httpRoute("web/any", "web/edge", "*.moved.test", rules));
  const expected = {
    "http://moved.test:8080/scheme?q=1": "https://moved.test/scheme?q=1",
    "http://moved.test:8080/both": "https://moved.test/both",
    "http://moved.test:8080/port": "http://moved.test:8443/port",
    "http://moved.test:8080/old/x?q=1": "http://moved.test/x?q=1",
    "https://moved.test:8443/old?q=1": "https://moved.test/?q=1",
    "http://a.moved.test/scheme": "https://a.moved.test/scheme",
    "http://a.moved.test:80/both": "https://a.moved.test/both",
    "http://a.moved.test:8080/scheme": "https://a.moved.test:443/scheme",
    "http://a.moved.test:8080/both": "https://a.moved.test:443/both",
    "https://a.moved.test:8443/old/x": "https://a.moved.test:443/x",
  };
  expect(await locations(Object.keys(expected))).toEqual(expected);
});

test("a listener's certificates keep serving when it gains one that is missing", async () => {
  await deployRoutes(cluster, site("one", [rule("/", "a")]), site("two", [rule("/", "a")]));
  await cluster.api.apply(edgeWith("gone", "one", "two"));
  await expectVerdicts(cluster, edge, {
    Accepted: "True/Accepted",
    ResolvedRefs: "False/ListenersNotResolved",
  });
  await deployRoutes(cluster, site("after", [rule("/", "a")]));
  for (const name of ["one.test", "two.test"])
    expect(await gate.request(`https://${name}`)).toMatchObject({ backend: "a", certificate: name });
  await cluster.api.apply(edge);
});

test("a mirror gets the request's Host, and a filter's first entry for a header counts", async () => {
  const copies = await cluster.backend("web/copies");
  const set = ["x-a", "X-A"].map((name, n) => ({ name, value: `v${n}` }));
  const filters = [
    { type: "RequestHeaderModifier", requestHeaderModifier: { set } },
    { type: "RequestMirror", requestMirror: { backendRef: { name: "copies", port: 80 } } },
  ];
  const matches = [{ headers: [{ name: "Host", value: "copied.test:8080" }] }];
  await deployRoutes(cluster, site("copied", [rule("/", "a", { matches, filters })]));
  const headers = { host: "copied.test:8080", "x-a": "v0" };
  expect((await seen(gate, "http://copied.test:8080")).headers).toMatchObject(headers);
  await expect.poll(() => copies.lastHeaders).toMatchObject(headers);
});

test("CORS with credentials never sends *", async () => {
  const all = ["*"];
  const cors = {
    allowCredentials: true,
    allowOrigins: all,
    allowMethods: all,
    allowHeaders: all,
    exposeHeaders: all,
  };
  await deployRoutes(cluster, site("cors", [rule("/", "a", filter("CORS", "cors", cors))]));
  const corsHeaders = async (method: string, asked: object = {}) => {
    const { headers } = await gate.request("http://cors.test", {
      method,
      headers: { origin: "https://app.test", ...asked },
    });
    return Object.fromEntries(
      Object.entries(headers).flatMap(([name, value]) =>
        name.startsWith("access-control-") ? [[name.slice("access-control-".length), value]] : [],
      ),
    );
  };
  const always = { "allow-origin": "https://app.test", "allow-credentials": "true" };
  expect(await corsHeaders("GET")).toEqual(always);
  const preflight = { "access-control-request-method": "PUT" };
  expect(await corsHeaders("OPTIONS", { ...preflight, "access-control-request-headers": "x-a" })).toEqual({
    ...always,
    "allow-methods": "PUT",
    "allow-headers": "x-a",
    "max-age": "5",
  });
});

test("the response edits that get a warning are those that Envoy undoes", async () => {
  const set = ["Server", "Connection", "Proxy-Connection", "Upgrade", "Via"].map((name) => ({
    name,
    value: "mine",
  }));
  const edited = site("edited", [
    rule("/", "a", filter("ResponseHeaderModifier", "responseHeaderModifier", { set, remove: ["Date"] })),
  ]);
  await deployRoutes(cluster, edited);
  const { headers } = await gate.request("http://edited.test");
  expect(Object.keys(headers).filter((name) => headers[name] === "mine")).toEqual(["via"]);
  expect(headers.date).toBeDefined();
  expect(await messageOf(cluster, edited, "Accepted")).toMatch(
    /Server.*connection.*proxy-connection.*upgrade.*Date$/,
  );
});

test("a GRPCRoute matches by anchored regexes and by a service's full name", async () => {
  await cluster.backend("web/calls", { h2c: true });
  const methods = [
    { type: "RegularExpression", service: "^shop\\..*$", method: "^Get$" },
    { service: ".bank.Account" },
  ];
  const rules = [
    { matches: methods.map((method) => ({ method })), backendRefs: [{ name: "calls", port: 80 }] },
  ];
  await deployRoutes(
    cluster,
    gatewayRoute("GRPCRoute", "web/calls", "web/edge", { hostnames: ["calls.test"], rules }),
  );
  const call = async (path: string) =>
    (
      await gate.request(`http://calls.test${path}`, {
        method: "POST",
        headers: { "content-type": "application/grpc" },
      })
    ).backend;
  expect(await Promise.all(["/shop.Cart/Get", "/shop.Cart/GetAll", "/bank.Account/Open"].map(call))).toEqual([
    "calls",
    undefined,
    "calls",
  ]);
});

test("a websocket reaches a wss port over TLS, by each API", async ({ onTestFinished }) => {
  const address = `${POD_NETWORK}.200.2`;
  const { certificate: cert, key } = await cluster.certificate("wss");
  const server = createServer({ cert, key }).on("upgrade", (_request, socket) =>
    socket
      .on("error", () => socket.destroy())
      .end("HTTP/1.1 101 Switching Protocols\r\nconnection: upgrade\r\nupgrade: websocket\r\n\r\n"),
  );
  await once(server.listen(8443, address), "listening");
  onTestFinished(() => void server.close());
  const ports = [{ name: "main", port: 80, appProtocol: "kubernetes.io/wss" }];
  await deployRoutes(
    cluster,
    object("v1", "Service", "web/wss", { spec: { clusterIP: "None", ports } }),
    endpointSlice("web/wss", [address], 8443),
    ingress("web/wss", "ingress.test", [ingressPath("/", "wss")], {
      annotations: { "projectcontour.io/websocket-routes": "/" },
    }),
    site("wss", [rule("/", "wss")]),
  );
  const shared = await cluster.envoy(controller).start();
  await deploy(
    cluster,
    root("web/wss", "proxy.test", { routes: [route("/", "wss", { enableWebsockets: true })] }),
  );
  const headers = { connection: "upgrade", upgrade: "websocket" };
  expect(await gate.outcome("http://wss.test", { headers })).toBe(101);
  expect(await shared.outcome("http://proxy.test", { headers })).toBe(101);
  expect(await shared.outcome("http://ingress.test", { headers })).toBe(101);
});

test("an older ListenerSet that turns to another team's port takes nothing, after a restart too, and status goes with the Gateway", async () => {
  const shared = gateway("web/shared", { allowedListeners: { namespaces: { from: "All" } } });
  const setOf = (key: string, ...listeners: object[]) =>
    gatewayObject("ListenerSet", key, { parentRef: parent("web/shared"), listeners });
  const older = setOf("first/set", listener("TCP", 5432));
  const younger = setOf("web/set", httpsListener("one.test", "one"), httpsListener("*.test", "two"));
  await cluster.api.apply(shared, older);
  await cluster.api.apply(younger);
  const { gate } = await envoyFor(cluster, controller, shared);
  const parentRefs = [{ kind: "ListenerSet", name: "set" }];
  await deployRoutes(
    cluster,
    gatewayObject("HTTPRoute", "web/on-set", { parentRefs, rules: [rule("/", "a")] }),
  );
  await expectVerdicts(cluster, younger, { Programmed: "True/Programmed" });
  const reasonsOf = async (set, type: string) =>
    (await cluster.api.get(set)).status.listeners.map((entry) => conditionOf(entry, type).reason);
  expect(await reasonsOf(younger, "OverlappingTLSConfig")).toEqual([
    "OverlappingHostnames",
    "OverlappingHostnames",
  ]);

  const load = steadyLoad(gate, "https://one.test", 1);
  await cluster.api.apply(setOf("first/set", listener("TCP", 443), listener("TCP", 80)));
  await expectVerdicts(cluster, older, { Accepted: "False/ListenersNotValid" });
  await controller.restart();
  await deployRoutes(
    cluster,
    gatewayObject("HTTPRoute", "web/on-set", { parentRefs, rules: [rule("/", "a"), rule("/new", "a")] }),
  );
  expect(Object.keys(await load.stop())).toEqual(["a"]);
  expect(await reasonsOf(older, "Conflicted")).toEqual(["ProtocolConflict", "ProtocolConflict"]);

  await cluster.api.delete(shared);
  for (const set of [older, younger]) await expectVerdicts(cluster, set, { Accepted: "Unknown/Pending" });
});
