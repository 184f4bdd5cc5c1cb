/* The admission webhook, through the real kubectl and API server. test/cases/webhook.test.ts has the details of its answers. */
import { X509Certificate } from "node:crypto";
import { dirname } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { issueCertificate } from "../../src/pki/issue.ts";
import { type Controller, run } from "../cluster/bulkhead.ts";
import type { Envoy } from "../cluster/envoy.ts";
import { gateway, httpRoute, parent, rule } from "../cluster/gateway-objects.ts";
import {
  httpProxy,
  include,
  ingress,
  ingressPath,
  object,
  root,
  route,
  routePolicy,
  tlsSecret,
} from "../cluster/objects.ts";
import { freePort } from "../cluster/process.ts";
import { programPath } from "../cluster/programs.ts";
import { asYaml, useFiles } from "../support/files.ts";
import { deploy, eventually, useCluster } from "../support/stage.ts";
import { CONFIGURATIONS, post, registrationIn, reviewOf, webhookFlags } from "../support/webhook.ts";

const cluster = useCluster();
const write = useFiles();
const [port, followersPort] = [freePort(), freePort()];
const config = { gateway: { gatewayRef: parent("edge/public") } };

const cart = (routes: object[]) => httpProxy("shop/cart", { routes });
const badRoute = route("/", "cart", { conditions: [{ regex: "/(" }] });
const site = root("edge/site", "site.test", { includes: [include("/shop", "shop/cart")] });
const badRegex = [{ path: { type: "RegularExpression", value: "/(" } }];
const broken = [
  cart([badRoute]),
  ingress("shop/wiki", "wiki.test", [ingressPath("/(.*", "cart", "ImplementationSpecific")]),
  httpRoute("shop/api", "edge/public", "api.test", [rule("/", "cart", { matches: badRegex })]),
  routePolicy("shop/office", ["HTTPProxy/cart"], {
    ipAllowPolicy: [{ source: "Peer", cidr: "10.0.0.0/99" }],
  }),
];

/** On a loaded machine a check can take longer than the real deadline. */
const withTimeout = (seconds: number) =>
  [
    ["TIMEOUT_SECONDS = 3", `TIMEOUT_SECONDS = ${seconds}`],
    ["DEADLINE = 2000", `DEADLINE = ${(seconds - 1) * 1000}`],
  ].map(([replace, text]) => ({ file: "inspect/webhook/protocol.js", replace, with: text }));

let leader: Controller;
let envoy: Envoy;

async function kubectl(objects: object[], ...args: string[]) {
  const flags = [`--kubeconfig=${cluster.apiServer.kubeconfig()}`, `--cache-dir=${cluster.folder}/kubectl`];
  const file = write("objects.yaml", asYaml(...objects));
  const { code, stdout, stderr } = await run(programPath("kubectl"), [...args, ...flags, "-f", file]);
  return { code, stdout, said: stderr.split("\n").filter((line) => line && !line.includes("last-applied")) };
}

const dryRun = (...objects: object[]) => kubectl(objects, "apply", "--dry-run=server");
const untilSaying = (text: RegExp) =>
  eventually(async () => expect((await dryRun(broken[0])).said.join("\n")).toMatch(text));

beforeAll(async () => {
  await cluster.installGatewayApi("standard");
  await cluster.backend("shop/cart");
  await cluster.api.apply(gateway("edge/public"), site, cart([route("/", "cart")]));
  leader = await cluster
    .controller({ config, flags: webhookFlags("warn", port), faults: withTimeout(25) })
    .start();
  envoy = await cluster.envoy(leader).start();
  await deploy(cluster, site);
  await untilSaying(/^Warning.*regex/m);
});

test("a server-side dry run shows the faults of every API and whose traffic would change, and changes nothing", async () => {
  const own = tlsSecret("shop/tls", await cluster.certificate("secure.test"));
  await cluster.api.apply(own, { ...own, metadata: { namespace: "edge", name: "tls" } });
  const secure = (secretName: string) =>
    root(`shop/${secretName.replace("/", "-")}`, "secure.test", {
      tls: { secretName },
      routes: [route("/", "cart")],
    });
  const mistyped = httpRoute("shop/blog", "edge/pubilc", "blog.test", [rule("/", "cart")]);
  const { code, said } = await dryRun(...broken, mistyped, secure("tls"), secure("gone"));
  expect([code, said]).toMatchInlineSnapshot(`
    [
      0,
      [
        "Warning: HTTPProxy shop/cart: spec.routes[0].conditions[0].regex: this is not an RE2 regex (missing closing ): \`/(\`) [RouteError/PathMatchConditionsNotValid]",
        "Warning: HTTPProxy shop/cart: traffic for site.test (prefix /shop/) would change from shop/cart:80 to status 503",
        "Warning: HTTPProxy shop/cart: traffic for site.test (prefix /shop) would change from status 404 to status 503",
        "Warning: Ingress shop/wiki: spec.rules[0].http.paths[0].path: this is not an RE2 regex (missing closing ): \`/(.*\`) [RouteError/PathMatchConditionsNotValid]",
        "Warning: Ingress shop/wiki: traffic for wiki.test (prefix /) would change from status 404 to status 503",
        "Warning: HTTPRoute shop/api: spec.rules[0].matches[0].path.value: this is not an RE2 regex (missing closing ): \`/(\`) [GatewayError/UnsupportedValue]",
        "Warning: HTTPRoute shop/api: traffic for api.test (prefix /) would change from status 404 to status 500",
        "Warning: RoutePolicy shop/office: spec.ipAllowPolicy[0].cidr: "10.0.0.0/99" is neither an address nor a range such as 10.0.0.0/8 [IPFilterError/InvalidCIDR]",
        "Warning: HTTPProxy shop/cart: spec.routes[0]: answers 5xx while spec.ipAllowPolicy[0].cidr of RoutePolicy shop/office does not work [RouteError/RoutePolicyNotValid]",
        "Warning: RoutePolicy shop/office: traffic for site.test (prefix /shop/) would change from shop/cart:80 to status 503",
        "Warning: HTTPRoute shop/blog: spec.parentRefs[0]: Gateway edge/pubilc does not exist; check the name [GatewayError/ParentNotFound]",
        "Warning: HTTPProxy shop/gone: spec.virtualhost.tls.secretName: Secret "shop/gone" cannot be used: it does not exist [TLSError/SecretNotValid]",
        "Warning: HTTPProxy shop/gone: traffic for secure.test (prefix /) would change from status 404 to shop/cart:80",
      ],
    ]
  `);

  expect((await kubectl([site], "delete", "--dry-run=server")).said).toContain(
    "Warning: HTTPProxy edge/site: some traffic of namespace shop would stop",
  );

  const [existing, missing] = [await dryRun(secure("edge/tls")), await dryRun(secure("edge/tlx"))];
  expect(existing.said[0]).toContain("not delegated");
  expect(missing.said.map((line) => line.replaceAll("tlx", "tls"))).toEqual(existing.said);
  expect((await envoy.request("http://site.test/shop/")).status).toBe(200);
});

test("every warning about a large object arrives whole", async () => {
  const routes = Array.from({ length: 200 }, (_, n) => route(`/${n}/${"é".repeat(200)}`, `gone-${n}`));
  const large = root("shop/large", "large.test", { routes });
  const { response } = JSON.parse((await post(await registrationIn(cluster), reviewOf(large))).body);
  const { said } = await kubectl([large], "create", "--dry-run=server");
  expect(said.length).toBeGreaterThan(8);
  expect(said).toEqual(response.warnings.map((line) => `Warning: ${line}`));
});

test("a caller that lacks the secret path gets nothing, and a bad body gets an error", async () => {
  const registration = await registrationIn(cluster);
  const answers = await Promise.all([
    post({ ...registration, url: `https://127.0.0.1:${port}/review/${"0".repeat(32)}` }, reviewOf(broken[0])),
    post(registration, "{"),
    post(registration, "{}"),
  ]);
  expect(answers.map(({ status, body }) => [status, body])).toEqual([
    [404, ""],
    [400, ""],
    [400, ""],
  ]);
  expect(leader.log).not.toContain(registration.url.slice(-32));
});

test("a certificate that is near its end is renewed under the same caBundle", async () => {
  const [configuration] = await cluster.api.list(CONFIGURATIONS);
  const registration = await registrationIn(cluster);
  const secret = object("v1", "Secret", "default/leader-elect-webhook", {});
  const { data } = await cluster.api.get(secret);
  const ca = { certificate: atob(data["ca.crt"]), key: atob(data["ca.key"]) };
  const aged = await issueCertificate(ca, {
    ipAddresses: ["127.0.0.1"],
    notAfter: new Date(Date.now() + 86_400_000),
  });
  const serialOf = (pem: string) => new X509Certificate(pem).serialNumber;
  await cluster.api.patch(secret, {
    data: { "server.crt": btoa(aged.certificate), "server.key": btoa(aged.key) },
  });
  // Otherwise it looks at the Secret once a minute.
  await cluster.api.send(
    "PATCH",
    `${CONFIGURATIONS}/${configuration.metadata.name}`,
    { metadata: { labels: { a: "b" } } },
    "application/merge-patch+json",
  );

  const older = [serialOf(atob(data["server.crt"])), serialOf(aged.certificate)];
  await expect.poll(async () => older.includes((await post(registration, "{}")).serial)).toBe(false);
  expect(await registrationIn(cluster)).toEqual(registration);
});

test("a follower answers too, and registers itself once it leads", async () => {
  const registration = await registrationIn(cluster);
  const follower = await cluster
    .controller({ config, flags: webhookFlags("refuse", followersPort), faults: withTimeout(6) })
    .start();
  const atFollower = { ...registration, url: registration.url.replace(`:${port}/`, `:${followersPort}/`) };
  await eventually(async () =>
    expect((await post(atFollower, reviewOf(broken[0]))).body).toContain('"allowed":false'),
  );
  expect(await registrationIn(cluster)).toEqual(registration);

  await leader.program.stop("SIGTERM");
  leader = follower;
  await untilSaying(/denied/);
  expect(await registrationIn(cluster)).toEqual(atFollower);
});

test("with `refuse`, only a write that adds an error fails, and none while the webhook is stuck or down", async () => {
  const refused = await kubectl(broken, "apply");
  expect([refused.code, refused.stdout]).toEqual([1, ""]);
  expect(refused.said.join("\n").match(/denied the request: \w+ shop\/\w+: spec/g)).toHaveLength(
    broken.length,
  );

  const old = root("shop/old", "old.test", { routes: [badRoute] });
  leader.program.signal("SIGSTOP");
  await cluster.api.apply(old);
  leader.program.signal("SIGCONT");

  const early = root("shop/early", "early.test", {
    tls: { secretName: "later" },
    routes: [route("/", "later")],
  });
  const edited = { ...old, spec: { ...old.spec, routes: [route("/new", "cart"), badRoute] } };
  const allowed = [
    await kubectl([early, edited], "apply"),
    await kubectl([old], "label", "team=shop"),
    await kubectl([old, site], "delete"),
  ];
  expect(allowed.map(({ code, said }) => [code, said.length > 0])).toEqual(Array(3).fill([0, true]));
  expect(await leader.metric('bulkhead_webhook_reviews_total{result="refused"}')).toBeGreaterThan(
    broken.length,
  );
  expect(await leader.metric("bulkhead_internal_errors_total")).toBe(0);

  await leader.program.stop("SIGTERM");
  expect(await dryRun(...broken)).toMatchObject({ code: 0, said: [] });
});

test("the administrator's certificate is followed as its files change, and a deleted configuration comes back", async () => {
  const issue = async () => {
    const { certificate, key } = await cluster.certificate("webhook", { ipAddresses: ["127.0.0.1"] });
    write("certs/tls.key", key);
    write("certs/tls.crt", certificate);
    return dirname(write("certs/ca.crt", cluster.ca.certificate));
  };
  await cluster
    .controller({ config, flags: [...webhookFlags("warn", port), `--webhook-cert-dir=${await issue()}`] })
    .start();
  await untilSaying(/^Warning.*regex/m);
  const before = await registrationIn(cluster);
  expect(atob(before.caBundle)).toBe(cluster.ca.certificate);
  const { serial } = await post(before, "{}");

  await issue();
  await cluster.api.send("DELETE", CONFIGURATIONS);
  await expect.poll(async () => (await post(before, "{}")).status).toBe(404);
  await expect.poll(async () => (await post(before, "{}")).serial).not.toBe(serial);
  await untilSaying(/^Warning.*regex/m);
});
