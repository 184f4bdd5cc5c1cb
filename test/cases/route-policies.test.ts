/* Where a RoutePolicy applies, and how several combine. */
import { describe, expect, test } from "vitest";
import { parseConfigFile } from "../../src/config/file.ts";
import { defaultSettings, settingsFromFile } from "../../src/config/index.ts";
import { createCa } from "../../src/pki/issue.ts";
import {
  gateway,
  gatewayClass,
  gatewayObject,
  gatewayRoute,
  httpRoute,
  listener,
  parent,
  referenceGrant,
  rule,
} from "../cluster/gateway-objects.ts";
import {
  child,
  endpointSlice,
  extensionService,
  httpProxy,
  include,
  ingress,
  ingressPath,
  root,
  route,
  routePolicy,
  service,
  site,
  tlsSecret,
} from "../cluster/objects.ts";
import { since } from "../support/grant-worlds.ts";
import { Offline } from "../support/offline.ts";
import { allow, extensionRef, listsOn, routesOf } from "../support/route-policies.ts";

const BROKEN = { ipAllowPolicy: [{ source: "Peer", cidr: "office" }] };
const basics = [
  ...["web", "team", "edge"].flatMap((namespace) => [service(`${namespace}/a`), service(`${namespace}/b`)]),
  tlsSecret("web/tls", await createCa("web")),
  gatewayClass("bulkhead"),
  gateway("edge/g", { listeners: [listener("HTTP", 80), listener("HTTP", 81), listener("TCP", 82)] }),
];
const cluster = (objects, settings = defaultSettings) => new Offline([...basics, ...objects], settings);
const configured = (config: object) => settingsFromFile(parseConfigFile(JSON.stringify(config)));
const reportOf = (offline: Offline, key: string) => offline.pipeline.reports.routePolicies.get(key);
const reasons = (problems) => problems.map(({ code }) => code.split("/")[1]);
const onPort = (port: number) => ({ parentRefs: [parent("edge/g", { port })] });
const gatewayRoutes = (key: string, rules: object[], port = 80) =>
  gatewayRoute("HTTPRoute", key, "edge/g", { hostnames: ["a.test"], rules, ...onPort(port) });

describe("on an HTTPProxy", () => {
  const tree = [
    root("web/root", "a.test", {
      routes: [route("/", "a")],
      includes: [include("/app", "web/app"), include("/other", "team/other")],
      allowChildren: [{ namespaces: ["team"], conditions: [{ prefix: "/team" }] }],
    }),
    httpProxy("web/app", { routes: [route("/", "a")], includes: [include("/deep", "team/deep")] }),
    httpProxy("team/deep", { routes: [route("/", "a")] }),
    httpProxy("team/other", { routes: [route("/", "a")] }),
    child("team/attached", ["web/root"], { routes: [route("/", "a")] }),
    ingress("team/guest", "a.test", [ingressPath("/guest", "a")]),
  ];

  test("a root's covers its host, and a child's covers its routes and what it includes", () => {
    const offline = cluster([
      ...tree,
      routePolicy("web/host", ["HTTPProxy/root"], allow(1)),
      routePolicy("web/app", ["HTTPProxy/app"], allow(2)),
      routePolicy("team/guest", ["Ingress/guest"], allow(3)),
      routePolicy("team/elsewhere", ["HTTPProxy/root"], allow(4)),
    ]);
    expect(listsOn(offline)).toEqual({
      "/": [1],
      "/app/": [1, 2],
      "/app/deep/": [1, 2],
      "/other/": [1],
      "/team/": [1],
      "/guest": [1, 3],
    });
    expect(reasons(reportOf(offline, "team/elsewhere").notAccepted)).toEqual(["TargetNotFound"]);
    expect(reportOf(offline, "web/app").ancestors).toEqual([
      { kind: "HTTPProxy", namespace: "web", name: "app" },
    ]);
  });

  test("a broken one holds what it covers, and nothing else", () => {
    const offline = cluster([...tree, routePolicy("web/app", ["HTTPProxy/app"], BROKEN)]);
    const answers = ["/", "/app/", "/app/deep/", "/other/"].map((path) =>
      offline.answer({ host: "a.test", path }),
    );
    expect(answers).toEqual(["web/a", 503, 503, "team/a"]);
    expect(offline.problems("web/app")).toContain("warning RouteError/RoutePolicyNotValid spec.routes[0]");
    expect(reasons(reportOf(offline, "web/app").notAccepted)).toEqual(["InvalidCIDR"]);
  });

  test("a route's own filter still replaces its host's, and neither replaces a policy's", () => {
    const offline = cluster([
      site("web/root", "a.test", allow(1), [route("/", "a"), route("/own", "a", allow(2))]),
      routePolicy("web/host", ["HTTPProxy/root"], allow(3)),
    ]);
    expect(listsOn(offline)).toEqual({ "/": [3, 1], "/own": [3, 2] });
  });

  test("an ACME challenge is served on plain HTTP under a policy, even a broken one", () => {
    const path = "/.well-known/acme-challenge/token";
    const objects = [
      site("web/root", "a.test", { tls: { secretName: "tls" } }, [route("/", "a")]),
      ingress("web/solver", "a.test", [ingressPath(path, "b", "ImplementationSpecific")]),
    ];
    for (const spec of [allow(1), BROKEN]) {
      const offline = cluster([...objects, routePolicy("web/host", ["HTTPProxy/root"], spec)]);
      expect(offline.answer({ host: "a.test", path })).toBe("web/b");
      expect(offline.host("a.test").routes[0].policy.ipFilter.ranges).toEqual([]);
    }
  });

  test("a tcpproxy closes under an access control, and only warns of any other policy", () => {
    const proxy = site("web/root", "a.test", { tls: { passthrough: true } }, [], {
      tcpproxy: { services: [{ name: "a", port: 80 }] },
    });
    const under = (spec) =>
      cluster([proxy, routePolicy("web/p", ["HTTPProxy/root"], spec)]).host("a.test").l4;
    expect(under(allow(1))).toMatchObject({ verdict: "held", backends: [] });
    const limited = under({ rateLimitPolicy: { local: { requests: 1, unit: "second" } } });
    expect([limited.verdict, ...reasons(limited.problems)]).toEqual(["serving", "RoutePolicyIgnored"]);
  });

  test("a canary with an access control of its own does not join a route that lacks it", () => {
    const objects = [
      root("web/root", "a.test", { routes: [route("/", "a")] }),
      ...["web/a", "web/b"].map((key) => endpointSlice(key, ["10.0.0.1"], 8080)),
      child("web/canary", ["web/root"], { routes: [route("/", "b")] }),
    ];
    const answer = (...targets: string[]) =>
      cluster([...objects, routePolicy("web/p", targets, allow(1))]).answer({ host: "a.test", path: "/" });
    expect(answer("HTTPProxy/root")).toMatch(/web\/a.* web\/b/);
    expect(answer("HTTPProxy/canary")).toBe("web/a");
  });
});

describe("on Gateway API", () => {
  test("those of the Gateway, the listener, the route, the rule and an ExtensionRef add up", () => {
    const offline = cluster([
      gatewayRoutes("web/r", [
        rule("/", "a"),
        rule("/admin", "a", { name: "admin", filters: [extensionRef("named")] }),
      ]),
      gatewayRoutes("team/r", [rule("/81", "a")], 81),
      routePolicy("edge/all", ["Gateway/g"], allow(1)),
      routePolicy("edge/80", ["Gateway/g/http-80"], allow(2)),
      routePolicy("web/route", ["HTTPRoute/r", "HTTPRoute/r"], allow(3)),
      routePolicy("web/rule", ["HTTPRoute/r/admin"], allow(4)),
      routePolicy("web/named", [], allow(5)),
    ]);
    expect(listsOn(offline)).toEqual({ "/": [1, 2, 3], "/admin": [1, 2, 3, 4, 5], "/81": [1] });
    expect(reportOf(offline, "web/named")).toMatchObject({
      notAccepted: [],
      targets: [{ object: "HTTPRoute/web/r", isExtensionRef: true }],
      ancestors: [{ kind: "Gateway", namespace: "edge", name: "g" }],
    });
  });

  test("one policy covers each rule that it names", () => {
    const rules = ["x", "y", "z"].map((name) => rule(`/${name}`, "a", { name }));
    const policy = routePolicy("web/p", ["HTTPRoute/r/x", "HTTPRoute/r/y"], allow(1));
    expect(listsOn(cluster([gatewayRoutes("web/r", rules), policy]))).toEqual({
      "/x": [1],
      "/y": [1],
      "/z": [],
    });
  });

  test("a ListenerSet's listeners are under its Gateway's policies, and not under those of a listener with their name", () => {
    const offline = cluster([
      gateway("edge/g", { allowedListeners: { namespaces: { from: "All" } } }),
      gatewayObject("ListenerSet", "web/set", {
        parentRef: parent("edge/g"),
        listeners: [listener("HTTP", 80, { hostname: "a.test" })],
      }),
      gatewayObject("HTTPRoute", "web/r", {
        parentRefs: [parent("web/set", { kind: "ListenerSet" })],
        rules: [rule("/", "a")],
      }),
      routePolicy("edge/all", ["Gateway/g"], allow(1)),
      routePolicy("edge/80", ["Gateway/g/http-80"], allow(2)),
      routePolicy("web/set", ["ListenerSet/set"], allow(3)),
      routePolicy("web/80", ["ListenerSet/set/http-80"], allow(4)),
    ]);
    expect(listsOn(offline)).toEqual({ "/": [1, 3, 4] });
    expect(reportOf(offline, "web/set").ancestors).toEqual([
      { kind: "Gateway", namespace: "edge", name: "g" },
    ]);
  });

  test("a route without hostnames takes its policy to each host that inherits it", () => {
    const offline = cluster([
      gatewayRoutes("team/r", [rule("/team", "a")]),
      gatewayRoute("HTTPRoute", "web/any", "edge/g", { rules: [rule("/any", "a")], ...onPort(80) }),
      routePolicy("web/p", ["HTTPRoute/any"], allow(1)),
    ]);
    expect(listsOn(offline)).toEqual({ "/team": [], "/any": [1] });
  });

  test("a missing ExtensionRef holds its rule, or its backend's share", () => {
    const backendRefs = [
      { name: "a", port: 80 },
      { name: "b", port: 80, filters: [extensionRef("p")] },
    ];
    const objects = [
      gatewayRoutes("web/r", [
        rule("/", "a"),
        rule("/rule", "a", { filters: [extensionRef("p")] }),
        rule("/split", "a", { backendRefs }),
      ]),
      routePolicy("edge/all", ["Gateway/g/http-80"], allow(1)),
    ];
    const parts = (offline: Offline) =>
      routesOf(offline)["/split"].action.actions.map(({ action, policy }) =>
        action.kind === "forward" ? 1 + (policy.ipFilter.and?.length ?? 0) : action.status,
      );
    const offline = cluster(objects);
    expect(listsOn(offline)).toMatchObject({ "/": [1], "/rule": 500 });
    expect(parts(offline)).toEqual([1, 500]);
    const { report } = offline.pipeline.reports.gatewayRoutes.get("HTTPRoute/web/r").parents[0];
    expect(reasons(report.problems)).toContain("PolicyNotFound");

    offline.apply(routePolicy("web/p", [], BROKEN));
    expect([listsOn(offline)["/rule"], ...parts(offline)]).toEqual([500, 1, 500]);
    offline.apply(routePolicy("web/p", [], allow(2)));
    expect([listsOn(offline)["/rule"], ...parts(offline)]).toEqual([[1, 2], 1, 2]);
  });

  test("an access control for a rule that does not exist holds the route, and any other policy does not", () => {
    const objects = [gatewayRoutes("web/r", [rule("/", "a"), rule("/admin", "a", { name: "admin" })])];
    const typo = (spec) => cluster([...objects, routePolicy("web/p", ["HTTPRoute/r/admn"], spec)]);
    expect(listsOn(typo(allow(1)))).toEqual({ "/": 500, "/admin": 500 });
    expect(listsOn(typo({ tracingPolicy: { overallSampling: "1" } }))).toEqual({ "/": [], "/admin": [] });
  });

  test("an access control for a listener that does not exist is not accepted, though its other target exists", () => {
    const offline = cluster([
      gatewayRoutes("web/r", [rule("/", "a")]),
      routePolicy("edge/p", ["Gateway/g/http-81", "Gateway/g/htp-80"], allow(1)),
    ]);
    expect(listsOn(offline)).toEqual({ "/": [] });
    expect(reportOf(offline, "edge/p").notAccepted).toMatchObject([{ at: ["spec", "targetRefs", 1] }]);
  });

  test("a policy cannot forge a client certificate for another namespace's Service", () => {
    const set = ["x-forwarded-client-cert", "x-team"].map((name) => ({ name, value: "web" }));
    const offline = cluster([
      referenceGrant("team/grant", "HTTPRoute", "web", "Service"),
      gatewayRoutes("web/r", [rule("/", "a", { backendRefs: [{ namespace: "team", name: "a", port: 80 }] })]),
      routePolicy("web/p", ["HTTPRoute/r"], { requestHeadersPolicy: { set } }),
    ]);
    const { policy, problems } = routesOf(offline)["/"];
    expect(policy.headers.request.set.map(({ name }) => name)).toEqual(["x-team"]);
    expect(reasons(problems)).toContain("RoutePolicyIgnored");
  });

  test("a TCP listener closes under its Gateway's access control, unless the route may opt out", () => {
    const tcp = gatewayRoute("TCPRoute", "web/db", "edge/g", {
      rules: [{ backendRefs: [{ name: "a", port: 80 }] }],
    });
    const verdict = (...policies) =>
      [...cluster([tcp, ...policies]).pipeline.model.hosts.entries()].find(([, host]) => host.l4)[1].l4
        .verdict;
    const optOut = routePolicy("web/out", ["TCPRoute/db"], { optOut: ["ipAllowPolicy"] });
    expect(verdict(routePolicy("edge/p", ["Gateway/g/http-80"], allow(1)))).toBe("serving");
    expect(verdict(routePolicy("edge/p", ["Gateway/g"], allow(1)), optOut)).toBe("held");
    expect(verdict(routePolicy("edge/p", ["Gateway/g"], { ...allow(1), allowOptOut: true }), optOut)).toBe(
      "serving",
    );
  });
});

describe("several policies", () => {
  const routes = gatewayRoutes("web/r", [rule("/", "a"), rule("/public", "a", { name: "public" })]);
  const cors = (origin: string) => ({ corsPolicy: { allowOrigin: [origin], allowMethods: ["GET"] } });
  const origins = (offline: Offline) =>
    Object.values(routesOf(offline)).map(({ policy }) => policy.cors?.allowOrigins[0].exact);

  test("of other settings the narrowest wins, then the oldest, and a broken one is left out", () => {
    const offline = cluster([
      routes,
      since(2020, routePolicy("edge/p", ["Gateway/g"], cors("https://gateway.test"))),
      since(2022, routePolicy("web/a-young", ["HTTPRoute/r/public"], cors("https://young.test"))),
      since(2021, routePolicy("web/z-old", ["HTTPRoute/r/public"], cors("https://old.test"))),
    ]);
    expect(origins(offline)).toEqual(["https://old.test", "https://gateway.test"]);
    expect(routesOf(offline)["/public"].policySources.map(({ keys }) => keys)).toEqual([[], [], ["cors"]]);

    offline.apply(since(2021, routePolicy("web/z-old", ["HTTPRoute/r/public"], cors("("))));
    expect(origins(offline)).toEqual(["https://young.test", "https://gateway.test"]);
    expect(reasons(routesOf(offline)["/public"].problems)).toEqual(["RoutePolicyIgnored"]);
    expect(reportOf(offline, "web/z-old").notAccepted).toEqual([]);
  });

  const optOut = routePolicy("web/out", ["HTTPRoute/r/public"], { optOut: ["ipAllowPolicy"] });
  const wider = [
    routePolicy("edge/must", ["Gateway/g"], allow(1)),
    routePolicy("edge/may", ["Gateway/g/http-80"], { ...allow(2), allowOptOut: true }),
  ];

  test("a narrower policy opts out only of those that allow it, within the administrator's limits", () => {
    expect(listsOn(cluster([routes, ...wider, optOut]))).toEqual({ "/": [1, 2], "/public": [1] });
    const denied = configured({ limits: { features: { disableAuthorization: "deny" } } });
    const offline = cluster([routes, ...wider, optOut], denied);
    expect(listsOn(offline)).toEqual({ "/": [1, 2], "/public": [1, 2] });
    expect(reasons(reportOf(offline, "web/out").problems)).toEqual(["FeatureDenied"]);
  });

  test("a policy cannot opt out of another on the same target", () => {
    const same = routePolicy("web/same", ["HTTPRoute/r/public"], { ...allow(1), allowOptOut: true });
    expect(listsOn(cluster([routes, since(2022, same), since(2020, optOut)]))["/public"]).toEqual([1]);
  });

  test("opting out of the administrator's authorization server is bound by the same limit", () => {
    const objects = [
      extensionService("edge/a"),
      ingress("web/i", "a.test", [ingressPath("/", "a")]),
      routePolicy("web/out", ["Ingress/i"], { optOut: ["authorization"] }),
    ];
    const isChecked = (disableAuthorization: string) => {
      const config = {
        globalExtAuth: { extensionService: "edge/a" },
        limits: { features: { disableAuthorization } },
      };
      return Boolean(routesOf(cluster(objects, configured(config)))["/"].policy.globalExtAuth);
    };
    expect([isChecked("allow"), isChecked("deny")]).toEqual([false, true]);
  });
});

describe("a policy that cannot be read", () => {
  const app = ingress("web/i", "a.test", [ingressPath("/", "a")]);
  const under = (spec: object) => listsOn(cluster([app, routePolicy("web/p", ["Ingress/i"], spec)]))["/"];

  test("holds its routes for an access control or an unknown field, and keeps its other fields otherwise", () => {
    expect(under({ ipAllowPolicy: "10.0.0.0/8" })).toBe(503);
    expect(under({ fingerprint: { required: true } })).toBe(503);
    expect(under({ ...allow(1), corsPolicy: 7, allowOptOut: "yes" })).toEqual([1]);
  });

  test("keeps the targets that can be read", () => {
    expect(under({ ...allow(1), targetRefs: [7, { kind: "Ingress", name: "i", sectionName: 7 }] })).toEqual([
      1,
    ]);
  });

  test("holds its routes if it is too large, alone or with a copy on each", () => {
    const ranges = (length: number) => ({
      ipDenyPolicy: Array.from({ length }, (_, n) => ({ source: "Peer", cidr: `10.0.${n >> 8}.${n % 256}` })),
    });
    expect(under(ranges(30_000))).toBe(503);
    const paths = Array.from({ length: 200 }, (_, n) => `/${n}`);
    const large = [
      ingress(
        "web/many",
        "a.test",
        paths.map((path) => ingressPath(path, "a")),
      ),
      httpRoute(
        "web/many",
        "edge/g",
        "a.test",
        paths.map((path) => rule(path, "a")),
      ),
      root("web/many", "a.test", { routes: paths.map((path) => route(path, "a")) }),
    ];
    for (const object of large) {
      const verdicts = (size: number) => {
        const offline = cluster([object, routePolicy("web/p", [`${object.kind}/many`], ranges(size))]);
        return [...new Set(Object.values(routesOf(offline)).map(({ verdict }) => verdict))];
      };
      expect([verdicts(10), verdicts(5000)]).toEqual([["serving"], ["held"]]);
    }
  });
});

describe("the bypass check", () => {
  const ways = {
    Ingress: (key: string, path: string) => ingress(key, "a.test", [ingressPath(path, "a")]),
    HTTPRoute: (key: string, path: string) => gatewayRoutes(key, [rule(path, "a")]),
    HTTPProxy: (key: string, path: string) => child(key, ["edge/root"], { routes: [route(path, "a")] }),
  };
  const parentOf = (kind: string) =>
    kind === "HTTPProxy" ? [root("edge/root", "a.test", { allowChildren: [{ namespaces: ["*"] }] })] : [];

  test.for(Object.keys(ways))(
    "keeps another namespace's %s from under a policy, working or broken",
    (kind) => {
      const objects = [
        ...parentOf(kind),
        since(2020, ways[kind]("web/admin", "/admin")),
        since(2021, ways[kind]("team/thief", "/admin/x")),
      ];
      const verdict = (...policies) => routesOf(cluster([...objects, ...policies]))["/admin/x"].verdict;
      expect(verdict()).toBe("serving");
      for (const spec of [allow(1), BROKEN, { unknown: true }])
        expect(verdict(routePolicy("web/p", [`${kind}/admin`], spec))).toBe("dropped");
    },
  );

  test("and from under a rule whose ExtensionRef is missing", () => {
    const admin = gatewayRoutes("web/admin", [rule("/admin", "a", { filters: [extensionRef("gone")] })]);
    const offline = cluster([since(2020, admin), since(2021, ways.HTTPRoute("team/thief", "/admin/x"))]);
    expect(routesOf(offline)["/admin/x"].verdict).toBe("dropped");
  });

  test("lets a child opt out under the prefix that it was granted", () => {
    const offline = cluster([
      root("edge/root", "a.test", {
        routes: [route("/", "a")],
        allowChildren: [{ namespaces: ["team"], conditions: [{ prefix: "/docs" }] }],
      }),
      ways.HTTPProxy("team/docs", "/"),
      routePolicy("edge/p", ["HTTPProxy/root"], { ...allow(1), allowOptOut: true }),
      routePolicy("team/out", ["HTTPProxy/docs"], { optOut: ["ipAllowPolicy"] }),
    ]);
    expect(listsOn(offline)).toEqual({ "/": [1], "/docs/": [] });
    expect(offline.answer({ host: "a.test", path: "/docs/" })).toBe("team/a");
  });

  test("a backend's other spellings of a path that a policy protects are refused on the open route", () => {
    const objects = [gatewayRoutes("web/r", [rule("/", "a"), rule("/admin", "a", { name: "admin" })])];
    const refused = (...policies) => routesOf(cluster([...objects, ...policies]))["/"].policy.refusedPaths;
    expect(refused()).toBeUndefined();
    expect(refused(routePolicy("web/p", ["HTTPRoute/r/admin"], allow(1)))).toMatchObject([
      { reason: "dot-segment" },
      { reason: "protected-path" },
    ]);
  });
});

describe("Fall Back", () => {
  const metadata = { uid: "r", annotations: { "bulkhead.dev/on-invalid": "FallBack" } };
  const version = (...rules: object[]) => httpRoute("web/r", "edge/g", "a.test", rules, metadata);
  const protectedBy = { filters: [extensionRef("named")] };
  const policies = [
    routePolicy("web/named", [], allow(1)),
    routePolicy("web/p", ["HTTPRoute/r/admin"], allow(2)),
  ];
  const fallsBack = (before, after, some = policies) => {
    const offline = cluster([...some, after]).record(before);
    return Boolean(offline.pipeline.reports.gatewayRoutes.get("HTTPRoute/web/r").parents[0].report.fallback);
  };
  const admin = rule("/admin", "a", { name: "admin" });
  const typo = rule("/", "missing");

  test("serves the last valid spec under the same policies", () => {
    expect(fallsBack(version(admin, rule("/", "a")), version(admin, typo))).toBe(true);
    const named = rule("/x", "a", protectedBy);
    expect(fallsBack(version(admin, named, rule("/", "a")), version(admin, named, typo))).toBe(true);
  });

  test.for([
    ["adds an ExtensionRef", [admin, rule("/x", "a")], [admin, rule("/x", "a", protectedBy)]],
    [
      "moves one",
      [admin, rule("/x", "a"), rule("/y", "a", protectedBy)],
      [admin, rule("/x", "a", protectedBy), rule("/y", "a")],
    ],
    ["widens a protected rule", [rule("/admin/x", "a", { name: "admin" })], [admin]],
    [
      "moves the name of a protected rule",
      [admin, rule("/x", "a")],
      [rule("/admin", "a"), rule("/x", "a", { name: "admin" })],
    ],
    ["removes an open rule below a protected one", [admin, rule("/admin/open", "a")], [admin]],
  ])("does not apply to a broken edit that %s", ([, before, after]) => {
    expect(fallsBack(version(...before, rule("/", "a")), version(...after, typo))).toBe(false);
  });

  test("does not apply to a broken edit that moves a path into a child with an access control", () => {
    const proxy = (spec: object) => root("web/root", "a.test", spec, metadata);
    const before = proxy({ routes: [route("/", "a")] });
    const after = proxy({ routes: [route("/", "missing")], includes: [include("/admin", "web/admin")] });
    const objects = [after, httpProxy("web/admin", { routes: [route("/", "a")] })];
    const fallback = (...more) =>
      cluster([...objects, ...more])
        .record(before)
        .report("web/root").fallback;
    expect(fallback()).toBeDefined();
    expect(fallback(routePolicy("web/p", ["HTTPProxy/root"], allow(1)))).toBeDefined();
    expect(fallback(routePolicy("web/p", ["HTTPProxy/admin"], allow(1)))).toBeUndefined();
  });
});
