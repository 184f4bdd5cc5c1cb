/* Edge cases of validation, which need no Envoy and which the end-to-end tests leave out. */
import { expect, test } from "vitest";
import { defaultSettings } from "../../src/config/index.ts";
import { httpProxy, include, root, route, service } from "../cluster/objects.ts";
import { Offline } from "../support/offline.ts";

const site = (spec, metadata?) => root("web/site", "site.test", spec, metadata);
const build = (...objects) =>
  new Offline([service("web/a"), service("web/b"), service("team/a"), ...objects]);
const get = (controller, path, headers?) => controller.answer({ host: "site.test", path, headers });
const setHeader = (name, value) => ({ requestHeadersPolicy: { set: [{ name, value }] } });
const rewrite = (...replacePrefix) => ({ pathRewritePolicy: { replacePrefix } });
const header = (test) => ({ header: { name: "x", ...test } });

test.for([
  ["no action", { services: [] }, "RouteError/RouteActionCountNotValid spec.routes[1]"],
  [
    "a line break in a header",
    setHeader("x", "a\r\nb: c"),
    "RouteError/RequestHeadersPolicyInvalid spec.routes[1].requestHeadersPolicy.set[0].value",
  ],
  [
    "our own header",
    setHeader("X-Bulkhead-Shard", "1"),
    "RouteError/RequestHeadersPolicyInvalid spec.routes[1].requestHeadersPolicy.set[0].name",
  ],
  [
    "a pseudo-header",
    setHeader(":path", "/"),
    "RouteError/RequestHeadersPolicyInvalid spec.routes[1].requestHeadersPolicy.set[0].name",
  ],
  [
    "Host on a response",
    { responseHeadersPolicy: { set: [{ name: "host", value: "x" }] } },
    "RouteError/ResponseHeaderPolicyInvalid spec.routes[1].responseHeadersPolicy.set[0].name",
  ],
  [
    "two replacements for any prefix",
    rewrite({ replacement: "/a" }, { replacement: "/b" }),
    "PrefixReplaceError/AmbiguousReplacement spec.routes[1].pathRewritePolicy.replacePrefix[1]",
  ],
  [
    "two exact tests of a header",
    { conditions: [{ prefix: "/bad" }, header({ exact: "1" }), header({ exact: "2" })] },
    "RouteError/HeaderMatchConditionsNotValid spec.routes[1].conditions[2].header",
  ],
  [
    "a query test with no operator",
    { conditions: [{ prefix: "/bad" }, { queryParameter: { name: "q" } }] },
    "RouteError/QueryParameterMatchConditionsNotValid spec.routes[1].conditions[1].queryParameter",
  ],
  [
    "a negative status to retry",
    { retryPolicy: { retryOn: ["retriable-status-codes"], retriableStatusCodes: [-1] } },
    "RouteError/RetryPolicyNotValid spec.routes[1].retryPolicy.retriableStatusCodes[0]",
  ],
  ...(
    [
      [
        { ipAllowPolicy: [{ source: "Peer", cidr: "fe80::1%eth0" }] },
        "IPFilterError/InvalidCIDR",
        "ipAllowPolicy[0].cidr",
      ],
      [
        { ipAllowPolicy: [{ source: "Peer", cidr: "::1" }], ipDenyPolicy: [{ source: "Peer", cidr: "::2" }] },
        "IPFilterError/IncompatibleIPAddressFilters",
        "ipDenyPolicy",
      ],
      [
        { jwtVerificationPolicy: { require: "nobody" } },
        "JWTVerificationError/JWTProviderNotDefined",
        "jwtVerificationPolicy.require",
      ],
      [
        { jwtVerificationPolicy: { require: "a", disabled: true } },
        "JWTVerificationError/InvalidJWTVerificationPolicy",
        "jwtVerificationPolicy",
      ],
      [
        { rateLimitPolicy: { local: { requests: 1, unit: "hour", responseStatusCode: 499 } } },
        "RouteError/RateLimitPolicyNotValid",
        "rateLimitPolicy.local.responseStatusCode",
      ],
      [{ healthCheckPolicy: { path: "" } }, "RouteError/HealthCheckPolicyInvalid", "healthCheckPolicy.path"],
      [
        { healthCheckPolicy: { path: "/", expectedStatuses: [{ start: 300, end: 200 }] } },
        "RouteError/HealthCheckPolicyInvalid",
        "healthCheckPolicy.expectedStatuses[0]",
      ],
      [
        { cookieRewritePolicies: [{ name: "a" }] },
        "RouteError/CookieRewritePoliciesInvalid",
        "cookieRewritePolicies[0]",
      ],
      [{ luaPolicy: { script: "-- nothing" } }, "LimitError/FeatureDenied", "luaPolicy"],
      [
        {
          services: [{}, { mirror: true }, { mirror: true }].map((more) => ({
            name: "b",
            port: 80,
            ...more,
          })),
        },
        "ServiceError/OnlyOneMirror",
        "services[2].mirror",
      ],
      [
        {
          loadBalancerPolicy: { strategy: "Random" },
          services: [{ name: "b", port: 80, slowStartPolicy: { window: "1s" } }],
        },
        "ServiceError/SlowStartInvalid",
        "services[0].slowStartPolicy",
      ],
    ] as const
  ).map(([fields, code, field]) => [`a wrong ${field}`, fields, `${code} spec.routes[1].${field}`]),
])("%s holds the route, and is reported with its field", ([, fields, problem]) => {
  const controller = build(site({ routes: [route("/", "a"), route("/bad", "b", fields)] }));
  expect(controller.problems("web/site")).toEqual([`error ${problem}`]);
  expect([get(controller, "/"), get(controller, "/bad", { x: "1" })]).toEqual(["web/a", 503]);
});

test("of two routes with one match the last wins, a parent beats its child, and the losers get a warning", () => {
  const child = httpProxy("team/child", { routes: [route("/x", "a")] });
  const controller = build(
    child,
    site({ routes: [route("/x", "a"), route("/x", "b")], includes: [include("/", "team/child")] }),
  );
  expect(get(controller, "/x")).toBe("web/b");
  expect(controller.problems("web/site")).toEqual(["warning RouteError/RouteRepeated spec.routes[0]"]);
  expect(controller.problems("team/child")).toEqual(["warning RouteError/RouteOverridden spec.routes[0]"]);
});

test("a broken route keeps its rank among equal matches", () => {
  expect(get(build(site({ routes: [route("/x", "a"), route("/x", "gone")] })), "/x")).toBe(503);
  expect(get(build(site({ routes: [route("/x", "gone"), route("/x", "a")] })), "/x")).toBe("web/a");
});

test("an exact path that is not the last condition matches as a prefix, with a warning", () => {
  const controller = build(
    site({ routes: [route("/", "a", { conditions: [{ exact: "/x" }, header({ present: true })] })] }),
  );
  expect(get(controller, "/x/y", { x: "" })).toBe("web/a");
  expect(controller.problems("web/site")).toEqual([
    "warning RouteError/ExactMatchesAsPrefix spec.routes[0].conditions[0].exact",
  ]);
});

test("the replacement for the joined prefix wins over the general one", () => {
  const child = httpProxy("web/child", {
    routes: [route("/", "a", rewrite({ prefix: "/one/", replacement: "/1/" }, { replacement: "/other/" }))],
  });
  const controller = build(
    child,
    site({ includes: [include("/one", "web/child"), include("/two", "web/child")] }),
  );
  expect([get(controller, "/one/x"), get(controller, "/two/x")]).toEqual(["web/a /1/x", "web/a /other/x"]);
});

test("a diamond of includes that doubles at each level is cut off, and spares the rest", () => {
  const levels = Array.from({ length: 30 }, (_, n) =>
    httpProxy(`team/level-${n}`, {
      routes: [route("/", "a")],
      includes: n < 29 ? ["/l", "/r"].map((side) => include(side, `team/level-${n + 1}`)) : [],
    }),
  );
  const other = httpProxy("web/other", { routes: [route("/", "b")] });
  const includes = [
    include("/deep", "team/level-0"),
    include("/one", "web/other"),
    include("/two", "web/other"),
  ];
  const controller = build(...levels, other, site({ includes }));
  expect(controller.host("site.test").routes.length).toBeLessThan(11_000);
  expect([get(controller, "/deep/"), get(controller, "/deep/r/"), get(controller, "/two/")]).toEqual([
    "team/a",
    502,
    "web/b",
  ]);
});

test("the class annotation wins over the field, and a configured list replaces the default", () => {
  const annotated = site(
    { ingressClassName: "nginx", routes: [route("/", "a")] },
    { annotations: { "kubernetes.io/ingress.class": "contour" } },
  );
  expect(get(build(annotated), "/")).toBe("web/a");
  const settings = {
    ...defaultSettings,
    routing: { ...defaultSettings.routing, ingressClasses: ["internal"] },
  };
  const served = (ingressClassName) =>
    get(
      new Offline([service("web/a"), site({ ingressClassName, routes: [route("/", "a")] })], settings),
      "/",
    );
  expect([served("internal"), served("contour"), served(undefined)]).toEqual(["web/a", 404, 404]);
});

test("a spec of the wrong shape keeps its host, and answers 503 on all of it", () => {
  const controller = build(site({ routes: "none" }));
  expect(controller.problems("web/site")).toEqual(["error SpecError/SpecNotReadable spec.routes"]);
  expect(get(controller, "/")).toBe(503);
});
