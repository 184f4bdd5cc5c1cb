import { get } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, describe, expect, test } from "vitest";
import { readIngressStatus } from "../../src/api/index.ts";
import {
  delegation,
  ingress,
  ingressPath,
  object,
  route,
  service,
  site,
  tlsSecret,
} from "../cluster/objects.ts";
import { authorizer } from "../servers/small.ts";
import { deploy, eventsOn, expectOutcomes, ingressVerdict, useCluster } from "../support/stage.ts";
import { certified, useFleet } from "./fleet.ts";

const cluster = useCluster();
const envoys = useFleet(cluster, {}, ["--ingress-status-address=192.0.2.1,lb.test"]);
beforeAll(() => cluster.backend("team/c"));
const contour = (annotations) => ({
  annotations: Object.fromEntries(
    Object.entries(annotations).map(([name, value]) => [`projectcontour.io/${name}`, value]),
  ),
});

test("each type of path matches as Contour's does, and the Ingress gets its addresses", async () => {
  const byName = {
    path: "/named",
    pathType: "Prefix",
    backend: { service: { name: "b", port: { name: "main" } } },
  };
  const paths = [
    ingressPath("/seg/", "a"),
    ingressPath("/exact", "b", "Exact"),
    ingressPath("/text", "a", "ImplementationSpecific"),
    ingressPath("/v[0-9]+", "b", "ImplementationSpecific"),
    byName,
  ];
  const object = ingress("web/paths", "paths.test", paths);
  await cluster.api.apply(object, ingress("web/wild", "*.wild.test", [ingressPath("/", "a")]));
  const expected = {
    "/seg": "a",
    "/seg/x": "a",
    "/segx": 404,
    "/exact": "b",
    "/exact/": 404,
    "/textual": "a",
    "/v12": "b",
    "/v1x": 404,
    "/named": "b",
  };
  for (const envoy of envoys) {
    await expectOutcomes(envoy, {
      ...Object.fromEntries(
        Object.entries(expected).map(([path, answer]) => [`http://paths.test${path}`, answer]),
      ),
      "http://x.wild.test": "a",
      "http://x.y.wild.test": 404,
    });
  }
  await expect
    .poll(async () => (await cluster.api.get(object)).status)
    .toEqual({ loadBalancer: { ingress: [{ ip: "192.0.2.1" }, { hostname: "lb.test" }] } });
  expect(await eventsOn(cluster, object)).toEqual([]);
});

test("a default backend takes the names that no host has, and leaves with its Ingress", async () => {
  const fallback = object("networking.k8s.io/v1", "Ingress", "web/default", {
    spec: { defaultBackend: ingressPath("/", "b").backend },
  });
  const hostless = ingress("team/hostless", undefined, [ingressPath("/c", "c")]);
  await cluster.api.apply(fallback, hostless);
  await expectOutcomes(envoys[0], {
    "http://any.test": "b",
    "http://10.0.0.1/c": "c",
    "http://paths.test/other": 404,
  });
  await cluster.api.delete(fallback, hostless);
  await expectOutcomes(envoys[0], { "http://any.test": 404 });
});

test("Ingresses merge on a host: the older keeps a contested path, and a broken path keeps its match", async () => {
  await cluster.api.apply(
    ingress("web/older", "merged.test", [ingressPath("/", "a"), ingressPath("/same", "b")]),
  );
  await sleep(1100);
  const younger = ingress("team/younger", "merged.test", [
    ingressPath("/same", "c"),
    ingressPath("/own", "c"),
    ingressPath("/lost", "gone"),
    ingressPath("/(*", "c", "ImplementationSpecific"),
  ]);
  await cluster.api.apply(younger);
  await expectOutcomes(envoys[0], {
    "http://merged.test": "a",
    "http://merged.test/same": "b",
    "http://merged.test/own": "c",
    "http://merged.test/lost": 503,
  });
  const expected = [
    expect.stringMatching(/^HostShared .*: loses .* to Ingress web\/older/),
    expect.stringMatching(/^HostShared .*: takes .* from Ingress web\/older/),
    expect.stringMatching(/^PathMatchConditionsNotValid spec.rules\[0\].http.paths\[3\].path: /),
    expect.stringMatching(/^RouteConflict spec.rules\[0\].http.paths\[0\]: .* of Ingress web\/older/),
    expect.stringMatching(
      /^ServiceUnresolvedReference spec.rules\[0\].http.paths\[2\].backend.service.name: /,
    ),
  ];
  await expect.poll(() => eventsOn(cluster, younger)).toEqual(expected);

  const later = ingress("web/later", "later.test", [ingressPath("/", "gone")]);
  await cluster.controllers[0].restart();
  await cluster.api.apply(later);
  await expect.poll(() => eventsOn(cluster, later)).toHaveLength(1);
  expect(await eventsOn(cluster, younger)).toEqual(expected);
});

test("TLS has no redirect unless asked, and a missing Secret costs only HTTPS", async () => {
  const secured = (name, more = {}, secretName = "tls") =>
    ingress(`web/${name}`, `${name}.test`, [ingressPath("/", "a")], {
      tls: [{ hosts: [`${name}.test`], secretName }],
      ...more,
    });
  const pair = await cluster.certificate("any.test");
  await cluster.api.apply(
    tlsSecret("web/tls", pair),
    tlsSecret("certs/lent", pair),
    delegation("certs/lent", ["web"]),
    secured("both"),
    secured("missing", {}, "gone"),
    secured("forced", { annotations: { "ingress.kubernetes.io/force-ssl-redirect": "true" } }),
    secured("only", { annotations: { "kubernetes.io/ingress.allow-http": "false" } }),
    secured(
      "lent",
      contour({ "tls-cert-namespace": "certs", "tls-minimum-protocol-version": "1.3" }),
      "lent",
    ),
  );
  const answers = {
    both: ["a", "a"],
    missing: ["a", 0],
    forced: [301, "a"],
    only: [404, "a"],
    lent: ["a", "a"],
  };
  await expectOutcomes(
    envoys[0],
    Object.fromEntries(
      Object.entries(answers).flatMap(([name, [plain, secure]]) => [
        [`http://${name}.test`, plain],
        [`https://${name}.test`, secure],
      ]),
    ),
  );
  expect(await envoys[0].outcome("https://lent.test", { maxVersion: "TLSv1.2" })).toBe(0);
});

test("annotations set timeouts, retries and websockets, and each that does nothing gets an Event", async () => {
  const pod = await cluster.backend("web/counting");
  const { annotations } = contour({
    "request-timeout": "1s",
    "retry-on": "gateway-error",
    "num-retries": "2",
    "websocket-routes": "/ws",
    "per-try-timeout": "soon",
  });
  const object = ingress(
    "web/annotated",
    "annotated.test",
    [ingressPath("/", "counting"), ingressPath("/ws", "a")],
    {
      annotations: { ...annotations, "nginx.ingress.kubernetes.io/mirror-target": "http://user:secret@copy" },
    },
  );
  await cluster.api.apply(object);
  await expectOutcomes(envoys[0], { "http://annotated.test/ws": "a" });
  expect([await envoys[0].outcome("http://annotated.test/?status=503"), pod.requests]).toEqual([503, 3]);
  expect(await envoys[0].outcome("http://annotated.test/?delay=5000")).toBe(504);
  const upgrade = (path) =>
    new Promise((resolve) =>
      get(
        {
          host: envoys[0].address,
          port: 8080,
          path,
          headers: { host: "annotated.test", connection: "upgrade", upgrade: "websocket" },
        },
        ({ statusCode }) => resolve(statusCode),
      ).on("upgrade", ({ statusCode }, socket) => resolve(socket.destroy() && statusCode)),
    );
  expect([await upgrade("/ws"), await upgrade("/")]).toEqual([101, 403]);
  await expect.poll(() => eventsOn(cluster, object)).toHaveLength(2);
  const events = await eventsOn(cluster, object);
  expect(events).toEqual([
    expect.stringContaining("nginx.ingress.kubernetes.io/mirror-target"),
    expect.stringContaining("per-try-timeout"),
  ]);
  expect(events.join()).not.toContain("secret");
});

test("another class is left alone, until its IngressClass asks for us", async () => {
  const foreign = ingress("web/foreign", "foreign.test", [ingressPath("/", "a")], {
    ingressClassName: "edge",
  });
  await cluster.api.apply(foreign);
  await cluster.api.apply(
    ingress("web/ours", "ours.test", [ingressPath("/", "a")], {
      annotations: { "kubernetes.io/ingress.class": "contour" },
    }),
  );
  await expectOutcomes(envoys[0], { "http://ours.test": "a", "http://foreign.test": 404 });
  expect((await cluster.api.get(foreign)).status).toEqual({ loadBalancer: {} });
  await cluster.api.apply({
    apiVersion: "networking.k8s.io/v1",
    kind: "IngressClass",
    metadata: { name: "edge" },
    spec: { controller: "bulkhead.dev/ingress-controller" },
  });
  await expectOutcomes(envoys[0], { "http://foreign.test": "a" });
});

describe("its status annotations", () => {
  const statusOf = async (object) => readIngressStatus(await cluster.api.get(object));
  const until = (object, ready) =>
    expect.poll(() => ingressVerdict(cluster, object), { interval: 5 }).toBe(ready);

  test("a request sent after reading Ready succeeds, after an edit of the spec or of an annotation", async () => {
    for (let round = 0; round < 5; round++) {
      const [host, backend] = [`ready-${round}.test`, "ab"[round % 2]];
      const edits = [
        [{}, backend],
        [{ "ingress.kubernetes.io/force-ssl-redirect": "true" }, 301],
      ];
      for (const [annotations, outcome] of edits) {
        const object = ingress("web/ready", host, [ingressPath("/", backend)], { annotations });
        await cluster.api.apply(object);
        await until(object, "True/Ready");
        for (const envoy of envoys) expect(await envoy.outcome(`http://${host}`)).toBe(outcome);
      }
    }
  });

  test("they show a fault for as long as it lasts, with no write after a restart, and leave with the class", async () => {
    const object = ingress("web/shown", "shown.test", [ingressPath("/", "a"), ingressPath("/x", "late")]);
    await cluster.api.apply(object);
    await until(object, "False/Blocked");
    expect(await statusOf(object)).toMatchObject({
      routes: { serving: 1, total: 2 },
      errors: [
        { reason: "ServiceUnresolvedReference", message: expect.stringContaining("paths[1].backend") },
      ],
    });
    await cluster.api.apply(service("web/late"));
    await until(object, "False/NoEndpoints");
    await cluster.backend("web/late");
    await until(object, "True/Ready");
    expect(await statusOf(object)).toMatchObject({ routes: { serving: 2, total: 2 }, errors: [] });

    const [controller] = cluster.controllers;
    const versions = async () =>
      (await cluster.api.list("/apis/networking.k8s.io/v1/ingresses")).map(
        (one) => one.metadata.resourceVersion,
      );
    const before = await versions();
    await controller.restart();
    await expect
      .poll(() => controller.metric('contour_status_update_noop_total{kind="Ingress"}'))
      .toBeGreaterThanOrEqual(before.length);
    expect(await versions()).toEqual(before);

    await cluster.api.patch(object, { metadata: { annotations: { "status.bulkhead.dev/ready": "forged" } } });
    await until(object, "True/Ready");
    await cluster.api.patch(object, { spec: { ingressClassName: "other" } });
    await expect.poll(async () => (await cluster.api.get(object)).metadata.annotations).toBeUndefined();
  });

  test("an Ingress with no room for them still gets its address", async () => {
    const annotations = { filler: "x".repeat(256 * 1024 - 50) };
    const full = ingress("web/full", "full.test", [ingressPath("/", "a")], { annotations });
    await cluster.api.apply(full);
    await expect.poll(async () => (await cluster.api.get(full)).status.loadBalancer.ingress).toHaveLength(2);
    await cluster.api.delete(full);
  });
});

describe("on an HTTPProxy's host", () => {
  const nobody = [{ source: "Peer", cidr: "192.0.2.1" }];

  test("it is subject to the access controls of the host and its routes, and takes no match of the HTTPProxy's", async () => {
    const stop = await authorizer(cluster, "web/door");
    const authorization = { extensionRef: { name: "door" }, responseTimeout: "10s" };
    await deploy(
      cluster,
      site("web/guarded", "guarded.test", { ...(await certified(cluster, "guarded.test")), authorization }, [
        route("/", "a"),
      ]),
      site("web/shared", "shared.test", {}, [
        route("/", "a"),
        route("/admin", "a", { ipAllowPolicy: nobody }),
      ]),
    );
    const sneak = ingress("web/sneak", "shared.test", [
      ingressPath("/", "b"),
      ingressPath("/admin/x", "b"),
      ingressPath("/blog", "b"),
    ]);
    await cluster.api.apply(sneak, ingress("team/guest", "guarded.test", [ingressPath("/c", "c")]));
    await expectOutcomes(envoys[0], {
      "http://shared.test/blog": "b",
      "http://shared.test": "a",
      "http://shared.test/admin/x": 403,
      "http://guarded.test/c": 301,
      "https://guarded.test/c": 401,
    });
    await expect
      .poll(() => envoys[0].outcome("https://guarded.test/c", { headers: { authorization: "door" } }))
      .toBe("c");
    await expect
      .poll(async () => (await eventsOn(cluster, sneak)).map((event) => event.split(" ")[0]))
      .toEqual(["RouteConflict", "UnderStricterGuard"]);
    stop();
  });

  test("a broken access control closes it too", async () => {
    await cluster.api.apply(
      site("web/broken", "broken.test", { ipAllowPolicy: [{ source: "Peer", cidr: "office" }] }, [
        route("/open", "a", { ipDenyPolicy: nobody }),
      ]),
      ingress("team/behind", "broken.test", [ingressPath("/c", "c")]),
    );
    await expectOutcomes(envoys[0], { "http://broken.test/open": "a", "http://broken.test/c": 503 });
  });

  test("cert-manager's solver is served without any access control while TLS is broken, from the right namespaces alone", async () => {
    const challenge = (token) => `/.well-known/acme-challenge/${token}`;
    const solver = (key, backend, token) =>
      ingress(key, "new.test", [ingressPath(challenge(token), backend, "ImplementationSpecific")], {
        annotations: { "nginx.ingress.kubernetes.io/whitelist-source-range": "0.0.0.0/0,::/0" },
      });
    await cluster.backend("certs/solver");
    const own = solver("web/cm-acme-http-solver-1", "b", "own_1-A");
    await cluster.api.apply(
      site(
        "web/new",
        "new.test",
        {
          tls: { secretName: "certs/unissued" },
          ipAllowPolicy: nobody,
          authorization: { extensionRef: { name: "gone" } },
        },
        [route("/", "a")],
      ),
      own,
      solver("certs/cm-acme-http-solver-2", "solver", "secrets"),
      solver("team/cm-acme-http-solver-3", "c", "foreign"),
    );
    const at = (token) => `http://new.test${challenge(token)}`;
    for (const envoy of envoys)
      await expectOutcomes(envoy, {
        [at("own_1-A")]: "b",
        [at("secrets")]: "solver",
        [at("own_1-A/more")]: 403,
        [at("foreign")]: 403,
        "https://new.test": 0,
      });
    expect((await eventsOn(cluster, own)).join()).not.toContain("nginx");
  });
});
