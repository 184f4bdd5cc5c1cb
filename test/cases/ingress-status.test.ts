/* The annotations and Events of an Ingress, from the real builders, with acknowledgements given by hand. */
import { afterEach, expect, test, vi } from "vitest";
import { readIngressStatus } from "../../src/api/index.ts";
import { defaultSettings } from "../../src/config/index.ts";
import { createStatusBuilders } from "../../src/controller/status-builders.ts";
import { Readiness, readObserved } from "../../src/status/index.ts";
import { gateway, gatewayClass, httpRoute, rule } from "../cluster/gateway-objects.ts";
import { endpointSlice, hostGrant, ingress, ingressPath, routePolicy, service } from "../cluster/objects.ts";
import { nginxSettings } from "../support/nginx.ts";
import { Offline } from "../support/offline.ts";

afterEach(() => vi.useRealTimers());

const backends = ["a", "b"].flatMap((name) => [
  service(`web/${name}`),
  endpointSlice(`web/${name}`, ["10.0.0.1"], 80),
]);

class Leader {
  readonly offline: Offline;
  /** The objects that Envoy has not acknowledged. */
  readonly unacknowledged = new Set<string>();
  private readonly builders;

  constructor(objects, settings = defaultSettings, fieldManager = "bulkhead/one") {
    this.offline = new Offline([...backends, service("web/idle"), ...objects], settings);
    const { pipeline } = this.offline;
    const fleets = {
      hasCaughtUp: () => true,
      propagationOf: (key) =>
        [...this.unacknowledged].some((id) => key.endsWith(id))
          ? { state: "waiting", for: ["envoy"] }
          : { state: "acked" },
    };
    const readiness = new Readiness(settings.ready, pipeline.desiredConfigs, fleets, () => {});
    const context = { readiness, fleets, addresses: { current: [] }, settings, fieldManager };
    this.builders = createStatusBuilders(pipeline, context);
  }

  build(object) {
    const { kind, metadata } = object;
    return this.builders
      .get(kind)
      .build(`${kind}/${metadata.namespace}/${metadata.name}`, readObserved(object));
  }

  /** The object after the write. */
  written(object) {
    const all = Object.entries({ ...object.metadata.annotations, ...this.build(object).annotations });
    const annotations = Object.fromEntries(all.filter(([, value]) => value !== null));
    return { ...object, metadata: { ...object.metadata, annotations } };
  }

  summary(object): string {
    const { ready, routes, errors, warnings } = readIngressStatus(this.written(object));
    const reasons = [...errors, ...warnings].map(({ reason }) => reason);
    return [`${ready?.status}/${ready?.reason}`, `${routes.serving}/${routes.total}`, ...reasons].join(" ");
  }
}

const app = (service = "a", more = {}) => ingress("web/app", "app.test", [ingressPath("/", service)], more);
const twoHosts = app("a", {
  rules: ["app.test", "other.test"].map((host) => ({ host, http: { paths: [ingressPath("/", "a")] } })),
});
const brokenPolicy = (name) =>
  routePolicy("web/lock", [`Ingress/${name}`], { basicAuth: { secretName: "gone" } });

test.for([
  ["a working path", [app()], "True/Ready 1/1"],
  ["two hosts", [twoHosts], "True/Ready 2/2"],
  ["a default backend too", [app("a", { defaultBackend: ingressPath("/", "b").backend })], "True/Ready 2/2"],
  ["a missing Service", [app("gone")], "False/Blocked 0/1 ServiceUnresolvedReference"],
  ["no endpoints", [app("idle")], "False/NoEndpoints 1/1"],
  [
    "no endpoints, which it ignores",
    [app("idle", { annotations: { "bulkhead.dev/ready": "IgnoreEndpoints" } })],
    "True/Ready 1/1",
  ],
  [
    "a missing Secret",
    [app("a", { tls: [{ hosts: ["app.test"], secretName: "gone" }] })],
    "False/Blocked 1/1 SecretNotValid",
  ],
  [
    "a lost conflict",
    [app(), ingress("web/a-older", "app.test", [ingressPath("/", "b")])],
    "False/Blocked 0/1 RouteConflict",
  ],
  ["a broken policy", [app(), brokenPolicy("app")], "False/Blocked 0/1 RoutePolicyNotValid"],
  [
    "one host that is another namespace's",
    [twoHosts, hostGrant("other", ["other.test"], ["others"])],
    "False/Blocked 1/2 HostNotGranted",
  ],
  [
    "neither HTTP nor TLS",
    [app("a", { annotations: { "kubernetes.io/ingress.allow-http": "false" } })],
    "False/Blocked 1/1 TLSConfigNotValid",
  ],
  [
    "an annotation that does nothing",
    [app("a", { annotations: { "projectcontour.io/typo": "1" } })],
    "True/Ready 1/1 IgnoredAnnotation",
  ],
])("an Ingress with %s", ([, objects, expected]) => {
  expect(new Leader(objects).summary(objects[0])).toBe(expected);
});

test("the annotations are about one object, generation and set of annotations, and rebuild nothing", () => {
  const leader = new Leader([app()]);
  const shown = leader.written(app());
  const isCurrent = (metadata) =>
    readIngressStatus({ ...shown, metadata: { ...shown.metadata, ...metadata } }).isCurrent;
  const annotated = (name) => ({ annotations: { ...shown.metadata.annotations, [name]: "1" } });
  expect(
    [
      {},
      annotated("team"),
      annotated("projectcontour.io/num-retries"),
      { generation: 2 },
      { uid: "copy" },
    ].map(isCurrent),
  ).toEqual([true, true, false, false, false]);

  const input = leader.offline.pipeline.inputs.ingresses.get("web/app");
  leader.offline.apply(shown);
  expect(leader.offline.pipeline.inputs.ingresses.get("web/app")).toBe(input);
  expect(leader.build(shown).annotations).toBeUndefined();
});

test("a new leader takes a True as confirmed, unless an annotation or a policy has changed", () => {
  const shown = new Leader([app()]).written(app());
  const annotations = { ...shown.metadata.annotations, "projectcontour.io/response-timeout": "1s" };
  const edited = { ...shown, metadata: { ...shown.metadata, annotations } };
  const policy = routePolicy("web/slow", ["Ingress/app"], { timeoutPolicy: { response: "1s" } });
  const waits = (objects) => {
    const leader = new Leader(objects);
    leader.unacknowledged.add("Ingress/web/app");
    return Boolean(leader.build(objects[0]).isTooEarly);
  };
  expect([[shown], [edited], [shown, policy]].map(waits)).toEqual([false, true, true]);
});

test("with Ready off, only a fault is written", () => {
  const off = { annotations: { "bulkhead.dev/ready": "Off" } };
  expect(new Leader([app("a", off)]).build(app("a", off)).annotations).toBeUndefined();
  expect(readIngressStatus(new Leader([app("gone", off)]).written(app("gone", off)))).toMatchObject({
    ready: undefined,
    errors: [{ reason: "ServiceUnresolvedReference" }],
  });
});

test("an Ingress of another class loses our annotations, and keeps another installation's", () => {
  const moved = { ...new Leader([app()]).written(app()), spec: app("a", { ingressClassName: "other" }).spec };
  expect(new Leader([moved]).written(moved).metadata.annotations).toEqual({});
  expect(new Leader([moved], defaultSettings, "bulkhead/two").build(moved).annotations).toBeUndefined();
});

test("beside ingress-nginx nothing is written, and the Event of an error is repeated", () => {
  const broken = app("gone", { ingressClassName: "nginx" });
  const { annotations, notices } = new Leader([broken], nginxSettings({ mode: "beside" })).build(broken);
  expect([annotations, notices]).toMatchObject([
    undefined,
    [{ reason: "ServiceUnresolvedReference", repeats: true }],
  ]);
});

test("against an operator that removes the annotations at once, an hour has few writes", () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  const leader = new Leader([app()]);
  let writes = 0;
  while (performance.now() < 3_600_000 && writes < 1000) {
    const { annotations, until } = leader.build(app());
    if (annotations) writes++;
    else vi.advanceTimersByTime(until - performance.now());
  }
  expect(writes).toBeLessThan(30);
});

const primary = ingress("web/primary", "app.test", [ingressPath("/", "b")], { ingressClassName: "nginx" });
const canary = (service) =>
  app(service, {
    ingressClassName: "nginx",
    annotations: {
      "nginx.ingress.kubernetes.io/canary": "true",
      "nginx.ingress.kubernetes.io/canary-weight": "10",
    },
  });

test.for([
  ["that works", [canary("a"), primary], "True/Ready 1/1"],
  ["without endpoints", [canary("idle"), primary], "False/NoEndpoints 1/1"],
  ["without a primary", [canary("a")], "False/Blocked 0/1 RouteConflict"],
  [
    "of a broken primary",
    [canary("a"), primary, brokenPolicy("primary")],
    "False/Blocked 0/1 HostNotServing",
  ],
])("a canary %s", ([, objects, expected]) => {
  expect(new Leader(objects, nginxSettings()).summary(objects[0])).toBe(expected);
});

test("a canary waits until Envoy has its primary", () => {
  const leader = new Leader([canary("a"), primary], nginxSettings());
  leader.unacknowledged.add("Ingress/web/primary");
  expect(leader.build(canary("a"))).toMatchObject({ isTooEarly: true, waitsFor: ["Ingress/web/primary"] });
});

test("a route whose parent does not exist gets an Event and no status, unless no GatewayClass is ours", () => {
  const route = httpRoute("web/app", "web/pubilc", "app.test", [rule("/", "a")]);
  const foreign = gatewayClass("other", undefined, "example.com/other");
  const messages = (...objects) =>
    new Leader([route, ...objects]).build(route).notices.map(({ message }) => message);
  expect(messages(gatewayClass("bulkhead"))).toEqual([
    "spec.parentRefs[0]: Gateway web/pubilc does not exist; check the name",
  ]);
  expect(new Leader([route, gatewayClass("bulkhead")]).build(route).status()).toEqual({});
  expect(messages(foreign)).toEqual([]);
  expect(
    messages(gatewayClass("bulkhead"), foreign, gateway("web/pubilc", { gatewayClassName: "other" })),
  ).toEqual([]);
});
