/* The annotations that reach beyond one Ingress stay within its namespace, and within HostGrants. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { endpointSlice, hostGrant, root, route, routePolicy, service } from "../cluster/objects.ts";
import { nginxObject, nginxSettings, problemsOfIngress } from "../support/nginx.ts";
import { Offline } from "../support/offline.ts";
import { allow } from "../support/route-policies.ts";

const backends = ["a/web", "a/next", "b/web", "b/next"].flatMap((key) => [
  service(key),
  endpointSlice(key, ["10.0.0.1"], 8080),
]);
const cluster = (objects, settings = nginxSettings()) => new Offline([...backends, ...objects], settings);
const answer = (offline: Offline, host = "a.test") => offline.answer({ host, path: "/" });
const canary = (key: string, day = 2, annotations = {}) =>
  nginxObject(
    key,
    "a.test",
    { paths: { "/": "next" }, annotations: { canary: "true", "canary-weight": "100", ...annotations } },
    day,
  );
const main = nginxObject("a/main", "a.test");

test("a canary that a RoutePolicy protects joins only an Ingress with the same policy", () => {
  const under = (...targets: string[]) =>
    cluster([main, canary("a/canary"), routePolicy("a/p", targets, allow(1))]);
  expect(answer(under("Ingress/main"))).toBe("a/next");
  expect(answer(under("Ingress/main", "Ingress/canary"))).toBe("a/next");
  const alone = under("Ingress/canary");
  expect(answer(alone)).toBe("a/web");
  expect(problemsOfIngress(alone, "a/canary").join()).toContain("RoutePolicy a/p protects it");
});

test("only the oldest canary of a Service gets requests, and the other is told", () => {
  const offline = cluster([main, canary("a/old", 2, { "canary-weight": "0" }), canary("a/young", 3)]);
  expect(answer(offline)).toBe("a/web");
  expect(problemsOfIngress(offline, "a/young").join()).toContain("Ingress a/old already has a canary");
});

test("the canary of a path that another namespace has won takes nothing from it", () => {
  const late = [nginxObject("b/main", "a.test", {}, 2), canary("b/canary", 3, { "canary-by-header": "x" })];
  expect(cluster([main, ...late]).answer({ host: "a.test", path: "/", headers: { x: "always" } })).toBe(
    "a/web",
  );
});

test("a change of weight sends only a route table", () => {
  const offline = cluster([main, canary("a/canary", 2, { "canary-weight": "0" })]);
  const sent = offline.apply(canary("a/canary", 2, { "canary-weight": "30" }));
  expect(new Set(sent.map((key) => key.split(":")[0]))).toEqual(new Set(["routes"]));
  expect(answer(offline)).toBe("a/web*70 a/next*30");
});

test("an alias or a www name that is granted to another namespace is not served", () => {
  const annotations = { "server-alias": "pay.test, shop.test", "from-to-www-redirect": "true" };
  const offline = cluster([
    nginxObject("a/main", "a.test", { annotations }),
    hostGrant("b", ["pay.test", "www.a.test"], ["b"]),
  ]);
  expect(answer(offline, "shop.test")).toBe("a/web");
  expect(["pay.test", "www.a.test"].flatMap((name) => offline.host(name) ?? [])).toEqual([]);
  expect(problemsOfIngress(offline, "a/main").filter((text) => text.includes("HostNotGranted"))).toHaveLength(
    2,
  );
});

test("a www name that an HTTPProxy has is left to it", () => {
  const offline = cluster([
    nginxObject("a/main", "a.test", { annotations: { "from-to-www-redirect": "true" } }),
    root("b/site", "www.a.test", { routes: [route("/x", "web")] }),
  ]);
  expect(answer(offline, "www.a.test")).toBe(404);
});

test("ssl-passthrough takes no HTTPProxy's host, closes beside a protected path to its Service, and can be switched off", () => {
  const passing = nginxObject("a/main", "a.test", { annotations: { "ssl-passthrough": "true" } });
  const verdict = (objects, settings?) => cluster([passing, ...objects], settings).host("a.test").l4?.verdict;
  const admin = (backend: string) => [
    nginxObject("a/admin", "a.test", { paths: { "/admin": backend } }, 2),
    routePolicy("a/p", ["Ingress/admin"], allow(1)),
  ];
  expect([verdict([]), verdict(admin("next")), verdict(admin("web"))]).toEqual([
    "serving",
    "serving",
    "held",
  ]);
  expect(verdict([root("a/site", "a.test", { routes: [route("/x", "web")] })])).toBeUndefined();
  expect(verdict([], nginxSettings({ sslPassthrough: false }))).toBeUndefined();
});

test("after any edits to canaries, aliases and passthrough, the output equals a fresh build's", () => {
  const one = fc.constantFrom;
  const annotations = fc.record(
    {
      canary: one("true", "false"),
      "canary-weight": one("0", "50"),
      "canary-by-header": one("x"),
      "server-alias": one("b.test", "www.a.test, c.test"),
      "from-to-www-redirect": one("true"),
      "ssl-passthrough": one("true"),
    },
    { requiredKeys: [] },
  );
  const anyIngress = fc
    .tuple(
      one("a/i", "a/j", "a/k", "b/i", "b/j"),
      one("a.test", "b.test", "www.a.test"),
      one("web", "next"),
      annotations,
      one(1, 2),
    )
    .map(([key, host, backend, written, day]) =>
      nginxObject(key, host, { paths: { "/": backend }, annotations: written }, day),
    );
  fc.assert(
    fc.property(fc.array(anyIngress, { minLength: 4, maxLength: 12 }), (edits) => {
      const running = cluster([]);
      for (const ingress of edits) running.apply(ingress);
      const last = new Map(edits.map((ingress) => [ingress.metadata.uid, ingress]));
      expect(running.output()).toEqual(cluster([...last.values()]).output());
    }),
    { seed: 20_260_301, numRuns: 30 },
  );
});
