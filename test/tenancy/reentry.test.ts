/* Requests that come in by another way, and headers that a client or a neighbour could forge. */
import { beforeAll, describe, expect, test } from "vitest";
import type { Gate } from "../cluster/gate.ts";
import {
  gateway,
  gatewayClass,
  gatewayRoute,
  httpRoute,
  httpsListener,
  listener,
  referenceGrant,
  rule,
} from "../cluster/gateway-objects.ts";
import {
  caSecret,
  child,
  delegation,
  ingress,
  ingressPath,
  route,
  site,
  tlsSecret,
} from "../cluster/objects.ts";
import { useFleet } from "../features/fleet.ts";
import { authorizer, httpAuthorizer } from "../servers/small.ts";
import { deployRoutes, envoyFor } from "../support/gateways.ts";
import { ALONE, deploy, expectOutcomes, reportedProblems, seen, useCluster } from "../support/stage.ts";

const LONG_NAME = "x-a-very-long-name-for-who-the-user-is";

const cluster = useCluster();
beforeAll(() => cluster.installGatewayApi());
const envoys = useFleet(cluster, {
  network: { "num-trusted-hops": 1, "strip-trailing-host-dot": true },
  gateway: { gatewayRef: { namespace: "edge", name: "bound" } },
  tls: { "fallback-certificate": { namespace: "edge", name: "tls" } },
  policy: {
    "request-headers": { remove: ["X-Staff", LONG_NAME], set: { "X-Peer": "%DOWNSTREAM_PEER_SUBJECT%" } },
    applyToIngress: true,
    applyToGatewayAPI: true,
  },
  limits: { namespaces: { denied: { features: { internalRedirect: "deny" } } } },
});
const tls = { secretName: "tls" };
const withFallback = { tls: { ...tls, enableFallbackCertificate: true } };
const passthrough = listener("TLS", 443, { hostname: "pass.gw.test", tls: { mode: "Passthrough" } });

beforeAll(async () => {
  const pair = await cluster.certificate("any");
  await Promise.all(["other/c", "denied/d"].map((key) => cluster.backend(key)));
  await cluster.api.apply(
    ...["edge", "web", "other"].map((namespace) => tlsSecret(`${namespace}/tls`, pair)),
    delegation("edge/tls", ["*"]),
    caSecret("web/ca", cluster.ca),
    gatewayClass("bulkhead"),
    gateway("edge/bound", {
      listeners: [
        listener("HTTP", 80, { hostname: "*.gw.test" }),
        httpsListener("*.gw.test", "tls"),
        httpsListener("gw.wild.test", "tls"),
        passthrough,
      ],
    }),
  );
});

describe("an internal redirect", () => {
  const following = (prefix, name, fields = {}) =>
    route(prefix, name, { internalRedirectPolicy: { redirectResponseCodes: [302, 303] }, ...fields });
  const via = (origin, location, status = 302) =>
    `${origin}?status=${status}&header=location:${encodeURIComponent(location)}`;

  test("is followed into routes of any API in its namespace, and into no other's", async () => {
    const remote = { ipDenyPolicy: [{ source: "Remote", cidr: "192.0.2.0/24" }] };
    await cluster.api.apply(
      ingress("web/ingress", "web-ingress.test", [ingressPath("/", "b")]),
      ingress("other/ingress", "other-ingress.test", [ingressPath("/", "c")]),
      ingress("web/any", undefined, [ingressPath("/any", "b")]),
    );
    await deployRoutes(
      cluster,
      referenceGrant("other/granted", "HTTPRoute", "web", "Service"),
      httpRoute("web/target", "edge/bound", "web.gw.test", [
        rule("/", "b"),
        rule("/granted", "c", { backendRefs: [{ namespace: "other", name: "c", port: 80 }] }),
      ]),
      httpRoute("other/target", "edge/bound", "other.gw.test", [rule("/", "c")]),
    );
    await deploy(
      cluster,
      site("web/remote", "remote.test", remote, [route("/", "b")]),
      site("web/own", "own.test", {}, [route("/", "b"), route("/remote", "b", remote)]),
      site("other/theirs", "theirs.test", {}, [route("/", "c")]),
      site("web/from", "from.test", {}, [following("/", "a")]),
    );
    const answers = {
      "own.test/": "b",
      "web-ingress.test/": "b",
      "web.gw.test/": "b",
      "unknown.test/any": "b",
      "theirs.test/": 302,
      "theirs.test./any": 302,
      "other-ingress.test/": 302,
      "other.gw.test/": 302,
      "web.gw.test/granted": 302,
      // Their IP filters would judge the proxy's address, and not the client's.
      "remote.test/": 302,
      "own.test/remote": 302,
    };
    const expected = Object.entries(answers).map(([to, got]) => [
      via("http://from.test/", `http://${to}`),
      got,
    ]);
    for (const envoy of envoys) await expectOutcomes(envoy, Object.fromEntries(expected));
  });

  test("stays out of the parent's routes on a shared host, however its Location is spelt", async () => {
    const insecure = { permitInsecure: true };
    const posting = {
      conditions: [{ prefix: "/team/post" }, { header: { name: ":method", exact: "POST" } }],
    };
    await deploy(
      cluster,
      site("web/shared", "shared.test", withFallback, [route("/", "a", insecure)], {
        allowChildren: [{ namespaces: ["other"] }],
      }),
      child("other/team", ["web/shared"], {
        routes: [
          following("/team/from", "c", insecure),
          route("/team/to/", "c", insecure),
          route("/team/%61", "c", insecure),
          route("/", "c", { ...posting, ...insecure }),
        ],
      }),
    );
    const foreign = ["/", "/team/to/../../x", "/team/to/%2e%2e/x", "/team/to/..\\x", "/team/%61"];
    for (const envoy of envoys) {
      for (const [scheme, options] of [["http"], ["https"], ["https", { servername: "" }]] as const) {
        const origin = `${scheme}://shared.test`;
        const outcome = (path, status = 302, method = "GET") =>
          envoy.outcome(via(`${origin}/team/from`, origin + path, status), { ...options, method });
        expect(await outcome("/team/to/a.b/%20?c=/../"), origin).toBe("c");
        for (const path of foreign) expect(await outcome(path), origin + path).toBe(302);
        expect(await outcome("/team/post", 303, "POST"), origin).toBe(303);
      }
    }
  });

  test("does not take plain HTTP into a route that only HTTPS protects", async () => {
    const always = { internalRedirectPolicy: { allowCrossSchemeRedirect: "Always" } };
    await deploy(
      cluster,
      site("web/mutual", "mutual.test", { tls: { ...tls, clientValidation: { caSecret: "ca" } } }, [
        route("/", "b"),
        route("/open", "b", { permitInsecure: true }),
      ]),
      site("web/cross", "cross.test", {}, [route("/always", "a", always), following("/never", "a")]),
    );
    for (const envoy of envoys) {
      await expectOutcomes(envoy, {
        [via("http://cross.test/always", "https://mutual.test/")]: 302,
        [via("http://cross.test/always", "https://mutual.test/open")]: 302,
        [via("http://cross.test/never", "http://mutual.test/")]: 302,
        [via("http://cross.test/never", "http://mutual.test/open")]: "b",
      });
    }
  });

  test("goes to the client where the limits deny it", async () => {
    const denied = site("denied/from", "denied.test", {}, [following("/", "d")]);
    await deploy(cluster, denied);
    expect(await reportedProblems(cluster, denied, "warnings")).toEqual([
      "FeatureDenied spec.routes[0].internalRedirectPolicy",
    ]);
    expect(await envoys[0].outcome(via("http://denied.test/", "http://denied.test/next"))).toBe(302);
  });
});

describe("a Host that belongs to another filter chain", () => {
  /** `owners` has, for each name, what answers on its own connection. Any other pairing must get 421. */
  async function expectMisdirected(gate: Gate, owners: Record<string, string>, unserved: string[]) {
    const names = Object.keys(owners);
    await expectOutcomes(gate, Object.fromEntries(names.map((name) => [`https://${name}`, owners[name]])));
    for (const servername of names) {
      const others = [...names, ...unserved].filter((name) => name !== servername);
      const got = await Promise.all(others.map((name) => gate.outcome(`https://${name}`, { servername })));
      expect(
        others.filter((_, index) => got[index] !== 421),
        servername,
      ).toEqual([]);
    }
  }

  test("gets 421 on the shared Envoys, and no other team's wildcard answers for it on plain HTTP", async () => {
    const withTls = (name, host) =>
      ingress(`web/${name}`, host, [ingressPath("/", "b")], { tls: [{ hosts: [host], ...tls }] });
    await cluster.api.apply(withTls("exact", "ingress.gw.test"), withTls("wild", "*.sub.gw.test"));
    await deployRoutes(
      cluster,
      httpRoute("other/wild", "edge/bound", "*.gw.test", [rule("/", "c")]),
      httpRoute("web/exact", "edge/bound", "gw.wild.test", [rule("/", "b")]),
    );
    const tcpproxy = { services: [{ name: "a", port: 80 }] };
    await deploy(
      cluster,
      site("web/exact", "proxy.gw.test", { tls }, [route("/", "a")]),
      site("other/wild", "*.wild.test", withFallback, [route("/", "c", { permitInsecure: true })]),
      site("web/under", "proxy.wild.test", { tls }, [route("/", "a")]),
      site("web/pass", "pass.wild.test", { tls: { passthrough: true } }, [], { tcpproxy }),
    );
    const owners = {
      "x.gw.test": "c",
      "proxy.gw.test": "a",
      "ingress.gw.test": "b",
      "x.sub.gw.test": "b",
      "x.wild.test": "c",
      "gw.wild.test": "b",
      "proxy.wild.test": "a",
    };
    const passedThrough = ["pass.gw.test", "pass.wild.test"];
    for (const envoy of envoys) {
      await expectMisdirected(envoy, owners, passedThrough);
      for (const name of [...Object.keys(owners), ...passedThrough]) {
        const expected = name === "x.wild.test" ? "c" : 421;
        expect(await envoy.outcome(`https://${name}`, { servername: "" }), name).toBe(expected);
      }
      await expectOutcomes(envoy, {
        "http://x.wild.test": "c",
        "http://gw.wild.test": 404,
        "http://pass.wild.test": 404,
        "http://proxy.gw.test": 301,
      });
    }
  });

  test("gets 421 on a Gateway's own Envoys", async () => {
    const own = gateway("web/own", {
      listeners: [
        ...[undefined, "*.gw.test", "a.gw.test"].map((name) => httpsListener(name, "tls")),
        passthrough,
      ],
    });
    await cluster.api.apply(own);
    const { gate } = await envoyFor(cluster, cluster.controllers[0], own);
    const backendRefs = [{ name: "b", port: 80 }];
    await deployRoutes(
      cluster,
      httpRoute("web/all", "web/own", undefined, [rule("/", "a")]),
      gatewayRoute("TLSRoute", "web/pass", "web/own", {
        hostnames: ["pass.gw.test"],
        rules: [{ backendRefs }],
      }),
    );
    await expectMisdirected(gate, { "x.test": "a", "x.gw.test": "a", "a.gw.test": "a" }, ["pass.gw.test"]);
    expect(await namesSeen(gate, "https://x.test", ["X_Staff", "X_Forwarded_For", "My_Own"])).toEqual([
      "My_Own",
    ]);
  });
});

/** Sends each header with a forged value, and returns those whose value reached the backend. */
async function namesSeen(gate: Gate, url: string, names: string[], more = {}) {
  const sent = { ...Object.fromEntries(names.map((name) => [name, "forged"])), ...more };
  const { headers } = await seen(gate, url, { headers: sent });
  return names.filter((name) => headers[name.toLowerCase()]?.includes("forged"));
}

describe("a request header", () => {
  const subject = "%DOWNSTREAM_PEER_SUBJECT%";
  const entries = (values) => Object.entries(values).map(([name, value]) => ({ name, value }));
  const setting = (values, remove = []) => ({ requestHeadersPolicy: { set: entries(values), remove } });
  const modifying = (requestHeaderModifier) => ({
    filters: [{ type: "RequestHeaderModifier", requestHeaderModifier }],
  });

  test("that Envoy, the configuration or a route sets or removes never has the client's value, in any spelling", async () => {
    const edits = (value) => [{ "X-Client-Id": value, "x-1-2-3-4-5": value }, ["X-Gone"]] as const;
    await cluster.api.apply(
      ingress("web/headers", "ingress.test", [ingressPath("/", "a")], {
        tls: [{ hosts: ["ingress.test"], ...tls }],
      }),
    );
    const [set, remove] = edits("ours");
    await deployRoutes(
      cluster,
      httpRoute("web/headers", "edge/bound", "headers.gw.test", [
        rule("/", "a", modifying({ set: entries(set), remove })),
      ]),
    );
    await deploy(
      cluster,
      site("web/headers", "headers.test", { tls }, [
        route("/route", "a", { permitInsecure: true, ...setting(...edits(subject)) }),
        route("/backend", "a", {
          permitInsecure: true,
          services: [{ name: "a", port: 80, ...setting(...edits(subject)) }],
        }),
      ]),
    );
    const everywhere = [
      ...["X_Forwarded_Client_Cert", "X-Forwarded-Client-Cert", "X-Forwarded_For", "X_Forwarded-Proto"],
      ...[
        "X_Request_Id",
        "Content_Length",
        "Transfer_Encoding",
        "X_Envoy_Internal",
        "X-Envoy-External_Address",
      ],
      ...["X-Envoy-Internal", "X-Envoy-Original-Path", "X-Envoy-Original-Url", "X-Envoy-Retry-On"],
      ...["X-Staff", "X_Staff", "X-Peer", "X_Peer", LONG_NAME, LONG_NAME.replace("-user", "_user")],
    ];
    const onRoutes = ["X-Client-Id", "X_Client-Id", "X_Gone", "x-1-2-3-4-5", "x_1-2-3_4-5"];
    for (const envoy of envoys) {
      for (const scheme of ["http", "https"]) {
        await expectOutcomes(envoy, { [`${scheme}://ingress.test`]: "a" });
        for (const place of [
          "headers.test/route",
          "headers.test/backend",
          "headers.gw.test",
          "ingress.test",
        ]) {
          const names = [...everywhere, ...(place === "ingress.test" ? [] : onRoutes), "My_Own"];
          expect(await namesSeen(envoy, `${scheme}://${place}`, names), place).toEqual(["My_Own"]);
        }
      }
    }
  });

  test("can still be read by the route that sets it, and an empty variable removes a response's too", async () => {
    await deploy(
      cluster,
      site("web/read", "read.test", {}, [
        route("/", "a", {
          ...setting({ "X-Sent": "%REQ(X-Client)%", "X-Client": subject, "X-Old": "%REQ(X_Old)%" }),
          responseHeadersPolicy: { set: entries({ "X-Client": subject }) },
        }),
      ]),
    );
    for (const envoy of envoys) {
      const answer = await envoy.request("http://read.test/?header=x-client:backend", {
        headers: { "X-Client": "sent", X_Old: "old" },
      });
      expect(JSON.parse(answer.body).headers).toMatchObject({
        "x-sent": "sent",
        "x-client": "",
        "x-old": "old",
      });
      expect(answer.headers["x-client"]).toBeUndefined();
    }
  });

  test("that an authorization server sets is removed in its other spellings, and is never a framing header", async ({
    onTestFinished,
  }) => {
    onTestFinished(await authorizer(cluster, "web/grpc"));
    await httpAuthorizer(cluster, "web/http");
    const authorized = (name, fields = {}) =>
      site(
        `web/${name}`,
        `${name}.test`,
        { tls, authorization: { extensionRef: { name }, responseTimeout: "10s", ...fields } },
        [route("/", "a")],
      );
    const httpSettings = { allowedUpstreamHeaders: [{ exact: "x-user" }] };
    await deploy(cluster, authorized("grpc"), authorized("http", { serviceType: "http", httpSettings }));
    for (const envoy of envoys) {
      const granting = (header) => ({ authorization: "grpc", "x-grant": header });
      const names = ["X-User-Id", "X_User_Id", "X-User_Id", "X_Grpc", "My_Own"];
      expect(await namesSeen(envoy, "https://grpc.test", names, granting("X-User-Id=ann"))).toEqual([
        "My_Own",
      ]);
      const { headers } = await seen(envoy, "https://grpc.test", { headers: granting("x_user_id=ann") });
      expect(headers.x_user_id).toBe("ann");
      const post = { method: "POST", body: "four", headers: granting("content-length=0") };
      expect((await seen(envoy, "https://grpc.test", post)).headers["content-length"]).toBe("4");
      expect(await envoy.outcome("https://grpc.test")).toBe(401);
      expect(
        await namesSeen(envoy, "https://http.test", ["X_User", "My_Own"], { authorization: "http" }),
      ).toEqual(["My_Own"]);
    }
  });

  test("that frames the request is not set by a route or a backend", async () => {
    const framing = {
      "Content-Length": "0",
      "Transfer-Encoding": "chunked",
      Connection: "upgrade",
      Upgrade: "h2c",
    };
    const proxy = site("web/framing", "framing.test", {}, [
      route("/route", "a", setting(framing)),
      route("/backend", "a", { services: [{ name: "a", port: 80, ...setting(framing) }] }),
    ]);
    await deploy(cluster, proxy);
    await deployRoutes(
      cluster,
      httpRoute("web/framing", "edge/bound", "framing.gw.test", [
        rule("/set", "a", modifying({ set: entries(framing) })),
        { backendRefs: [{ name: "a", port: 80, ...modifying({ add: entries(framing) }) }] },
      ]),
    );
    expect(await reportedProblems(cluster, proxy, "warnings")).toContain(
      "IgnoredField spec.routes[0].requestHeadersPolicy",
    );
    for (const place of [
      "framing.test/route",
      "framing.test/backend",
      "framing.gw.test/set",
      "framing.gw.test",
    ]) {
      const { headers } = await seen(envoys[0], `http://${place}`, { method: "POST", body: "four" });
      expect(
        Object.keys(framing).map((name) => headers[name.toLowerCase()]),
        place,
      ).toEqual(["4", undefined, undefined, undefined]);
    }
  });

  test("that backends trust is not set for another namespace's Service", async () => {
    const trusted = {
      "X-Forwarded-Client-Cert": "forged",
      X_Staff: "forged",
      "X-Peer": "forged",
      "X-Note": "forged",
    };
    const edit = modifying({ set: entries(trusted) });
    await deployRoutes(
      cluster,
      referenceGrant("web/granted", "HTTPRoute", "other", "Service"),
      httpRoute("other/granted", "edge/bound", "granted.gw.test", [
        rule("/own", "c", edit),
        { backendRefs: [{ namespace: "web", name: "a", port: 80 }], ...edit },
      ]),
    );
    const arrived = async (path) => {
      const { headers } = await seen(envoys[0], `http://granted.gw.test${path}`);
      return Object.keys(trusted).filter((name) => headers[name.toLowerCase()]);
    };
    expect(await arrived("/")).toEqual(["X-Note"]);
    expect(await arrived("/own")).toEqual(Object.keys(trusted));
  });

  test("that is removed reaches neither a mirror nor a retry, and a Host rewrite selects no other route", async () => {
    const [mirror, failing] = await Promise.all(
      ["web/mirror", "web/failing"].map((key) => cluster.backend(key)),
    );
    await deploy(
      cluster,
      site("other/victim", "victim.test", {}, [route("/", "c")]),
      site("web/mirrored", "mirrored.test", {}, [
        route("/", "a", {
          services: [
            { name: "failing", port: 80 },
            { name: "mirror", port: 80, mirror: true },
          ],
          retryPolicy: { count: 1 },
          ...setting({ Host: "victim.test", "X-Client": subject }),
        }),
      ]),
    );
    const forged = ["X-Staff", "X_Staff", "X-Peer", "X-Client", "X_Client", LONG_NAME.replaceAll("-", "_")];
    const headers = {
      ...Object.fromEntries(forged.map((name) => [name, "forged"])),
      "x-envoy-max-retries": "5",
    };
    for (const envoy of envoys) {
      const before = [failing.requests, mirror.requests];
      expect((await envoy.request("http://mirrored.test/?status=500", { headers })).backend).toBe("failing");
      await expect.poll(() => [failing.requests, mirror.requests]).toEqual([before[0] + 2, before[1] + 1]);
      expect(JSON.stringify([failing.lastHeaders, mirror.lastHeaders])).not.toContain("forged");
    }
  });
});

test.for([
  ["drop", 200],
  ["reject", 400],
])("headers-with-underscores: %s keeps every such header from the backend", async ([choice, status]) => {
  await cluster.stopFleet();
  const config = { network: { "headers-with-underscores": choice } };
  const envoy = await cluster.envoy(await cluster.controller({ flags: [ALONE], config }).start()).start();
  await deploy(
    cluster,
    site("web/strict", "strict.test", { tls }, [route("/", "a", { permitInsecure: true })]),
  );
  for (const url of ["http://strict.test", "https://strict.test"]) {
    await expectOutcomes(envoy, { [url]: "a" });
    const answer = await envoy.request(url, { headers: { My_Own: "forged" } });
    expect([answer.status, answer.body.includes("forged")]).toEqual([status, false]);
  }
});
