import { describe, expect, test } from "vitest";
import {
  delegation,
  endpointSlice,
  httpProxy,
  object,
  route,
  service,
  site,
  tlsSecret,
} from "../cluster/objects.ts";
import {
  conditionOf,
  countOutcomes,
  deploy,
  expectOutcomes,
  reportedProblems,
  seen,
  until,
  useCluster,
} from "../support/stage.ts";
import { certified, useFleet } from "./fleet.ts";

const cluster = useCluster();
const envoys = useFleet(cluster, {
  enableExternalNameService: true,
  tls: { "fallback-certificate": { namespace: "certs", name: "fallback" } },
});

async function pool(name: string, size = 3) {
  const pods = await Promise.all(Array.from({ length: size }, (_, index) => cluster.pod(`${name}${index}`)));
  await cluster.api.apply(
    service(`web/${name}`),
    endpointSlice(
      `web/${name}`,
      pods.map(({ address }) => address),
      8080,
    ),
  );
  return pods;
}

test("CORS answers a listed origin's preflight, and leaves a stranger's to the backend", async () => {
  const corsPolicy = {
    allowOrigin: ["https://app.test", "https://.*\\.friends\\.test"],
    allowMethods: ["GET", "PUT"],
    exposeHeaders: ["x-backend"],
    allowCredentials: true,
    allowPrivateNetwork: true,
    maxAge: "10m",
  };
  await deploy(cluster, site("web/cors", "cors.test", { corsPolicy }, [route("/", "a")]));
  for (const envoy of envoys) {
    const preflight = (origin) =>
      envoy.request("http://cors.test", {
        method: "OPTIONS",
        headers: {
          origin,
          "access-control-request-method": "PUT",
          "access-control-request-private-network": "true",
        },
      });
    expect(await preflight("https://x.friends.test")).toMatchObject({
      backend: undefined,
      headers: {
        "access-control-allow-origin": "https://x.friends.test",
        "access-control-allow-methods": "GET,PUT",
        "access-control-max-age": "600",
        "access-control-allow-private-network": "true",
      },
    });
    const stranger = await preflight("https://appxtest");
    expect([stranger.backend, stranger.headers["access-control-allow-origin"]]).toEqual(["a", undefined]);
    expect(
      (await envoy.request("http://cors.test", { headers: { origin: "https://app.test" } })).headers,
    ).toMatchObject({
      "access-control-allow-credentials": "true",
      "access-control-expose-headers": "x-backend",
    });
  }
});

describe("balancing", () => {
  test("a cookie, a header, a parameter or the address keeps a client on one endpoint", async () => {
    await pool("many");
    const hashing = (policy) => ({
      loadBalancerPolicy: { strategy: "RequestHash", requestHashPolicies: [policy] },
    });
    await deploy(
      cluster,
      site("web/lb", "lb.test", {}, [
        route("/", "many"),
        route("/random", "many", { loadBalancerPolicy: { strategy: "Random" } }),
        route("/cookie", "many", { loadBalancerPolicy: { strategy: "Cookie" } }),
        route("/header", "many", hashing({ headerHashOptions: { headerName: "X-User" } })),
        route("/query", "many", hashing({ queryParameterHashOptions: { parameterName: "userId" } })),
        route("/address", "many", hashing({ hashSourceIP: true })),
      ]),
    );
    for (const envoy of envoys) {
      const spread = async (path, headers = {}, count = 12) =>
        Object.keys(await countOutcomes(envoy, `http://lb.test${path}`, count, { headers })).length;
      expect(await countOutcomes(envoy, "http://lb.test", 9)).toEqual({ many0: 3, many1: 3, many2: 3 });
      expect([await spread("/random", {}, 60), await spread("/header", {}, 60)]).toEqual([3, 3]);
      const first = await envoy.request("http://lb.test/cookie");
      const [cookie] = first.headers["set-cookie"][0].split(";");
      expect(cookie).toMatch(/^X-Contour-Session-Affinity=/);
      expect(await countOutcomes(envoy, "http://lb.test/cookie", 12, { headers: { cookie } })).toEqual({
        [first.backend]: 12,
      });
      expect([
        await spread("/header", { "x-user": "kim" }),
        await spread("/query?userId=7"),
        await spread("/address"),
      ]).toEqual([1, 1, 1]);
    }
  });

  test("WeightedLeastRequest passes over a busy endpoint", async () => {
    const pods = await pool("busy", 2);
    await deploy(
      cluster,
      site("web/least", "least.test", {}, [
        route("/", "busy", { loadBalancerPolicy: { strategy: "WeightedLeastRequest" } }),
      ]),
    );
    const hangUp = new AbortController();
    const slow = envoys[0].request("http://least.test/?delay=15000", { signal: hangUp.signal });
    await expect.poll(() => pods[0].requests + pods[1].requests).toBe(1);
    const idle = pods.find(({ requests }) => requests === 0);
    // Envoy picks two endpoints, so the busy one still gets a quarter. With round robin it would get half.
    expect((await countOutcomes(envoys[0], "http://least.test", 300))[idle.name]).toBeGreaterThan(180);
    hangUp.abort();
    await slow;
  });

  test("slow start gives a new endpoint a small share", async () => {
    const [old] = await pool("eased", 1);
    const services = [
      { name: "eased", port: 80, slowStartPolicy: { window: "6s", minWeightPercent: 1, aggression: "0.1" } },
    ];
    await deploy(cluster, site("web/slow", "slow.test", {}, [{ services }]));
    await envoys[0].request("http://slow.test");
    // The first endpoint starts slowly too.
    await envoys[0].request("http://slow.test/?delay=6500");
    await cluster.api.apply(
      endpointSlice("web/eased", [old.address, (await cluster.pod("new")).address], 8080),
    );
    await expect.poll(() => envoys[0].stat("cluster.web_eased_80.membership_total")).toBe(2);
    expect((await countOutcomes(envoys[0], "http://slow.test", 40)).eased0).toBeGreaterThan(30);
  });
});

describe("health checks", () => {
  const healthCheckPolicy = {
    path: "/healthz",
    intervalSeconds: 1,
    unhealthyThresholdCount: 1,
    healthyThresholdCount: 1,
    expectedStatuses: [{ start: 200, end: 300 }],
  };

  test("an endpoint that fails gets nothing from the first request on, and returns when it passes", async () => {
    const pods = await pool("probed", 2);
    [pods[0].health, pods[1].health] = [204, 500];
    await deploy(
      cluster,
      site("web/probed", "probed.test", {}, [route("/", "probed", { healthCheckPolicy })]),
    );
    for (const envoy of envoys)
      expect(await countOutcomes(envoy, "http://probed.test", 6)).toEqual({ probed0: 6 });
    [pods[0].health, pods[1].health] = [500, 200];
    await expect.poll(() => countOutcomes(envoys[0], "http://probed.test", 6)).toEqual({ probed1: 6 });
  });

  test("healthPort is probed in place of the port that serves", async () => {
    const pod = await cluster.pod("two-ports");
    const ports = [
      { name: "main", port: 80 },
      { name: "closed", port: 81 },
    ];
    await deploy(
      cluster,
      { ...service("web/two-ports"), spec: { clusterIP: "None", ports } },
      {
        ...endpointSlice("web/two-ports", [pod.address], 8080),
        ports: [
          { name: "main", port: 8080 },
          { name: "closed", port: 1 },
        ],
      },
      site(
        "web/two-ports",
        "ports.test",
        {},
        [80, 81].map((healthPort) => ({
          conditions: [{ prefix: `/${healthPort}` }],
          services: [{ name: "two-ports", port: 80, healthPort }],
          healthCheckPolicy,
        })),
      ),
    );
    await expectOutcomes(envoys[0], { "http://ports.test/80": "two-ports", "http://ports.test/81": 503 });
  });

  test("a first probe that outlasts the warming timeout is not taken for a stuck cluster", async () => {
    const patient = { path: "/?delay=6500", timeoutSeconds: 20 };
    await deploy(
      cluster,
      site("web/patient", "patient.test", {}, [route("/", "b", { healthCheckPolicy: patient })]),
    );
    expect(await envoys[0].outcome("http://patient.test")).toBe("b");
  });
});

test("a mirror gets copies and answers nobody; one that is missing costs only itself", async () => {
  const [copy] = await pool("copy", 1);
  const mirrored = (prefix, fields) => ({
    conditions: [{ prefix }],
    services: [
      { name: "a", port: 80 },
      { port: 80, mirror: true, ...fields },
    ],
  });
  const proxy = site("web/mirror", "mirror.test", {}, [
    mirrored("/", { name: "copy" }),
    mirrored("/half", { name: "copy", weight: 50 }),
  ]);
  await deploy(cluster, proxy);
  expect(await countOutcomes(envoys[0], "http://mirror.test", 10)).toEqual({ a: 10 });
  await expect.poll(() => copy.requests).toBe(10);
  await countOutcomes(envoys[0], "http://mirror.test/half", 200);
  await expect.poll(() => copy.requests).toBeGreaterThan(60);
  expect(copy.requests).toBeLessThan(160);
  await cluster.api.delete(service("web/copy"));
  await until(cluster, proxy, "False/Blocked");
  expect(await envoys[0].outcome("http://mirror.test")).toBe("a");
});

test("cookies are edited by the route and by its service, and an author's text stays text", async () => {
  const odd = '/"]] .. error() --\\';
  const routes = [
    route("/", "a", {
      cookieRewritePolicies: [{ name: "id", pathRewrite: { value: odd }, secure: false, sameSite: "Lax" }],
    }),
    {
      conditions: [{ prefix: "/both" }],
      cookieRewritePolicies: [{ name: "id", sameSite: "Lax", secure: true }],
      services: [
        {
          name: "a",
          port: 80,
          cookieRewritePolicies: [{ name: "id", sameSite: "Strict", domainRewrite: { value: "new.test" } }],
        },
      ],
    },
    {
      conditions: [{ prefix: "/service" }],
      services: [{ name: "a", port: 80, cookieRewritePolicies: [{ name: "other", secure: true }] }],
    },
  ];
  await deploy(cluster, site("web/cookies", "cookies.test", {}, routes));
  const query = new URLSearchParams([
    ["header", "set-cookie:id=1; path=/old; Secure; HttpOnly"],
    ["header", "set-cookie:other=2;Path=/x"],
  ]);
  for (const envoy of envoys) {
    const cookies = async (path) =>
      (await envoy.request(`http://cookies.test${path}?${query}`)).headers["set-cookie"];
    expect(await cookies("/")).toEqual([`id=1; HttpOnly; Path=${odd}; SameSite=Lax`, "other=2;Path=/x"]);
    expect(await cookies("/both")).toEqual([
      "id=1; path=/old; HttpOnly; Domain=new.test; SameSite=Strict; Secure",
      "other=2;Path=/x",
    ]);
    expect(await cookies("/service")).toEqual([
      "id=1; path=/old; Secure; HttpOnly",
      "other=2; Path=/x; Secure",
    ]);
  }
});

test("Envoy follows a redirect to any HTTP host of its namespace, subject to that route's access controls, and on HTTPS within the host", async () => {
  const following = route("/", "a", {
    internalRedirectPolicy: { maxInternalRedirects: 2, redirectResponseCodes: [302] },
  });
  const closed = route("/closed", "b", { ipDenyPolicy: [{ source: "Peer", cidr: "0.0.0.0/0" }] });
  const targets = ["target1.test", "target2.test", "elsewhere.test"];
  await deploy(
    cluster,
    site("web/follow", "follow.test", {}, [following]),
    site("web/follow-tls", "follow-tls.test", await certified(cluster, "follow-tls.test"), [
      following,
      route("/next", "b"),
    ]),
    ...targets.map((name) => site(`web/${name}`, name, {}, [route("/", "b"), closed])),
  );
  const via = (origin, location, status = 302) => `${origin}/?status=${status}&header=location:${location}`;
  for (const envoy of envoys) {
    await expectOutcomes(envoy, {
      ...Object.fromEntries(targets.map((name) => [via("http://follow.test", `http://${name}/`), "b"])),
      [via("http://follow.test", "http://target1.test/closed")]: 403,
      [via("http://follow.test", "http://target1.test/", 301)]: 301,
      [via("http://follow.test", "http://unknown.test/")]: 302,
      [via("https://follow-tls.test", "https://follow-tls.test/next")]: "b",
      [via("https://follow-tls.test", "https://target1.test/")]: 302,
    });
    const answers = await Promise.all(
      ["http://target1.test/", "http://unknown.test/"].map((to) =>
        envoy.request(via("http://follow.test", to)),
      ),
    );
    expect(JSON.stringify(answers)).not.toContain("x-bulkhead");
  }
});

test("the fallback certificate serves the hosts that ask for it, and no others, to clients with no SNI", async () => {
  const open = site(
    "web/open",
    "open.test",
    await certified(cluster, "open.test", { enableFallbackCertificate: true }),
    [route("/", "a")],
  );
  await deploy(
    cluster,
    site("web/shut", "shut.test", await certified(cluster, "shut.test"), [route("/", "a")]),
  );
  await cluster.api.apply(tlsSecret("certs/fallback", await cluster.certificate("fallback")), open);
  expect(await reportedProblems(cluster, open)).toEqual([
    "FallbackNotDelegated spec.virtualhost.tls.enableFallbackCertificate",
  ]);
  await expectOutcomes(envoys[0], { "https://open.test": "a" });
  expect(await envoys[0].outcome("https://open.test", { servername: "" })).toBe(0);

  await deploy(cluster, delegation("certs/fallback", ["web"]), open);
  for (const envoy of envoys) {
    expect(await envoy.request("https://open.test", { servername: "" })).toMatchObject({
      backend: "a",
      certificate: "fallback",
    });
    expect(await envoy.outcome("https://shut.test", { servername: "" })).toBe(421);
    expect((await envoy.request("https://open.test")).certificate).toBe("open.test");
  }
});

test("a TCP proxy passes TLS through or terminates it, by an include too, and its routes serve plain HTTP", async () => {
  await cluster.backend("team/inner", { tls: await cluster.certificate("inner") });
  const below = httpProxy("team/below", {
    tcpproxy: { services: [{ name: "inner", port: 80 }], healthCheckPolicy: {} },
  });
  await deploy(
    cluster,
    below,
    site(
      "web/through",
      "through.test",
      { tls: { passthrough: true } },
      [route("/", "b", { permitInsecure: true }), route("/up", "b")],
      { tcpproxy: { includes: { namespace: "team", name: "below" } } },
    ),
    site("web/ended", "ended.test", await certified(cluster, "ended.test"), [], {
      tcpproxy: {
        services: [
          { name: "a", port: 80 },
          { name: "b", port: 80, weight: 2 ** 40 },
        ],
      },
    }),
  );
  for (const envoy of envoys) {
    expect(await envoy.request("https://through.test")).toMatchObject({
      backend: "inner",
      certificate: "inner",
    });
    await expectOutcomes(envoy, { "http://through.test": "b", "http://through.test/up": 301 });
    expect(await envoy.request("https://ended.test")).toMatchObject({
      backend: "b",
      certificate: "ended.test",
    });
    expect((await seen(envoy, "https://ended.test")).headers["x-forwarded-proto"]).toBeUndefined();
  }
  expect((await cluster.api.get(below)).status).toMatchObject({
    currentStatus: "valid",
    routes: { score: "1/1" },
  });
});

test("an ExternalName is looked up by Envoy and needs no endpoints, but never leads to Envoy's own machine", async () => {
  const { address } = await cluster.pod("outside");
  const external = (name, externalName) =>
    object("v1", "Service", `web/${name}`, {
      spec: { type: "ExternalName", externalName, ports: [{ port: 8080 }] },
    });
  const to = (name) => ({ conditions: [{ prefix: `/${name}` }], services: [{ name, port: 8080 }] });
  await deploy(
    cluster,
    external("outside", address),
    site("web/outside", "outside.test", {}, [to("outside")]),
  );
  for (const envoy of envoys) expect(await envoy.outcome("http://outside.test/outside")).toBe("outside");

  const own = ["localhost", "localhost.", "127.0.0.1", "2130706433", "0x7f.1"];
  const proxy = site(
    "web/own",
    "own.test",
    {},
    own.map((_, index) => to(`own${index}`)),
  );
  await cluster.api.apply(...own.map((name, index) => external(`own${index}`, name)));
  await cluster.api.apply(proxy);
  await until(cluster, proxy, "False/Blocked");
  await expect
    .poll(async () =>
      conditionOf((await cluster.api.get(proxy)).status, "Valid").errors.filter(({ message }) =>
        message.includes("own machine"),
      ),
    )
    .toHaveLength(own.length);
});

test("a Service's annotations and appProtocol choose the protocol and the circuit breakers", async () => {
  const [h2c, plain] = [await cluster.pod("h2c", { h2c: true }), await cluster.pod("narrow")];
  const annotated = (name, annotations) => service(`web/${name}`, 80, { annotations });
  const proxy = site(
    "web/annotated",
    "annotated.test",
    {},
    ["listed", "declared", "narrow"].map((name) => route(`/${name}`, name)),
  );
  await deploy(
    cluster,
    annotated("listed", {
      "projectcontour.io/upstream-protocol.h2c": "main",
      "projectcontour.io/max-retries": "many",
    }),
    {
      ...service("web/declared"),
      spec: { clusterIP: "None", ports: [{ name: "main", port: 80, appProtocol: "kubernetes.io/h2c" }] },
    },
    annotated("narrow", { "projectcontour.io/max-requests": "1" }),
    ...Object.entries({ listed: h2c, declared: h2c, narrow: plain }).map(([name, pod]) =>
      endpointSlice(`web/${name}`, [pod.address], 8080),
    ),
    proxy,
  );
  for (const path of ["listed", "declared"])
    expect((await seen(envoys[0], `http://annotated.test/${path}`)).httpVersion).toBe("2.0");
  const slow = envoys[0].outcome("http://annotated.test/narrow?delay=2000");
  await expect.poll(() => plain.requests).toBe(1);
  expect([await envoys[0].outcome("http://annotated.test/narrow"), await slow]).toEqual([503, "narrow"]);
  expect(await reportedProblems(cluster, proxy, "warnings")).toEqual([
    "IgnoredField spec.routes[0].services[0].name",
  ]);
});
