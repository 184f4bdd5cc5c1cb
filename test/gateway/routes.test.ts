/* What the conformance suite leaves untested about routes, on one Gateway with one Envoy. */
import { beforeAll, expect, test } from "vitest";
import type { Controller } from "../cluster/bulkhead.ts";
import type { Envoy } from "../cluster/envoy.ts";
import type { Gate } from "../cluster/gate.ts";
import {
  backendTlsPolicy,
  CONTROLLER,
  caConfigMap,
  gateway,
  gatewayClass,
  gatewayObject,
  gatewayRoute,
  httpRoute,
  httpsListener,
  listener,
  parent,
  referenceGrant,
  rule,
} from "../cluster/gateway-objects.ts";
import { service, tlsSecret } from "../cluster/objects.ts";
import {
  deployRoutes,
  envoyFor,
  expectVerdicts,
  messageOf,
  parentsOf,
  verdicts,
} from "../support/gateways.ts";
import { ALONE, conditionOf, expectOutcomes, outcomes, useCluster } from "../support/stage.ts";

const cluster = useCluster();
const edge = gateway("web/edge", {
  listeners: [listener("HTTP", 80), httpsListener("*.secure.test", "tls")],
});
const FALL_BACK = { annotations: { "bulkhead.dev/on-invalid": "FallBack" } };
let controller: Controller;
let envoy: Envoy;
let gate: Gate;

const site = (name, rules, metadata?) =>
  httpRoute(`web/${name}`, "web/edge", `${name}.test`, rules, metadata);
const onRegex = (value, name) =>
  rule("/", name, { matches: [{ path: { type: "RegularExpression", value } }] });

beforeAll(async () => {
  await cluster.installGatewayApi();
  await cluster.api.apply(
    gatewayClass("bulkhead"),
    edge,
    tlsSecret("web/tls", await cluster.certificate("*.secure.test")),
  );
  // Only a lookahead gets past the check, so that Envoy has something to reject.
  const faults = [
    {
      file: "dag/text.js",
      replace: "export function regexFault(pattern) {",
      with: 'export function regexFault(pattern) { if (pattern.includes("(?=")) return undefined;',
    },
  ];
  controller = await cluster.controller({ flags: [ALONE], faults }).start();
  ({ envoy, gate } = await envoyFor(cluster, controller, edge));
  await Promise.all(["web/a", "web/b", "other/c"].map((key) => cluster.backend(key)));
});

test("a request sent after reading Ready succeeds, on a new host and a new backend each time", async () => {
  for (let n = 0; n < 10; n++) {
    await cluster.backend(`web/new-${n}`);
    await deployRoutes(
      cluster,
      httpRoute(`web/new-${n}`, "web/edge", `n${n}.secure.test`, [rule("/", `new-${n}`)]),
    );
    expect([
      await gate.outcome(`http://n${n}.secure.test`),
      await gate.outcome(`https://n${n}.secure.test`),
    ]).toEqual([`new-${n}`, `new-${n}`]);
  }
});

test("each parent has its own Ready: a frozen Envoy, a Gateway with none, and a backend with no endpoint", async () => {
  const route = gatewayObject("HTTPRoute", "web/twice", {
    parentRefs: [parent("web/edge"), parent("web/idle")],
    hostnames: ["twice.test"],
    rules: [rule("/", "a")],
  });
  const readiness = async () =>
    (await parentsOf(cluster, route)).map((entry) => conditionOf(entry, "Ready").reason);
  envoy.program.signal("SIGSTOP");
  await cluster.api.apply(gateway("web/idle"));
  await cluster.api.apply(route);
  await expect.poll(readiness).toEqual(["Pending", "NoDataPlane"]);
  envoy.program.signal("SIGCONT");
  await expect.poll(readiness).toEqual(["Ready", "NoDataPlane"]);

  const withoutEndpoints = site("starved", [rule("/", "empty")]);
  await cluster.api.apply(service("web/empty"), withoutEndpoints);
  await expectVerdicts(cluster, withoutEndpoints, {
    ResolvedRefs: "True/ResolvedRefs",
    Ready: "False/NoEndpoints",
  });
  await expectOutcomes(gate, { "http://starved.test": 503 });
});

test("a dropped rule answers 500 on its match, is named, and gets an Event", async () => {
  const route = site("dropped", [
    rule("/", "a"),
    rule("/gone", "gone"),
    rule("/auth", "b", {
      filters: [{ type: "ExtensionRef", extensionRef: { group: "example.com", kind: "Auth", name: "x" } }],
    }),
    rule("/", "b", {
      matches: [
        { path: { value: "/beta" }, headers: [{ type: "RegularExpression", name: "x-user", value: "(" }] },
      ],
    }),
    rule("/beta/open", "b"),
  ]);
  await cluster.api.apply(route);
  await expectVerdicts(cluster, route, {
    Accepted: "True/Accepted",
    ResolvedRefs: "False/BackendNotFound",
    PartiallyInvalid: "True/UnsupportedValue",
    Ready: "False/Blocked",
  });
  expect(await messageOf(cluster, route, "PartiallyInvalid")).toMatch(
    /^Dropped Rule: spec.rules\[1\], spec.rules\[2\], spec.rules\[3\], /,
  );
  await expectOutcomes(gate, {
    "http://dropped.test/": "a",
    "http://dropped.test/gone/x": 500,
    "http://dropped.test/auth": 500,
    "http://dropped.test/beta": 500,
    "http://dropped.test/beta/open": "b",
  });
  await expect
    .poll(() => cluster.api.list("/api/v1/namespaces/web/events?fieldSelector=involvedObject.name=dropped"))
    .toHaveLength(3);

  await deployRoutes(cluster, site("dropped", [rule("/", "a")]));
  expect(await verdicts(cluster, route)).not.toHaveProperty("PartiallyInvalid");
});

test("a route with no valid rule is not accepted, and takes nothing from a working one", async () => {
  const broken = httpRoute("web/all-bad", "web/edge", "shared.test", [onRegex("(", "b")]);
  await cluster.api.apply(broken);
  await deployRoutes(cluster, site("shared", [rule("/", "a")]));
  await expectVerdicts(cluster, broken, { Accepted: "False/UnsupportedValue" });
  expect(await verdicts(cluster, broken)).not.toHaveProperty("PartiallyInvalid");
  expect(await gate.outcome("http://shared.test/x")).toBe("a");
});

test("a rule that Envoy rejects is held alone, and Ready quotes Envoy", async () => {
  const route = site("refused", [rule("/fine", "a"), onRegex("/(?=x)", "b")]);
  await cluster.api.apply(route);
  await expectVerdicts(cluster, route, { Ready: "False/Failed", PartiallyInvalid: "True/UnsupportedValue" });
  expect(await messageOf(cluster, route, "Ready")).toContain("invalid perl operator");
  await expectOutcomes(gate, { "http://refused.test/fine": "a", "http://refused.test/x": 500 });
});

test("Fall Back keeps the last valid rules through a restart, but not when the edit adds an access control", async () => {
  const route = site("careful", [rule("/", "a")], FALL_BACK);
  await deployRoutes(cluster, route);
  await cluster.api.apply(site("careful", [rule("/", "typo")], FALL_BACK));
  const fallingBack = {
    Accepted: "True/Accepted at 1",
    PartiallyInvalid: "True/UnsupportedValue",
    ResolvedRefs: "False/BackendNotFound",
    Ready: "False/Blocked",
  };
  await expectVerdicts(cluster, route, fallingBack);
  expect(await messageOf(cluster, route, "PartiallyInvalid")).toMatch(/^Fall Back: generation 1 serves/);

  await controller.restart();
  await envoy.program.stop();
  ({ envoy, gate } = await envoyFor(cluster, controller, edge));
  expect(await gate.outcome("http://careful.test")).toBe("a");
  await expectVerdicts(cluster, route, fallingBack);

  const filters = [
    {
      type: "ExternalAuth",
      externalAuth: { protocol: "HTTP", http: {}, backendRef: { name: "gone", port: 80 } },
    },
  ];
  await cluster.api.apply(site("careful", [rule("/", "a", { filters })], FALL_BACK));
  await expectOutcomes(gate, { "http://careful.test": 500 });
  await cluster.api.delete(route);
  await expect
    .poll(() =>
      cluster.api.list(
        "/api/v1/namespaces/default/configmaps?labelSelector=bulkhead.dev/last-valid-spec=HTTPRoute",
      ),
    )
    .toEqual([]);
});

test("a backend that does not resolve gets 500 for its share, and a revoked grant takes effect", async () => {
  const grant = referenceGrant("other/web", "HTTPRoute", "web", "Service");
  const backendRefs = [
    { name: "a", port: 80, weight: 3 },
    { name: "c", namespace: "other", port: 80, weight: 1 },
  ];
  const route = site("shares", [{ backendRefs }]);
  const sample = () => Promise.all(Array.from({ length: 200 }, () => gate.outcome("http://shares.test")));
  await deployRoutes(cluster, grant, route);
  expect(new Set(await sample())).toEqual(new Set(["a", "c"]));
  await cluster.api.delete(grant);
  await expect.poll(async () => new Set(await sample())).toEqual(new Set(["a", 500]));
  const served = (await sample()).filter((outcome) => outcome === "a").length;
  expect(Math.abs(served - 150)).toBeLessThan(40);
});

test("a header's value and a new path stay text", async () => {
  const filters = [
    {
      type: "RequestHeaderModifier",
      requestHeaderModifier: {
        add: [{ name: "x-id", value: "%REQ(x-id)" }],
        set: [{ name: "Host", value: "inner.test" }],
      },
    },
    { type: "URLRewrite", urlRewrite: { path: { type: "ReplaceFullPath", replaceFullPath: "/a\\1%b" } } },
  ];
  await deployRoutes(cluster, site("text", [rule("/", "a", { filters })]));
  expect(JSON.parse((await gate.request("http://text.test/x?q=1")).body)).toMatchObject({
    path: "/a\\1%b?q=1",
    headers: { "x-id": "%REQ(x-id)", host: "inner.test" },
  });
});

test("a host's requests fall to broader names, and a GRPCRoute beside it takes only gRPC", async () => {
  await cluster.backend("web/calls", { h2c: true });
  await deployRoutes(
    cluster,
    httpRoute("web/broad", "web/edge", "*.deep.test", [rule("/", "a")]),
    httpRoute("web/narrow", "web/edge", "x.y.deep.test", [rule("/own", "b")]),
    gatewayRoute("GRPCRoute", "web/calls", "web/edge", {
      hostnames: ["x.y.deep.test"],
      rules: [{ backendRefs: [{ name: "calls", port: 80 }] }],
    }),
  );
  expect(await outcomes(gate, ["http://x.y.deep.test/own", "http://x.y.deep.test/owner"])).toEqual({
    "http://x.y.deep.test/own": "b",
    "http://x.y.deep.test/owner": "a",
  });
  expect(
    await gate.outcome("http://x.y.deep.test/own", { headers: { "content-type": "application/grpc" } }),
  ).toBe("calls");
});

test("a BackendTLSPolicy follows its ConfigMap, and fails closed without it", async () => {
  const caBundle = caConfigMap("web/ca", cluster.ca);
  const route = site("inner-tls", [rule("/", "inner")]);
  await cluster.backend("web/inner", { tls: await cluster.certificate("inner.test") });
  await deployRoutes(cluster, caBundle, backendTlsPolicy("web/inner", "ca", "inner.test"), route);
  await expectOutcomes(gate, { "http://inner-tls.test": "inner" });
  await cluster.api.delete(caBundle);
  await expectVerdicts(cluster, route, { ResolvedRefs: "False/BackendTLSPolicyNotValid" });
  await expectOutcomes(gate, { "http://inner-tls.test": 500 });
});

test("our entries follow parentRefs, down to the last, and another controller's stays", async () => {
  const towards = (...keys) =>
    gatewayObject("HTTPRoute", "web/moving", {
      parentRefs: keys.map((key) => parent(key)),
      hostnames: ["moving.test"],
    });
  const route = towards("web/edge");
  const entries = async () =>
    (await cluster.api.get(route)).status?.parents.map(
      ({ parentRef, controllerName }) => `${parentRef.name} ${controllerName}`,
    );
  await cluster.api.apply(gateway("web/idle"), route);
  await expect.poll(entries).toEqual([`edge ${CONTROLLER}`]);
  const [ours] = await parentsOf(cluster, route);
  await cluster.api.patch(
    route,
    {
      status: {
        parents: [{ ...ours, parentRef: parent("web/theirs"), controllerName: "example.com/other" }, ours],
      },
    },
    "/status",
  );

  await cluster.api.apply(towards("web/idle", "web/edge"));
  await expect
    .poll(entries)
    .toEqual(["theirs example.com/other", `edge ${CONTROLLER}`, `idle ${CONTROLLER}`]);
  await cluster.api.apply(towards("web/theirs"));
  await expect.poll(entries).toEqual(["theirs example.com/other"]);
});

test("a burst of 1,000 routes makes under 50 writes to the Gateway's status", async () => {
  const attached = async () => (await cluster.api.get(edge)).status.listeners[0].attachedRoutes;
  const writes = () => controller.metric('contour_status_update_success_total{kind="Gateway"}');
  const before = await writes();
  const routes = Array.from({ length: 1000 }, (_, n) => site(`burst-${n}`, [rule("/", "a")]));
  await deployRoutes(cluster, ...routes);
  await expect.poll(attached).toBeGreaterThan(1000);
  expect((await writes()) - before).toBeGreaterThan(0);
  expect((await writes()) - before).toBeLessThan(50);
  expect(await gate.outcome("http://burst-999.test")).toBe("a");
});
