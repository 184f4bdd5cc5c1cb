import { describe, expect, test } from "vitest";
import { createCa } from "../../src/pki/issue.ts";
import {
  caSecret,
  child,
  endpointSlice,
  httpProxy,
  include,
  labelledNamespace,
  root,
  route,
  service,
  tlsSecret,
} from "../cluster/objects.ts";
import { Offline } from "../support/offline.ts";

const pair = await createCa("test");
const keys = ["edge", "team", "other"].flatMap((namespace) =>
  ["a", "b", "c"].map((name) => `${namespace}/${name}`),
);
const support = [
  ...keys.flatMap((key) => [service(key), endpointSlice(key, ["10.0.0.1"], 80)]),
  ...["edge", "team", "other"].map((namespace) => caSecret(`${namespace}/ca`, pair)),
  tlsSecret("edge/tls", pair),
];

const build = (...objects) => new Offline([...support, ...objects]);
const site = (spec = {}) =>
  root("edge/site", "site.test", {
    routes: [route("/", "a")],
    allowChildren: [{ namespaces: ["*"] }],
    ...spec,
  });
const app = (key, routes, year = 2024, spec = {}) =>
  child(key, ["edge/site"], { routes, ...spec }, { creationTimestamp: `${year}-01-01T00:00:00Z` });
const get = (controller, ...paths) => paths.map((path) => controller.answer({ host: "site.test", path }));
const to = (prefix, name, fields, more = {}) =>
  route(prefix, name, { services: [{ name, port: 80, ...fields }], ...more });
const validated = { validation: { caSecret: "ca", subjectName: "x" } };
const rewriting = { pathRewritePolicy: { replacePrefix: [{ replacement: "/new" }] } };

describe("grants", () => {
  test.for([
    [undefined, ["edge/b", "edge/a"]],
    [[], ["edge/a", "edge/a"]],
    [[{ namespaces: ["team"] }], ["edge/a", "team/b"]],
    [
      [{ namespaceSelector: { matchExpressions: [{ key: "tier", operator: "NotIn", values: ["data"] }] } }],
      ["edge/a", "team/b"],
    ],
  ])("allowChildren %j", ([allowChildren, expected]) => {
    const controller = build(
      labelledNamespace("team", {}),
      site({ allowChildren }),
      app("edge/own", [route("/own", "b")]),
      app("team/app", [route("/team", "b")]),
    );
    expect(get(controller, "/own", "/team")).toEqual(expected);
  });

  test("a broken grant holds its match, and is reported on parent and child", () => {
    const allowChildren = [
      { namespaces: ["team"], conditions: [{ prefix: "/team" }, { header: { name: "x", regex: "(?=" } }] },
    ];
    const controller = build(site({ allowChildren }), app("team/app", [route("/", "b")]));
    expect(get(controller, "/", "/team/")).toEqual(["edge/a", 502]);
    expect(controller.problems("edge/site")).toEqual([
      "error RouteError/HeaderMatchConditionsNotValid spec.allowChildren[0].conditions[1].header.regex",
    ]);
    expect(controller.problems("team/app")).toEqual([
      "error AttachmentError/NotAllowedByParent spec.virtualhost.from[0]",
    ]);
  });

  test("neither a regex nor a rewrite leads out of a grant", () => {
    const routes = [route("/", "b", { conditions: [{ regex: "/x|/login" }] }), route("/", "c", rewriting)];
    const controller = build(
      site({ allowChildren: [{ namespaces: ["team"], conditions: [{ prefix: "/team/" }] }] }),
      app("team/app", routes),
    );
    expect(get(controller, "/team/x", "/team/y", "/login", "/teamwork")).toEqual([
      "team/b",
      "team/c /new/y",
      "edge/a",
      "edge/a",
    ]);
  });

  test("a root with nothing but a grant is valid, and one without is not until a child comes", () => {
    expect(build(site({ routes: [] })).problems("edge/site")).toEqual([]);
    const controller = build(site({ routes: [], allowChildren: undefined }));
    expect(controller.problems("edge/site")).toEqual(["error SpecError/NothingDefined spec"]);
    controller.apply(app("edge/own", [route("/", "b")]));
    expect(controller.report("edge/site")).toMatchObject({ problems: [], score: { serving: 1, total: 1 } });
  });
});

describe("parents", () => {
  test("a parent that is missing or has no grant does not affect the other parents", () => {
    const closed = root("edge/closed", "closed.test", { routes: [route("/", "a")] });
    const controller = build(
      site(),
      closed,
      child("team/app", ["edge/gone", "edge/site", "edge/closed"], { routes: [route("/x", "b")] }),
    );
    expect(get(controller, "/x")).toEqual(["team/b"]);
    expect(controller.report("team/app").notAccepted).toEqual([]);
    expect(controller.problems("team/app")).toEqual([
      "error AttachmentError/ParentNotFound spec.virtualhost.from[0]",
      "error AttachmentError/NotAllowedByParent spec.virtualhost.from[2]",
    ]);
  });

  test("a cycle is cut where it closes, and one with no root above it is reported", () => {
    const one = (parents) => child("team/one", parents, { routes: [route("/one", "a")] });
    const controller = build(
      site(),
      one(["edge/site", "team/two"]),
      child("team/two", ["team/one"], { routes: [route("/two", "b")] }),
    );
    expect(get(controller, "/one", "/two")).toEqual(["team/a", "team/b"]);
    expect(controller.problems("team/one")).toEqual([
      "error AttachmentError/ParentCreatesCycle spec.virtualhost.from[1]",
    ]);
    controller.apply(one(["team/two"]));
    expect(controller.report("team/two")).toMatchObject({
      isOrphan: true,
      notAccepted: [{ code: "AttachmentError/ParentCreatesCycle" }],
    });
  });

  test("a child that is both included and attached serves in both places, and once where they meet", () => {
    const includes = [include("/in", "team/app"), { name: "app", namespace: "team" }];
    const controller = build(site({ includes }), app("team/app", [route("/x", "b")]));
    expect(get(controller, "/in/x", "/x")).toEqual(["team/b", "team/b"]);
    expect(controller.report("team/app")).toMatchObject({
      problems: [],
      shares: [],
      score: { serving: 1, total: 1 },
    });
  });

  test("from beside fqdn is ignored with an error, and the host keeps serving", () => {
    const controller = build(
      httpProxy("edge/site", {
        virtualhost: { fqdn: "site.test", from: [{ name: "x" }] },
        routes: [route("/", "a")],
      }),
    );
    expect(get(controller, "/")).toEqual(["edge/a"]);
    expect(controller.problems("edge/site")).toEqual([
      "error AttachmentError/FieldNotAllowed spec.virtualhost.from",
    ]);
  });

  test.for([
    ["tls", { secretName: "tls" }, 503],
    ["ipAllowPolicy", [{ source: "Peer", cidr: "10.0.0.0/8" }], 503],
    ["corsPolicy", { allowOrigin: ["*"], allowMethods: ["GET"] }, "team/b"],
  ])("from beside %s", ([field, value, answer]) => {
    const virtualhost = { from: [{ name: "site", namespace: "edge" }], [field]: value };
    const controller = build(site(), httpProxy("team/app", { virtualhost, routes: [route("/x", "b")] }));
    expect(get(controller, "/", "/x")).toEqual(["edge/a", answer]);
    expect(controller.problems("team/app")).toContain(
      `error AttachmentError/FieldNotAllowed spec.virtualhost.${field}`,
    );
  });
});

describe("bypasses", () => {
  const protectedSite = (fields, more?) =>
    site({ routes: [route("/", "a"), to("/admin", "b", fields, more)] });

  test("a child does not take requests from under another namespace's access control, even a broken one", () => {
    const bypassing = app("team/app", [route("/admin/x", "c"), route("/blog", "c")]);
    expect(get(build(protectedSite(validated), bypassing), "/admin/x", "/blog")).toEqual([
      "edge/b",
      "team/c",
    ]);
    const controller = build(
      protectedSite({}, { ipAllowPolicy: [{ source: "Peer", cidr: "ten" }] }),
      bypassing,
    );
    expect(get(controller, "/admin/x", "/blog")).toEqual([503, "team/c"]);
    expect(controller.problems("team/app")).toEqual(["error RouteError/UnderStricterGuard spec.routes[0]"]);
  });

  test("a regex loses only the protected prefix", () => {
    const controller = build(
      protectedSite(validated),
      app("team/app", [route("/", "c", { conditions: [{ regex: "/.*x" }] })]),
    );
    expect(get(controller, "/admin/x", "/blog/x")).toEqual(["edge/b", "team/c"]);
  });

  test("an equal access control is enough, but allows no unprotected route below it", () => {
    const controller = build(
      protectedSite(validated),
      app("team/app", [to("/admin/x", "a", validated), route("/admin/x/y", "c")]),
    );
    expect(get(controller, "/admin/x", "/admin/x/y")).toEqual(["team/a", "team/a"]);
  });

  test("a newer child's access control does not drop an older child", () => {
    const controller = build(
      site(),
      app("team/app", [route("/x/y", "a")], 2020),
      app("other/app", [to("/x", "b", validated)], 2025),
    );
    expect(get(controller, "/x/y", "/x")).toEqual(["team/a", "other/b"]);
  });

  test("another child's HTTPS-only route overrides permitInsecure only where it covers the whole route", () => {
    const open = app("team/app", [route("/x", "b", { permitInsecure: true })], 2025);
    const older = (conditions) => app("other/app", [route("/", "a", { conditions })], 2020);
    const beside = (conditions) =>
      get(build(site({ tls: { secretName: "tls" }, routes: [] }), open, older(conditions)), "/x");
    expect([beside([]), beside([{ header: { name: "h", present: true } }])]).toEqual([[301], ["team/b"]]);
  });

  test("permitInsecure applies only under a prefix that the parent delegated", () => {
    const open = app("team/app", [route("/x", "b", { permitInsecure: true })]);
    const httpsSite = (conditions) =>
      site({ tls: { secretName: "tls" }, allowChildren: [{ namespaces: ["team"], conditions }] });
    expect(get(build(httpsSite([{ prefix: "/team" }]), open), "/team/x")).toEqual(["team/b"]);
    const controller = build(httpsSite([]), open);
    expect([
      ...get(controller, "/x"),
      controller.answer({ host: "site.test", path: "/x", isTls: true }),
    ]).toEqual([301, "team/b"]);
  });
});

describe("canaries", () => {
  const first = (fields = {}, more?) => app("team/first", [to("/x", "a", fields, more)], 2020);
  const second = (fields = {}, more?) => app("team/a-second", [to("/x", "b", fields, more)], 2025);

  test.for([
    [{ weight: 1000 }, { weight: 100 }, "team/a*1000 team/b*100"],
    [{}, { weight: 10 }, "team/a*100 team/b*10"],
    [{}, {}, "team/a*100 team/b*100"],
    [{}, { weight: 0 }, "team/a"],
    [{ weight: 0 }, { weight: 1 }, "team/b"],
    [{ weight: 0 }, { weight: 0 }, "team/a"],
    [{}, { name: "gone" }, "team/a"],
    [{ name: "gone" }, {}, "team/b"],
    [{ validation: { caSecret: "gone", subjectName: "x" } }, {}, 503],
  ])("%j beside a younger %j", ([older, younger, answer]) => {
    expect(get(build(site(), first(older), second(younger)), "/x")).toEqual([answer]);
  });

  test("a route without weights divides its 100 among its services", () => {
    const three = app(
      "team/first",
      [{ conditions: [{ prefix: "/x" }], services: ["a", "b", "c"].map((name) => ({ name, port: 80 })) }],
      2020,
    );
    expect(build(site(), three, second({ weight: 25 })).report("team/a-second").shares).toMatchObject([
      { weight: 25, total: expect.closeTo(125) },
    ]);
  });

  test("a route without ready endpoints gets no traffic", () => {
    const controller = build(site(), first(), second(), endpointSlice("team/b", [], 80));
    expect(get(controller, "/x")).toEqual(["team/a"]);
    controller.apply(endpointSlice("team/a", [], 80), endpointSlice("team/b", ["10.0.0.2"], 80));
    expect(get(controller, "/x")).toEqual(["team/b"]);
  });

  test("the older route's policy applies to all of the match, and a difference is a warning", () => {
    expect(get(build(site(), first({}, rewriting), second()), "/x/y")).toEqual([
      "team/a*100 team/b*100 /new/y",
    ]);
    const controller = build(site(), first(), second({}, rewriting));
    expect(get(controller, "/x/y")).toEqual(["team/a*100 team/b*100"]);
    expect(controller.problems("team/a-second")).toEqual([
      "warning RouteError/CanaryPolicyIgnored spec.routes[0]",
    ]);
  });

  test("a broken canary gets no traffic, not even through its rewrite", () => {
    expect(get(build(site(), first(), second({ name: "gone" }, rewriting)), "/x", "/x/y")).toEqual([
      "team/a",
      "team/a",
    ]);
  });

  test("a canary joins its parent's own route too", () => {
    expect(get(build(site(), app("edge/canary", [to("/", "b", { weight: 5 })])), "/")).toEqual([
      "edge/a*100 edge/b*5",
    ]);
  });

  test("from another namespace the same match is a conflict, also through an include of that namespace's object", () => {
    const included = httpProxy("team/included", { routes: [route("/x", "c")] });
    const includer = app("other/includer", [], 2025, { includes: [{ name: "included", namespace: "team" }] });
    const controller = build(
      site(),
      first(),
      app("other/rival", [route("/x", "b")], 2025),
      included,
      includer,
    );
    expect(get(controller, "/x")).toEqual(["team/a"]);
    expect(controller.report("other/rival").notAccepted).toMatchObject([
      { code: "RouteError/RouteConflict" },
    ]);
  });
});
