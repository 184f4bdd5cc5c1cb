/* What status, `check` and `explain` say about RoutePolicies. */
import { expect, test } from "vitest";
import { readAffectedSections } from "../../src/api/index.ts";
import { defaultSettings } from "../../src/config/index.ts";
import { createStatusBuilders } from "../../src/controller/status-builders.ts";
import { changesBetween, stateOf } from "../../src/inspect/check/blast-radius.ts";
import { loadFiles } from "../../src/inspect/dry-run/index.ts";
import { sectionsOf } from "../../src/inspect/explain/print.ts";
import { readText } from "../../src/inspect/manifests/index.ts";
import { idOf } from "../../src/model/index.ts";
import { Readiness, readObserved } from "../../src/status/index.ts";
import { CONTROLLER, gateway, gatewayClass, httpRoute, rule } from "../cluster/gateway-objects.ts";
import {
  endpointSlice,
  httpProxy,
  include,
  ingress,
  ingressPath,
  object,
  root,
  route,
  routePolicy,
  service,
} from "../cluster/objects.ts";
import { asYaml, briefly, check, explainer } from "../support/files.ts";
import { Offline } from "../support/offline.ts";
import { conditionOf } from "../support/stage.ts";

const AFFECTED = "bulkhead.dev/RoutePolicyAffected";
const allowing = (cidr: string) => ({ ipAllowPolicy: [{ source: "Peer", cidr }] });
const [OFFICE, BROKEN] = [allowing("192.0.2.0/24"), allowing("office")];
const app = (namespace: string) => [
  service(`${namespace}/app`),
  endpointSlice(`${namespace}/app`, ["10.0.0.1"], 80),
];
const stored = (one, generation = 1) => ({
  ...one,
  metadata: { uid: one.metadata.name, generation, ...one.metadata },
});

/** A leader whose Envoys have acknowledged every object but those in `lagging`. */
function leaderOf(objects, settings = defaultSettings) {
  const offline = new Offline(
    objects.map((one) => stored(one)),
    settings,
  );
  const lagging = new Set<string>();
  const fleets = {
    hasCaughtUp: () => true,
    propagationOf: (key: string) => ({
      state: lagging.has(key.split(" ")[1]) ? "waiting" : "acked",
      for: [],
    }),
  };
  const builders = createStatusBuilders(offline.pipeline, {
    fleets,
    readiness: new Readiness(settings.ready, offline.pipeline.desiredConfigs, fleets, () => undefined),
    addresses: { current: [] },
    provisioner: { stateOf: () => ({ addresses: [], isAvailable: true }) },
    settings,
  });
  const build = (one, status?: object) =>
    builders
      .get(one.kind)
      .build(idOf({ kind: one.kind, ...one.metadata }), readObserved({ ...stored(one), status }));
  return {
    offline,
    lagging,
    build,
    statusOf: (one, status?: object) => build(one, status).status(undefined),
  };
}

const verdictIn = (status, type = "Ready") =>
  `${conditionOf(status, type).status}/${conditionOf(status, type).reason}`;

test("a root's policy is Ready once Envoy has every child, and a child's later edit does not undo that", () => {
  const policy = routePolicy("edge/office", ["HTTPProxy/site"], OFFICE);
  const team = httpProxy("team/app", { routes: [route("/", "app")] });
  const site = root("edge/site", "site.test", { includes: [include("/", "team/app")] });
  const { offline, lagging, build, statusOf } = leaderOf([policy, site, team, ...app("team")]);
  lagging.add("HTTPProxy/team/app");
  expect(build(policy).isTooEarly).toBe(true);
  lagging.clear();
  expect(verdictIn(statusOf(policy))).toBe("True/Ready");
  for (const proxy of [site, team])
    expect(conditionOf(statusOf(proxy), AFFECTED).message).toBe("RoutePolicy edge/office");

  lagging.add("HTTPProxy/team/app");
  offline.apply(stored(httpProxy("team/app", { routes: [route("/new", "app")] }), 2));
  expect(build(policy).isTooEarly).toBe(false);
  const edited = stored(routePolicy("edge/office", ["HTTPProxy/site"], BROKEN), 2);
  offline.apply(edited, stored(team));
  expect([edited, team].map((one) => verdictIn(statusOf(one)))).toEqual(["False/Blocked", "False/Blocked"]);
});

test("a rule that a broken policy holds is a dropped rule, and a setting that is left out is a warning", () => {
  const site = httpRoute("web/site", "web/edge", "site.test", [
    rule("/", "app"),
    rule("/admin", "app", { name: "admin" }),
  ]);
  const common = [gatewayClass("bulkhead"), gateway("web/edge"), site, ...app("web")];
  const parentUnder = (spec: object) =>
    leaderOf([...common, routePolicy("web/p", ["HTTPRoute/site/admin"], spec)]).statusOf(site).parents[0];
  expect(verdictIn(parentUnder(BROKEN))).toBe("False/Blocked");
  expect(conditionOf(parentUnder(BROKEN), "PartiallyInvalid").message).toMatch(
    /^Dropped Rule: spec.rules\[1\], because of .*ipAllowPolicy.* of RoutePolicy web\/p/,
  );
  const withoutPages = parentUnder({
    errorPages: [{ statusCodes: [500], configMap: { name: "gone", key: "page" } }],
  });
  expect(verdictIn(withoutPages)).toBe("True/Ready");
  expect(conditionOf(withoutPages, "Accepted").message).toMatch(/Warning: .*RoutePolicy web\/p/);
});

test("with more ancestors than status lists, the policy's own Ready covers them all", () => {
  const keys = Array.from({ length: 18 }, (_, index) => `web/g${String(index).padStart(2, "0")}`);
  const filters = [
    { type: "ExtensionRef", extensionRef: { group: "bulkhead.dev", kind: "RoutePolicy", name: "p" } },
  ];
  const policy = routePolicy("web/p", [], OFFICE);
  const { lagging, build, statusOf } = leaderOf([
    gatewayClass("bulkhead"),
    policy,
    ...app("web"),
    ...keys.flatMap((key) => [
      gateway(key),
      httpRoute(key, key, "site.test", [rule("/", "app", { filters })]),
    ]),
  ]);
  lagging.add("HTTPRoute/web/g17");
  expect(build(policy).isTooEarly).toBe(true);
  lagging.clear();
  expect(statusOf(policy).ancestors).toHaveLength(16);
});

test("two installations that share a policy settle on one status", () => {
  const policy = routePolicy("web/p", ["Ingress/one", "Ingress/two"], OFFICE);
  const objects = ["one", "two"].map((name) =>
    ingress(`web/${name}`, `${name}.test`, [ingressPath("/", "app")], { ingressClassName: name }),
  );
  const [one, two, neither] = ["one", "two", "three"].map((name) =>
    leaderOf([policy, ...objects, ...app("web")], {
      ...defaultSettings,
      routing: { ...defaultSettings.routing, ingressClasses: [name], namedClasses: [name] },
    }),
  );
  const status = two.statusOf(policy, one.statusOf(policy));
  expect(status.ancestors.map(({ ancestorRef }) => ancestorRef.name)).toEqual(["one", "two"]);
  for (const leader of [one, two, neither]) expect(leader.statusOf(policy, status)).toEqual(status);
});

test("without the right to read policies, what named one stays closed, and goes on naming it", () => {
  const site = root("web/site", "site.test", { routes: [route("/", "app")] });
  const paths = ingress("web/paths", "paths.test", [ingressPath("/", "app")]);
  const objects = [
    site,
    paths,
    root("web/open", "open.test", { routes: [route("/", "app")] }),
    ...app("web"),
  ];
  const before = leaderOf([...objects, routePolicy("web/p", ["HTTPProxy/site", "Ingress/paths"], OFFICE)]);
  const status = before.statusOf(site);
  expect(before.build(paths).record.recording).toBe("due");

  const { offline, build, statusOf } = leaderOf(objects);
  const { inputs } = offline.pipeline;
  inputs.affectedSections.set("HTTPProxy/web/site", readAffectedSections({ status }, CONTROLLER));
  inputs.affectedIngresses.set("paths", "Ingress/web/paths");
  const answers = () => {
    offline.apply();
    return ["site", "paths", "open"].map((name) => offline.answer({ host: `${name}.test`, path: "/" }));
  };
  inputs.unreadableKinds.set("RoutePolicy", true);
  expect(answers()).toEqual([503, 503, "web/app"]);
  expect(conditionOf(statusOf(site, status), AFFECTED).message).toBe("RoutePolicy web/p");
  expect(build(paths).record.recording).toBe("settled");

  inputs.unreadableKinds.set("RoutePolicy", undefined);
  expect(answers()).toEqual(["web/app", "web/app", "web/app"]);
  expect(conditionOf(statusOf(site, status), AFFECTED)).toBeUndefined();
  expect(build(paths).record.recording).toBe("unwanted");
});

const shop = [
  gatewayClass("bulkhead"),
  gateway("edge/public"),
  httpRoute("shop/cart", "edge/public", "shop.test", [rule("/", "app")]),
  ...app("shop"),
];

test("explain says where each part of a route's policy came from, and shows no secret", () => {
  const hash = "{SHA}5en6G6MezRroT3XKqkdPOmY/BfQ=";
  const explain = explainer(
    asYaml(
      ...shop,
      object("v1", "Secret", "shop/users", { stringData: { auth: `ann:${hash}` } }),
      object("v1", "Secret", "shop/keys", { stringData: { billing: "a-long-and-secret-key" } }),
      routePolicy("edge/office", ["Gateway/public"], { ...OFFICE, maxRequestBodySize: "1Mi" }),
      routePolicy("shop/staff", ["HTTPRoute/cart"], {
        basicAuth: { secretName: "users" },
        apiKeyAuth: { secretName: "keys" },
        maxRequestBodySize: "2Mi",
      }),
    ),
  );
  const explanation = explain("http://shop.test/");
  const sections = Object.fromEntries(sectionsOf(explanation));
  expect(sections.Answer).toEqual(["401"]);
  expect(sections["Access control"].join("\n")).toMatch(
    /192\.0\.2\.0\/24.* \(from RoutePolicy edge\/office\)$/m,
  );
  expect(sections.RoutePolicies).toEqual([
    "RoutePolicy edge/office, on Gateway edge/public: an IP filter",
    expect.stringMatching(/^RoutePolicy shop\/staff, on HTTPRoute shop\/cart: [^,]+, [^,]+, [^,]+$/),
  ]);
  expect(JSON.stringify(explanation)).not.toMatch(/5en6G6|secret-key/);
});

test("check reports a policy's fault with its cost, and only warns of what is outside the files", () => {
  expect(check(asYaml(...shop, routePolicy("edge/office", ["Gateway/public"], BROKEN)))).toContainEqual(
    expect.objectContaining({
      object: "RoutePolicy edge/office",
      field: "spec.ipAllowPolicy[0].cidr",
      severity: "error",
      cost: "requests for shop.test:80 on Gateway edge/public (prefix /) get 500",
    }),
  );
  const alone = routePolicy("shop/p", ["HTTPRoute/cart", "Ingress/old"], {
    basicAuth: { secretName: "users" },
    errorPages: [{ statusCodes: [503], configMap: { name: "pages", key: "down" } }],
  });
  expect(briefly(check(asYaml(alone))).sort()).toEqual(
    ["basicAuth.secretName", "errorPages[0].configMap", "targetRefs[0]", "targetRefs[1]"].map(
      (field) => `warning NotInFiles spec.${field}`,
    ),
  );
  expect(briefly(check(asYaml(alone), { strict: true }))).toContain(
    "error TargetNotFound spec.targetRefs[0]",
  );
  const filters = [
    { type: "ExtensionRef", extensionRef: { group: "bulkhead.dev", kind: "RoutePolicy", name: "p" } },
  ];
  const naming = httpRoute("shop/other", "edge/public", "other.test", [rule("/", "app", { filters })]);
  expect(briefly(check(asYaml(...shop, naming)))).toEqual([
    "warning NotInFiles spec.rules[0].filters[0].extensionRef",
  ]);
});

test("the blast radius of a Gateway's policy names the teams below it", () => {
  const stateWith = (...more: object[]) =>
    stateOf(
      loadFiles(readText(asYaml(...shop, ...more), "in.yaml"), { settings: defaultSettings }).dryRun.settle(),
    );
  const under = (spec: object) => stateWith(routePolicy("edge/office", ["Gateway/public"], spec));
  expect(changesBetween(stateWith(), under(OFFICE))).toMatchObject([
    {
      change: "change",
      namespaces: ["shop"],
      after: expect.stringContaining("1 access control, under RoutePolicy edge/office"),
    },
  ]);
  expect(changesBetween(under(OFFICE), under(allowing("10.0.0.0/8")))).toMatchObject([{ change: "change" }]);
  expect(changesBetween(under(OFFICE), under(BROKEN))).toMatchObject([
    { change: "stop", namespaces: ["shop"] },
  ]);
});
