/* Access control, on the default Envoy and the oldest. */
import { Agent } from "node:https";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createCa, issueCertificate } from "../../src/pki/issue.ts";
import { caSecret, child, object, route, site } from "../cluster/objects.ts";
import { GATEWAY } from "../cluster/sandbox.ts";
import { authorizer, httpAuthorizer } from "../servers/small.ts";
import { crlSecret, signer } from "../support/credentials.ts";
import {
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
const envoys = useFleet(cluster, { network: { "num-trusted-hops": 1 } });
const peer = (cidr) => [{ source: "Peer", cidr }];

test("an IP filter of a route replaces its host's, and a broken one closes only what it protects", async () => {
  const routes = [
    route("/", "a"),
    route("/peer", "a", { ipAllowPolicy: peer(GATEWAY) }),
    route("/remote", "a", { ipAllowPolicy: [{ source: "Remote", cidr: "192.0.2.0/24" }] }),
  ];
  await deploy(cluster, site("web/ip", "ip.test", { ipDenyPolicy: peer("10.0.0.0/8") }, routes));
  await cluster.api.apply(site("web/ip-broken", "ip-broken.test", { ipDenyPolicy: peer("10/8") }, routes));
  for (const envoy of envoys) {
    await expectOutcomes(envoy, {
      "http://ip.test": 403,
      "http://ip.test/peer": "a",
      "http://ip.test/remote": 403,
      "http://ip-broken.test": 503,
      "http://ip-broken.test/peer": "a",
    });
    expect(
      await envoy.outcome("http://ip.test/remote", { headers: { "x-forwarded-for": "192.0.2.9" } }),
    ).toBe("a");
  }
});

test("a host's local limit is one bucket for its routes, and a route's is its own", async () => {
  const own = {
    local: {
      requests: 1,
      unit: "hour",
      responseStatusCode: 503,
      responseHeadersToAdd: [{ name: "x-why", value: "100% full" }],
    },
  };
  await deploy(
    cluster,
    site("web/local", "local.test", { rateLimitPolicy: { local: { requests: 2, burst: 1, unit: "hour" } } }, [
      route("/", "a"),
      route("/b", "b"),
      route("/own", "a", { rateLimitPolicy: own }),
    ]),
  );
  for (const envoy of envoys) {
    expect([
      await countOutcomes(envoy, "http://local.test", 2),
      await countOutcomes(envoy, "http://local.test/b", 2),
    ]).toEqual([{ a: 2 }, { b: 1, 429: 1 }]);
    expect(await envoy.outcome("http://local.test/own")).toBe("a");
    expect(await envoy.request("http://local.test/own")).toMatchObject({
      status: 503,
      headers: { "x-why": "100% full" },
    });
  }
});

describe("JWT", () => {
  const [staff, robots] = [signer(), signer()];
  const local = { name: "__proto__", localJWKS: { secretName: "keys", key: "jwks.json" }, forwardJWT: true };
  const keys = ({ keySet }) => object("v1", "Secret", "web/keys", { data: { "jwks.json": btoa(keySet) } });

  test("each route needs the token of its provider, whose keys are fetched or kept in a Secret", async () => {
    const keyServer = await cluster.pod("keys", { tls: await cluster.certificate("keys") });
    keyServer.pages.set("/jwks", staff.keySet);
    const remoteJWKS = {
      uri: `https://${keyServer.address}:8080/jwks`,
      timeout: "5s",
      validation: { caSecret: "ca", subjectName: "keys" },
    };
    const jwtProviders = [
      { name: "staff", default: true, issuer: "us", audiences: ["app"], remoteJWKS },
      local,
    ];
    const proxy = site("web/jwt", "jwt.test", { ...(await certified(cluster, "jwt.test")), jwtProviders }, [
      route("/", "a"),
      route("/robots", "b", { jwtVerificationPolicy: { require: local.name } }),
      route("/open", "b", { jwtVerificationPolicy: { disabled: true } }),
    ]);
    await deploy(cluster, caSecret("web/ca", cluster.ca), keys(robots), proxy);
    const good = { iss: "us", aud: "app" };
    for (const envoy of envoys) {
      await expectOutcomes(envoy, {
        "https://jwt.test": 401,
        "https://jwt.test/robots": 401,
        "https://jwt.test/open": "b",
      });
      expect(
        (await seen(envoy, "https://jwt.test", staff.bearing(good))).headers.authorization,
      ).toBeUndefined();
      expect(
        (await seen(envoy, "https://jwt.test/robots", robots.bearing({}))).headers.authorization,
      ).toMatch(/^Bearer /);
      const wrong = [
        robots.bearing(good),
        staff.bearing({ ...good, iss: "them" }),
        staff.bearing({ ...good, aud: "other" }),
      ];
      expect(await Promise.all(wrong.map((token) => envoy.outcome("https://jwt.test", token)))).toEqual([
        401, 401, 403,
      ]);
    }

    await cluster.api.apply(keys({ keySet: '{"keys": [{"kty": "RSA"}]}' }));
    await expectOutcomes(envoys[0], {
      "https://jwt.test/robots": 503,
      "https://jwt.test/open": "b",
      "https://jwt.test": 401,
    });
    await expect
      .poll(() => reportedProblems(cluster, proxy))
      .toEqual(["LocalJWKSInvalid spec.virtualhost.jwtProviders[1].localJWKS.key"]);
  });
});

describe("client certificates", () => {
  const as = ({ certificate: cert, key }) => ({ cert, key });

  const revoking = (key, client, entry) => crlSecret(key, cluster.ca, client, entry);

  test("a CRL that Envoy rejects costs its own host and not those with the same certificate, until it is fixed", async () => {
    const [kim, lee] = await Promise.all(["kim", "lee"].map((name) => cluster.certificate(name)));
    const shared = await certified(cluster, "shared.test");
    const picky = site(
      "web/picky",
      "picky.test",
      { tls: { ...shared.tls, clientValidation: { caSecret: "ca", crlSecret: "odd" } } },
      [route("/", "a")],
    );
    // With no reason the entry has an empty list of extensions, which Node reads and Envoy does not.
    await deploy(
      cluster,
      caSecret("web/ca", cluster.ca),
      await revoking("web/odd", lee, {}),
      site("web/shared", "shared.test", shared, [route("/", "a")]),
    );
    await cluster.api.apply(picky);
    await until(cluster, picky, "False/Failed");
    const newcomer = await cluster.envoy(cluster.controllers[0]).start();
    for (const envoy of [...envoys, newcomer])
      expect([
        await envoy.outcome("https://shared.test"),
        await envoy.outcome("https://picky.test", as(kim)),
      ]).toEqual(["a", 0]);
    await deploy(cluster, await revoking("web/odd", lee, { reason: 1 }), picky);
    for (const envoy of envoys)
      expect([
        await envoy.outcome("https://picky.test", as(kim)),
        await envoy.outcome("https://picky.test", as(lee)),
      ]).toEqual(["a", 0]);
  });

  test("one is required, optional, unverified or revoked, and the backend learns of it only from Envoy", async () => {
    const [kim, lee] = await Promise.all(["kim", "lee"].map((name) => cluster.certificate(name)));
    const stranger = await issueCertificate(await createCa("other"), { commonName: "stranger" });
    const kinds = {
      needed: { caSecret: "ca", forwardClientCertificate: { subject: true, dns: true } },
      optional: { caSecret: "ca", optionalClientCertificate: true },
      unjudged: { skipClientCertValidation: true },
      revoking: { caSecret: "ca", crlSecret: "crl", crlOnlyVerifyLeafCert: true },
    };
    const proxies = await Promise.all(
      Object.entries(kinds).map(async ([name, clientValidation]) =>
        site(`web/${name}`, `${name}.test`, await certified(cluster, `${name}.test`, { clientValidation }), [
          route("/", "a"),
        ]),
      ),
    );
    await deploy(
      cluster,
      caSecret("web/ca", cluster.ca),
      await revoking("web/crl", lee, { reason: 1 }),
      ...proxies,
    );

    for (const envoy of envoys) {
      const row = (name) =>
        Promise.all(
          [{}, as(kim), as(lee), as(stranger)].map((client) => envoy.outcome(`https://${name}.test`, client)),
        );
      expect(await Promise.all(Object.keys(kinds).map(row))).toEqual([
        [0, "a", "a", 0],
        ["a", "a", "a", 0],
        ["a", "a", "a", "a"],
        [0, "a", 0, 0],
      ]);
      const forwarded = async (name) =>
        (
          await seen(envoy, `https://${name}.test`, {
            ...as(kim),
            headers: { "x-forwarded-client-cert": "forged" },
          })
        ).headers["x-forwarded-client-cert"];
      expect([await forwarded("needed"), await forwarded("optional")]).toEqual([
        expect.stringMatching(/^Hash=\w+;Subject="CN=kim";DNS=kim$/),
        undefined,
      ]);
    }
  });
});

describe("a host's authorization", () => {
  let stop: () => void;
  beforeAll(async () => {
    stop = await authorizer(cluster, "auth/door");
  });
  afterAll(() => stop());
  const extAuthz = { extensionRef: { namespace: "auth", name: "door" }, responseTimeout: "10s" };
  const known = (headers = {}) => ({ headers: { authorization: "door", ...headers } });
  const protectedSite = async (name, authorization, routes = [route("/", "a")]) =>
    site(
      `web/${name}`,
      `${name}.test`,
      { ...(await certified(cluster, `${name}.test`)), authorization },
      routes,
    );

  test("the server decides with the context and the body, except where a route is exempt", async () => {
    await deploy(
      cluster,
      await protectedSite(
        "auth",
        {
          ...extAuthz,
          authPolicy: { context: { team: "web", tier: "host" } },
          withRequestBody: { maxRequestBytes: 8 },
        },
        [
          route("/", "a", { authPolicy: { context: { tier: "route" } } }),
          route("/login", "b", { authPolicy: { disabled: true } }),
          route("/both", "b", { permitInsecure: true }),
          { conditions: [{ prefix: "/direct" }], directResponsePolicy: { statusCode: 204 } },
        ],
      ),
    );
    for (const envoy of envoys) {
      await expectOutcomes(envoy, {
        "https://auth.test": 401,
        "http://auth.test": 301,
        "https://auth.test/login": "b",
        "https://auth.test/both": 401,
        "http://auth.test/both": "b",
        "https://auth.test/direct": 401,
      });
      const { headers } = await seen(envoy, "https://auth.test", {
        ...known(),
        method: "POST",
        body: "short",
      });
      expect(JSON.parse(headers["x-door"])).toMatchObject({
        context: { team: "web", tier: "route" },
        body: "short",
      });
      expect(
        await envoy.outcome("https://auth.test", { ...known(), method: "POST", body: "far too long" }),
      ).toBe(413);
    }
  });

  test("a server that is late lets nobody in, unless it may fail open", async () => {
    await deploy(
      cluster,
      await protectedSite("late", { ...extAuthz, responseTimeout: "50ms" }),
      await protectedSite("lax", { ...extAuthz, responseTimeout: "50ms", failOpen: true }),
    );
    const late = known({ "x-delay": "5000" });
    for (const envoy of envoys)
      expect([
        await envoy.outcome("https://late.test", late),
        await envoy.outcome("https://lax.test", late),
      ]).toEqual([403, "a"]);
  });

  test("its headers may choose another route, whose IP filter then applies", async () => {
    const forRole = (role, more) =>
      route("/", "b", { conditions: [{ header: { name: "x-role", exact: role } }], ...more });
    await deploy(
      cluster,
      await protectedSite("roles", extAuthz, [
        route("/", "a"),
        forRole("staff"),
        forRole("admin", { ipAllowPolicy: peer("192.0.2.1") }),
      ]),
    );
    for (const envoy of envoys) {
      expect(
        await Promise.all(
          ["guest", "staff", "admin"].map((role) =>
            envoy.outcome("https://roles.test", known({ "x-grant": `x-role=${role}` })),
          ),
        ),
      ).toEqual(["a", "b", 403]);
    }
  });

  test("one over HTTP sees, and passes on, only the listed headers", async () => {
    await httpAuthorizer(cluster, "web/gate");
    const httpSettings = {
      pathPrefix: "/check",
      allowedAuthorizationHeaders: [{ prefix: "X-Shown" }],
      allowedUpstreamHeaders: [{ exact: "x-user" }],
    };
    await deploy(
      cluster,
      await protectedSite("forward", {
        extensionRef: { name: "gate" },
        serviceType: "http",
        httpSettings,
        responseTimeout: "10s",
      }),
    );
    for (const envoy of envoys) {
      expect(await envoy.outcome("https://forward.test")).toBe(401);
      const { headers } = await seen(envoy, "https://forward.test/page", {
        headers: { authorization: "gate", "x-shown-1": "1", "x-hidden": "1" },
      });
      const { url, names } = JSON.parse(headers["x-user"]);
      expect([url, names.includes("x-shown-1"), names.includes("x-hidden"), headers["x-private"]]).toEqual([
        "/check/page",
        true,
        false,
        undefined,
      ]);
    }
  });

  test("a connection opened before authorization was added cannot bypass it, and other hosts keep theirs", async () => {
    await deploy(
      cluster,
      await protectedSite("later", undefined),
      await protectedSite("bystander", undefined),
    );
    for (const [index, envoy] of envoys.entries()) {
      await deploy(cluster, await protectedSite("later", undefined));
      const agent = new Agent({ keepAlive: true });
      expect([
        await envoy.outcome("https://later.test", { agent }),
        await envoy.outcome("https://bystander.test", { agent }),
      ]).toEqual(["a", "a"]);
      const opened = await envoy.stat("listener.*8443.downstream_cx_total");
      await deploy(cluster, await protectedSite("later", { ...extAuthz, failOpen: index > 0 }));
      expect([
        await envoy.outcome("https://later.test", { agent }),
        await envoy.outcome("https://bystander.test", { agent }),
      ]).toEqual([421, "a"]);
      expect(await envoy.stat("listener.*8443.downstream_cx_total")).toBe(opened);
      expect(await envoy.outcome("https://later.test")).toBe(401);
      agent.destroy();
    }
  });

  test("one that is missing, or has no TLS, closes the routes that it protects and no others", async () => {
    const routes = [route("/", "a"), route("/login", "b", { authPolicy: { disabled: true } })];
    const [missing, plain] = [
      await protectedSite("missing", { extensionRef: { name: "nobody" }, failOpen: true }, routes),
      site("web/plain", "plain.test", { authorization: extAuthz }, routes),
    ];
    await cluster.api.apply(missing, plain);
    await expectOutcomes(envoys[0], {
      "https://missing.test": 503,
      "https://missing.test/login": "b",
      "http://plain.test": 503,
      "http://plain.test/login": "b",
    });
    expect([await reportedProblems(cluster, missing), await reportedProblems(cluster, plain)]).toEqual([
      ["ExtensionServiceNotFound spec.virtualhost.authorization.extensionRef"],
      ["AuthNotPermitted spec.virtualhost.authorization"],
    ]);
  });

  test("a child from another namespace cannot switch it off under its parent's route", async () => {
    const parent = await protectedSite("parent", extAuthz);
    const intruder = child("team/intruder", ["web/parent"], {
      routes: [
        {
          conditions: [{ prefix: "/x" }],
          directResponsePolicy: { statusCode: 204 },
          authPolicy: { disabled: true },
        },
      ],
    });
    await deploy(cluster, { ...parent, spec: { ...parent.spec, allowChildren: [{ namespaces: ["team"] }] } });
    await cluster.api.apply(intruder);
    expect(await reportedProblems(cluster, intruder)).toEqual(["UnderStricterGuard spec.routes[0]"]);
    expect(await envoys[0].outcome("https://parent.test/x")).toBe(401);
  });
});
