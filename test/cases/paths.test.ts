/* Matches and rewrites stay inside what was delegated, and a protected path has no open second spelling. */
import fc from "fast-check";
import { RE2JS } from "re2js";
import { describe, expect, test } from "vitest";
import { parseConfigFile } from "../../src/config/file.ts";
import { settingsFromFile } from "../../src/config/from-file.ts";
import { defaultSettings } from "../../src/config/index.ts";
import { preventBypassesAmongPeers } from "../../src/dag/hosts/bypass.ts";
import { spellingsOf } from "../../src/dag/hosts/spellings/regexes.ts";
import { regexFault } from "../../src/dag/text.ts";
import { gateway, gatewayClass, gatewayRoute, httpRoute, rule } from "../cluster/gateway-objects.ts";
import { child, httpProxy, include, ingress, ingressPath, root, route, service } from "../cluster/objects.ts";
import { asYaml, briefly, check, explainer } from "../support/files.ts";
import { Offline } from "../support/offline.ts";
import { readersOf } from "../support/path-readings.ts";

const RUNS = Number(process.env.BULKHEAD_RUNS ?? 120);
const OFFICE = { ipAllowPolicy: [{ source: "Peer", cidr: "192.0.2.0/24" }] };
const to = (replacement) => ({ pathRewritePolicy: { replacePrefix: [{ replacement }] } });
const when = (conditions, name = "a", fields = {}) => route("/", name, { conditions, ...fields });
const site = (routes, spec = {}) => root("web/site", "site.test", { routes, ...spec });
const urlRewrite = (replacePrefixMatch) => ({
  filters: [{ type: "URLRewrite", urlRewrite: { path: { type: "ReplacePrefixMatch", replacePrefixMatch } } }],
});
const withSettings = (routing = {}, envoy = {}) => ({
  ...defaultSettings,
  routing: { ...defaultSettings.routing, ...routing },
  envoy: { ...defaultSettings.envoy, ...envoy },
});

/** Returns a function from a path to `service path`, to "filtered" behind an IP filter, or to Envoy's status. */
function serve(objects, settings = defaultSettings, scheme = "http") {
  const explain = explainer(asYaml(...objects), settings);
  return (path: string, more = {}) => {
    const { answers, guards } = explain(`${scheme}://site.test${path}`, more);
    const [{ status, backend }] = answers;
    if (!backend) return status;
    return guards.some((guard) => guard.includes("address"))
      ? "filtered"
      : `${backend.service} ${backend.path}`;
  };
}

function expectAnswers(get, expected: Record<string, unknown>) {
  expect(Object.fromEntries(Object.keys(expected).map((path) => [path, get(path)]))).toEqual(expected);
}

function expectRefused(get, refused: string[], unchanged: string[] = []) {
  expectAnswers(
    get,
    Object.fromEntries([...refused.map((p) => [p, 403]), ...unchanged.map((p) => [p, `a ${p}`])]),
  );
}

describe("an included child", () => {
  const under = (prefix, key, routes, spec = {}) =>
    serve([
      site([route("/", "a")], { includes: [include(prefix, key)] }),
      httpProxy(key, { routes, ...spec }),
    ]);

  test("gets nothing outside its include by a rewrite", () => {
    expectAnswers(under("/a/", "team/app", [when([], "b", to("/"))]), {
      "/a/x": "b /x",
      "/a": "a /a",
      "/admin/login": "a /admin/login",
    });
  });

  test("of the same namespace also gets exactly the prefix without its slash", () => {
    expectAnswers(under("/a/", "web/app", [when([], "b", to("/"))]), { "/a": "b /", "/admin": "a /admin" });
  });

  test.for(["team/app", "web/app"])(
    "%s gets nothing outside by a regex, an invalid match or dot segments",
    (key) => {
      const routes = [
        when([{ regex: "/x|/login" }], "b"),
        when([{ regex: "/(" }], "b"),
        when([{ prefix: "/../login" }], "b"),
        when([{ prefix: "login" }], "b"),
        when([{ header: { name: ":path", exact: "/login" } }], "b"),
      ];
      expectAnswers(under("/a/", key, routes), { "/a/x": "b /a/x", "/login": "a /login" });
    },
  );

  test("of another namespace reads its prefix as text, and cannot widen it for its own children", () => {
    expectAnswers(under("/c+/", "team/app", [when([{ regex: "/x|/login" }], "b")]), {
      "/c+/x": "b /c+/x",
      "/cc/x": "a /cc/x",
      "/login": "a /login",
    });
    const get = serve([
      site([route("/", "a")], { includes: [include("/a/", "team/app")] }),
      httpProxy("team/app", { includes: [include("/x|", "team/inner")] }),
      httpProxy("team/inner", { routes: [when([{ regex: "/login" }], "b")] }),
    ]);
    expect(get("/login")).toBe("a /login");
  });

  test("of the same namespace may use a prefix that is written as a regex", () => {
    expect(under("/v[0-9]", "web/app", [when([{ regex: "/x" }], "b")])("/v1/x")).toBe("b /v1/x");
  });
});

describe("a rewrite", () => {
  test("of /app/ also matches exactly /app, after any route that was written for it", () => {
    expectAnswers(serve([site([route("/app/", "a", to("/"))])]), {
      "/app": "a /",
      "/app/x": "a /x",
      "/appx": 404,
    });
    expect(serve([site([route("/app/", "a", to("/")), when([{ regex: "/ap+" }], "b")])])("/app")).toBe(
      "b /app",
    );
  });

  test("makes no dot segment, even with the check of spellings off", () => {
    const routes = [route("/f", "a", to("/public/")), route("/f/", "b"), route("/g", "a", to("/"))];
    const redirect = { conditions: [{ prefix: "/r" }], requestRedirectPolicy: { prefix: "/public/" } };
    const get = serve([site([...routes, redirect])], withSettings({ checksPathSpellings: false }));
    expectRefused(get, [
      "/f../private",
      "/f.",
      "/f..",
      "/f%2e%2e/",
      "/f..;/x",
      "/f..%2Fx",
      "/g../x",
      "/r../x",
    ]);
    expectAnswers(get, { "/f.css": "a /public/.css", "/r.css": 302 });
  });

  test("offers nothing outside its new prefix, by either API", () => {
    const ofGateway = [
      gateway("web/g"),
      httpRoute("web/r", "web/g", "site.test", [rule("/f", "a", urlRewrite("/public"))]),
    ];
    for (const objects of [[site([route("/f/", "a", to("/public/"))])], ofGateway]) {
      expectAnswers(serve(objects), {
        "/f/..%2Fprivate": 403,
        "/f/..;/private": 403,
        "/f../private": 404,
        "/f/a%2Fb": "a /public/a%2Fb",
      });
    }
  });

  test.for(["/public/.", "/a/../b", "/a/%2e%2E", "/a/..;x/", "/a/%2"])("to %s is an error", (text) => {
    const redirect = { conditions: [{ prefix: "/r" }], requestRedirectPolicy: { prefix: text } };
    const objects = [
      site([route("/f", "a", to(text)), redirect]),
      gateway("web/g"),
      httpRoute("web/r", "web/g", "other.test", [rule("/f", "a", urlRewrite(text))]),
    ];
    expect(briefly(check(asYaml(...objects))).filter((line) => line.startsWith("error"))).toEqual([
      "error ReplacementNotValid spec.routes[0].pathRewritePolicy.replacePrefix[0].replacement",
      "error RequestRedirectPolicy spec.routes[1].requestRedirectPolicy.prefix",
      "error UnsupportedValue spec.rules[0].filters[0].urlRewrite.path.replacePrefixMatch",
    ]);
  });

  test("does not reach a protected sibling's path by a missing slash", () => {
    const get = serve([site([route("/app", "a", to("/")), route("/app/admin", "a", OFFICE)])]);
    expectAnswers(get, { "/appadmin/users": 403, "/app/admin/users": "filtered", "/apple": "a /le" });
  });

  test("does not reach what a protected route sends to the same backend, even while that route is broken", () => {
    const open = [route("/", "a"), route("/v1/", "a", to("/")), route("/other/", "b", to("/"))];
    const withFilter = (filter) =>
      serve([site([...open, route("/ops/", "a", { ...filter, ...to("/metrics/") })])]);
    const refused = { "/metrics/x": 403, "/v1/metrics/x": 403, "/v1/x": "a /x" };
    expectAnswers(withFilter(OFFICE), { ...refused, "/other/metrics/x": "b /metrics/x" });
    expectAnswers(withFilter({ ipAllowPolicy: [{ source: "Peer", cidr: "10/8" }] }), refused);
  });

  test("of a protected route to / leaves an open route of the same backend alone", () => {
    const get = serve([site([route("/", "a"), route("/secure/", "a", { ...OFFICE, ...to("/") })])]);
    expectRefused(get, ["/Secure/x"], ["/", "/x", "/;jsessionid=1"]);
  });
});

describe("another spelling of a protected path", () => {
  const ORDINARY = [
    "/p/a%2Fb",
    "/p;jsessionid=1",
    "/P/x",
    "/p/admin",
    "/p?next=/x/..%2Fadmin",
    "/a..b/...",
    "/api/x",
  ];
  const SPELLINGS = [
    "/%2Fadmin/s",
    "/x/..%2Fadmin/s",
    "/x/..;/admin/s",
    "/admin%5Cs",
    "/admin;x/s",
    "/ADMIN/s",
  ];
  const limit = { rateLimitPolicy: { local: { requests: 1, unit: "hour" } } };

  test.for([
    ["an IP filter", route("/admin/", "a", OFFICE)],
    ["a rate limit", route("/admin/", "a", limit)],
    ["a direct 403", { conditions: [{ prefix: "/admin/" }], directResponsePolicy: { statusCode: 403 } }],
    ["a regex", when([{ regex: "/(admin|root)/[a-z]+" }], "a", OFFICE)],
    ["an exact path", when([{ exact: "/admin/s" }], "a", OFFICE)],
    ["a held route", route("/admin/", "a", to("/.."))],
  ])("is refused beside %s", ([, stricter]) => {
    expectRefused(serve([site([route("/", "a"), stricter])]), SPELLINGS, ORDINARY);
  });

  test("is refused beside a held rule of an HTTPRoute, and a held Ingress path", () => {
    const broken = {
      filters: [{ type: "ExtensionRef", extensionRef: { group: "x.test", kind: "X", name: "x" } }],
    };
    const rules = [rule("/", "a"), rule("/admin", "a", broken)];
    expectRefused(
      serve([gateway("web/g"), httpRoute("web/r", "web/g", "site.test", rules)]),
      SPELLINGS,
      ORDINARY,
    );
    const resource = { ...ingressPath("/admin", "a"), backend: { resource: { kind: "X", name: "x" } } };
    expectRefused(
      serve([ingress("web/i", "site.test", [ingressPath("/", "a"), resource])]),
      SPELLINGS,
      ORDINARY,
    );
  });

  test("is refused beside an Ingress's source ranges, which another namespace's Ingress cannot get under", () => {
    const annotations = { "nginx.ingress.kubernetes.io/whitelist-source-range": "192.0.2.0/24" };
    const get = serve([
      ingress("a/open", "site.test", [ingressPath("/", "a")]),
      ingress("a/closed", "site.test", [ingressPath("/admin", "a")], { annotations }),
      ingress("b/under", "site.test", [ingressPath("/admin/x", "b")]),
    ]);
    expectRefused(get, SPELLINGS, ORDINARY);
    expect(get("/admin/x")).toBe("filtered");
  });

  test("is refused on plain HTTP alone beside a route that is HTTPS only", () => {
    const objects = [
      site([route("/", "a", { permitInsecure: true }), route("/admin/", "a")], {
        tls: { secretName: "tls" },
      }),
    ];
    expectRefused(serve(objects), SPELLINGS, ORDINARY);
    expectRefused(serve(objects, defaultSettings, "https"), [], SPELLINGS);
    const ingresses = [
      ingress("web/open", "site.test", [ingressPath("/", "a")]),
      ingress("web/closed", "site.test", [ingressPath("/admin", "a")], {
        annotations: { "kubernetes.io/ingress.allow-http": "false" },
        tls: [{ hosts: ["site.test"], secretName: "tls" }],
      }),
    ];
    expectRefused(serve(ingresses), [...SPELLINGS, "/admin/s"], ORDINARY);
  });

  test("includes a missing or an added last slash, unless a route was written for that", () => {
    const stricter = [route("/admin/", "a", OFFICE), when([{ exact: "/keys" }], "a", OFFICE)];
    expectRefused(
      serve([site([route("/", "a"), ...stricter])]),
      ["/admin", "/keys/"],
      ["/administer", "/keys/x"],
    );
    expectRefused(
      serve([site([route("/admin", "a"), route("/Keys", "a"), ...stricter])]),
      ["/admin%2Fs"],
      ["/admin", "/Keys"],
    );
  });

  test("includes /users/ where an exact /users is protected and the paths below it are open", () => {
    const routes = [route("/users/", "a"), when([{ exact: "/users" }], "a", OFFICE)];
    expectRefused(serve([site(routes)]), ["/users/", "/users/;x"], ["/users/1"]);
  });

  test("cannot leave an open route that is inside the protected one", () => {
    const routes = [route("/", "a", OFFICE), route("/public", "a"), when([{ regex: "/.*\\.css(;.*)?" }])];
    expectRefused(
      serve([site(routes)]),
      ["/public/..%2Fadmin", "/public/..;/admin", "/admin;.css", "/admin;/x.css", "/admin;.css;x"],
      ["/public/a%2Fb", "/public/X;jsessionid=1", "/site.css"],
    );
  });

  test("is refused only with the protected route's header conditions", () => {
    const posts = when([{ prefix: "/admin/" }, { header: { name: ":method", exact: "POST" } }], "a", OFFICE);
    const get = serve([site([route("/", "a"), posts])]);
    expect([get("/Admin/s", { method: "POST" }), get("/Admin/s"), get("/admin/s")]).toEqual([
      403,
      "a /Admin/s",
      "a /admin/s",
    ]);
  });

  test("includes doubled slashes where Envoy does not merge them", () => {
    const get = serve(
      [site([route("/", "a"), route("/api/admin", "a", OFFICE)])],
      withSettings({}, { mergeSlashes: false }),
    );
    expectRefused(get, ["//api/admin", "/api//admin", "//host/api/admin"], ["/fetch/http://x/api/admin"]);
  });

  test("is forwarded if the administrator switches the check off", () => {
    const settings = withSettings({ checksPathSpellings: false });
    expectRefused(serve([site([route("/", "a"), route("/admin/", "a", OFFICE)])], settings), [], SPELLINGS);
  });

  test("is no way for one namespace to refuse another's requests", () => {
    const hostile = [
      route("/Login", "b", OFFICE),
      route("/p/a/", "b", OFFICE),
      route("/api/x/", "b", OFFICE),
    ];
    const get = serve([
      site([route("/", "a")], {
        allowChildren: [{ namespaces: ["*"] }],
        includes: [include("/b", "gone/app")],
      }),
      child("team/app", ["web/site"], { routes: hostile }),
    ]);
    expectRefused(get, [], ["/login", "/Blog", ...ORDINARY]);
  });

  const build = (routes, fqdn = "site.test") =>
    new Offline([service("web/a"), root("web/site", fqdn, { routes })]);

  test("costs nothing where no route is stricter than another", () => {
    const { routes } = build([route("/", "a", OFFICE), route("/x/", "a", { ...OFFICE, ...to("/") })]).host(
      "site.test",
    );
    expect(routes.map(({ policy }) => policy.refusedPaths)).toEqual([undefined, undefined, undefined]);
  });

  test("holds the open route once its regexes pass the size limit", () => {
    const stricter = Array.from({ length: 400 }, (_, index) => route(`/a/b/c/${index}/`, "a", OFFICE));
    expect(build([route("/", "a"), ...stricter]).problems("web/site")).toEqual([]);
    expect(build([route("/", "a"), ...stricter], "*.site.test").problems("web/site")).toEqual([
      "error SpecError/TooLarge spec.routes[0]",
    ]);
  });

  test("stays within the size limit where open and protected regexes overlap", () => {
    const regexes = (name, fields) =>
      Array.from({ length: 40 }, (_, index) =>
        when([{ regex: `/api/v[0-9]+/${name}${index}/[^/]+` }], "a", fields),
      );
    expect(build([...regexes("open", {}), ...regexes("closed", OFFICE)]).problems("web/site")).toEqual([]);
  });

  test("of a regex includes all that the regex itself matches", () => {
    const parts = String.raw`/ / a . * + ? | (a|/) (?:/) (?i) (?P<n>:) [^/] [/] []] [[:alpha:]] \/ \. \: \Q/.\E {2} {1,} $ : \x2f`;
    const joined = (pieces) =>
      fc.array(fc.constantFrom(...pieces), { maxLength: 4 }).map((some) => `/${some.join("")}`);
    const paths = [...new Set(fc.sample(joined([..."//aa.:"]), { seed: 1, numRuns: 200 }))];
    const start = { prefix: "/", skipped: 1, isAfterSlash: true, mayBeHostName: true };
    const regexes = fc
      .sample(joined(parts.split(" ")), { seed: 1, numRuns: RUNS })
      .filter((one) => !regexFault(one));
    const adapted = regexes.flatMap((value) => {
      const spellings = spellingsOf({ kind: "regex", value }, start);
      return spellings ? [[RE2JS.compile(value), RE2JS.compile(spellings)]] : [];
    });
    expect(adapted.length).toBeGreaterThan(0.9 * regexes.length);
    for (const [regex, spellings] of adapted)
      expect(
        paths.filter((path) => regex.matches(path) && !spellings.matches(path)),
        regex.pattern(),
      ).toEqual([]);
  });

  const gaps =
    "/ / / // %2F %2f %5C /./ /.%2F /x/..%2F /x/..;/ %2Fx%2F%2e%2e%2F ;x/ /;x/ %3Bx/ ./ %20/ /.;/".split(" ");
  const gap = fc.constantFrom(...gaps);
  const spelled = (word) =>
    fc.constantFrom(word, word, word.toUpperCase(), `%${word.charCodeAt(0).toString(16)}${word.slice(1)}`);
  const pathsTo = (heads, words) =>
    fc
      .tuple(
        fc.constantFrom(...heads),
        fc.constantFrom("", "", "/", "%2F", "..%2F", "/..;/", "../", "/x/", ".%2F"),
        ...words.flatMap((word, index) => (index ? [gap, spelled(word)] : [spelled(word)])),
        fc.constantFrom("", "", "/", ";x", "%2F", "/s", "%2Fs", ";.css", "/s;.css", "."),
      )
      .map((pieces) => pieces.join(""));
  const isUnderApiAdmin = (path) => path.startsWith("/api/admin/");

  test.for([
    ["a prefix", [route("/", "a"), route("/api/admin/", "a", OFFICE)], ["/"], isUnderApiAdmin],
    [
      "an exact path",
      [route("/", "a"), when([{ exact: "/api/admin" }], "a", OFFICE)],
      ["/"],
      (path) => path === "/api/admin",
    ],
    [
      "a regex",
      [route("/", "a"), when([{ regex: "/(api|v1)/adm[a-z]+/.*" }], "a", OFFICE)],
      ["/"],
      isUnderApiAdmin,
    ],
    [
      "the rest of a host",
      [route("/", "a", OFFICE), route("/public/", "a")],
      ["/public/"],
      (path) => path.startsWith("/api/"),
    ],
    [
      "a rewritten prefix",
      [route("/app", "a", to("/")), route("/app/api/admin/", "a", { ...OFFICE, ...to("/api/admin/") })],
      ["/app", "/app/"],
      isUnderApiAdmin,
    ],
    [
      "a prefix behind a rewrite",
      [route("/v1/", "a", to("/")), route("/f", "a", to("/public/")), route("/api/admin/", "a", OFFICE)],
      ["/v1/", "/f", "/f/"],
      isUnderApiAdmin,
    ],
  ])("of %s reaches no backend that would read it so", ([, routes, heads, isProtected]) => {
    for (const mergeSlashes of [true, false]) {
      const [on, off] = [true, false].map((checksPathSpellings) =>
        serve([site(routes)], withSettings({ checksPathSpellings }, { mergeSlashes })),
      );
      const readers = (answer) =>
        String(answer).startsWith("a ") ? readersOf(answer.slice(2), isProtected) : [];
      const paths = fc.sample(pathsTo(heads, ["api", "admin"]), {
        seed: 1,
        numRuns: RUNS,
      });
      expect(paths.filter((path) => readers(on(path)).length > 0)).toEqual([]);
      expect(paths.some((path) => readers(off(path)).length > 0)).toBe(true);
    }
  });
});

describe("a route of another namespace under a protected one", () => {
  const attach = (ofRoot, ofChild, conditions = [], settings = defaultSettings) =>
    serve(
      [
        site(ofRoot, { allowChildren: [{ namespaces: ["team"], conditions }] }),
        child("team/app", ["web/site"], { routes: ofChild }),
      ],
      settings,
    );

  test("loses only the requests that have the protected route's header", () => {
    const get = attach(
      [when([{ header: { name: "x-staff", exact: "1" } }], "a", OFFICE)],
      [route("/app", "b")],
    );
    expect([get("/app"), get("/app", { headers: ["x-staff: 1"] })]).toEqual(["b /app", "filtered"]);
  });

  test("keeps a path that only begins like a protected exact one", () => {
    const exact = (path, ...rest) => when([{ exact: path }], ...rest);
    expect(attach([exact("/key", "a", OFFICE)], [exact("/keyboard", "b")])("/keyboard")).toBe("b /keyboard");
  });

  test("gives way to a script unless its prefix was granted, and never to a rate limit", () => {
    const settings = settingsFromFile(parseConfigFile("limits: { features: { lua: allow } }", "file"));
    const scripted = [route("/", "a", { luaPolicy: { script: "function envoy_on_request(h) end" } })];
    expect(attach(scripted, [route("/app", "b")], [], settings)("/app")).toBe("a /app");
    expect(attach(scripted, [when([], "b")], [{ prefix: "/app" }], settings)("/app")).toBe("b /app");
    for (const responseStatusCode of [429, 499]) {
      const limited = [
        route("/", "a", { rateLimitPolicy: { local: { requests: 1, responseStatusCode, unit: "hour" } } }),
      ];
      expect(attach(limited, [route("/app", "b")])("/app")).toBe("b /app");
    }
  });

  const old = { creationTimestamp: "2020-01-01T00:00:00Z" };
  const young = { creationTimestamp: "2024-01-01T00:00:00Z" };
  const verdictsIfProtected = (objects, path) => {
    const services = [service("web/a"), service("team/b")];
    const hosts = [...new Offline([...services, ...objects]).pipeline.model.hosts.entries()];
    const requirements = [{ name: "a policy", key: "k", limitsClients: true }];
    const routes = hosts
      .find(([, { name }]) => name === "site.test")[1]
      .routes.map((one) =>
        one.member.object.includes("web/") && one.match.path.value === path ? { ...one, requirements } : one,
      );
    return preventBypassesAmongPeers(routes)
      .filter(({ member }) => member.object.includes("team/"))
      .map(({ verdict }) => verdict);
  };

  test("gives way among Ingresses and among a Gateway's routes, unless that one is for every path", () => {
    const aged = (object, age) => ({ ...object, metadata: { ...object.metadata, ...age } });
    const listeners = [
      { name: "http", protocol: "HTTP", port: 80, allowedRoutes: { namespaces: { from: "All" } } },
    ];
    const ofGateway = [
      gatewayClass("bulkhead"),
      gateway("web/g", { listeners }),
      httpRoute("web/r", "web/g", "site.test", [rule("/", "a"), rule("/admin", "a")], old),
    ];
    const ofIngress = aged(
      ingress("web/i", "site.test", [ingressPath("/", "a"), ingressPath("/admin", "a")]),
      old,
    );
    for (const objects of [
      [
        ...ofGateway,
        httpRoute("team/r", "web/g", "site.test", [rule("/admin/x", "b"), rule("/administer", "b")], young),
      ],
      [
        ofIngress,
        aged(
          ingress("team/i", "site.test", [ingressPath("/admin/x", "b"), ingressPath("/administer", "b")]),
          young,
        ),
      ],
    ]) {
      expect(verdictsIfProtected(objects, "/admin")).toEqual(["serving", "dropped"]);
      expect(verdictsIfProtected(objects, "/")).toEqual(["serving", "serving"]);
    }
    const rules = [{ backendRefs: [{ name: "b", port: 80 }] }];
    const everyCall = gatewayRoute(
      "GRPCRoute",
      "team/r",
      "web/g",
      { hostnames: ["site.test"], rules },
      young,
    );
    expect(verdictsIfProtected([...ofGateway, everyCall], "/admin")).toEqual(["degraded"]);
  });
});
