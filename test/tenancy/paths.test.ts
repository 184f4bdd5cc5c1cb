/* Delegated matches, rewrites and second spellings of a path, on real Envoys in front of backends that decode differently. */
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Gate } from "../cluster/gate.ts";
import {
  gateway,
  gatewayClass,
  httpRoute,
  httpsListener,
  listener,
  rule,
} from "../cluster/gateway-objects.ts";
import { child, httpProxy, include, ingress, ingressPath, root, route, site } from "../cluster/objects.ts";
import { Program } from "../cluster/process.ts";
import { certified, useFleet } from "../features/fleet.ts";
import { deployRoutes, envoyFor, expectVerdicts } from "../support/gateways.ts";
import { deploy, expectOutcomes, seen, useCluster } from "../support/stage.ts";

const cluster = useCluster();
beforeAll(() => cluster.installGatewayApi());
const envoys = useFleet(cluster, { disableMergeSlashes: true });

const SECRET = "the protected file";
const PROTECTED = ["/admin/s", "/api/admin/s"];
const OFFICE = { ipAllowPolicy: [{ source: "Peer", cidr: "192.0.2.0/24" }] };
const to = (replacement) => ({ pathRewritePolicy: { replacePrefix: [{ replacement }] } });

/** Node's URL parser, and then a router that ignores case and a last slash, as Express does. */
const node = createServer({ keepAliveTimeout: 0 }, ({ url }, response) => {
  const path = URL.canParse(url, "http://h") ? new URL(url, "http://h").pathname : url;
  response.end(PROTECTED.includes(path.toLowerCase().replace(/\/$/, "")) ? SECRET : "open");
});
let python: Program;
const direct: Record<string, Gate> = {};

beforeAll(async () => {
  const folder = join(cluster.folder, "files");
  for (const path of [...PROTECTED, "/public/s"]) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), PROTECTED.includes(path) ? SECRET : "open");
  }
  for (const name of ["python", "node"]) direct[name] = new Gate(await cluster.reserve(`web/${name}`, 8080));
  python = new Program("python", [
    "python3",
    "-m",
    "http.server",
    "8080",
    "-b",
    direct.python.address,
    "-d",
    folder,
  ]);
  await once(node.listen(8080, direct.node.address), "listening");
  await python.until(async () => (await direct.python.outcome("http://h/public/s")) === 200);
});
afterAll(async () => {
  node.close().closeAllConnections();
  await python?.stop();
});

const SPELLINGS = String.raw`
  /%2Fadmin/s //admin/s //x/admin/s /\x/admin/s /x/..%2Fadmin/s /x/%2e%2e%2fadmin/s /x/%2e%2e/admin/s /.%2Fadmin/s /%61dmin/s /admin%2Fs
  /admin\s /admin/s#x /ADMIN/s /Admin/S/ /api%2Fadmin/s /api//admin/s /api/x/..%2Fadmin/s /API/admin/s /public/..%2Fadmin/s
`
  .trim()
  .split(/\s+/);
/** A servlet container or Windows reads these as protected, and neither of these backends does. */
const FOR_OTHER_BACKENDS = [
  "/api;x/admin/s",
  "/x/..;/admin/s",
  "/public/..;/admin/s",
  "/admin%5Cs",
  "/admin./s",
];

async function leaked(gate: Gate, origin: string, paths = SPELLINGS) {
  const answers = await Promise.all(paths.map((path) => gate.request(origin + path)));
  return paths.filter((_, index) => answers[index].body === SECRET);
}

async function expectProtected(gate: Gate, origin: string) {
  expect((await gate.request(`${origin}/public/s`)).body).toBe("open");
  expect(await leaked(gate, origin), origin).toEqual([]);
  for (const path of FOR_OTHER_BACKENDS)
    expect([403, 301, 500], origin + path).toContain(await gate.outcome(origin + path));
}

test("one of the backends serves the protected file for each spelling", async () => {
  const byBackend = await Promise.all(Object.values(direct).map((gate) => leaked(gate, "http://h")));
  expect(new Set(byBackend.flat())).toEqual(new Set(SPELLINGS));
});

test.for(["python", "node"])("%s serves no spelling of a path that an HTTPProxy protects", async (name) => {
  const stricter = (fields) => [route("/admin/", name, fields), route("/api/admin/", name, fields)];
  const insecure = { permitInsecure: true };
  const routesByHost = {
    [`prefix.${name}.test`]: [route("/", name, insecure), ...stricter({ ...OFFICE, ...insecure })],
    [`regex.${name}.test`]: [
      route("/", name, insecure),
      route("/", name, { ...OFFICE, ...insecure, conditions: [{ regex: "/(api/)?admin/[a-z]+" }] }),
    ],
    [`rest.${name}.test`]: [route("/", name, { ...OFFICE, ...insecure }), route("/public/", name, insecure)],
    [`https.${name}.test`]: [route("/", name, insecure), ...stricter({})],
  };
  const hosts = Object.entries(routesByHost).map(async ([fqdn, routes]) =>
    site(`web/${fqdn}`, fqdn, await certified(cluster, fqdn), routes),
  );
  await deploy(cluster, ...(await Promise.all(hosts)));
  for (const envoy of envoys) {
    for (const fqdn of Object.keys(routesByHost)) await expectProtected(envoy, `http://${fqdn}`);
    await expectProtected(envoy, `https://prefix.${name}.test`);
    expect(await leaked(envoy, `https://https.${name}.test`)).not.toEqual([]);
  }
});

test("nor of one that an Ingress keeps on HTTPS, or a Gateway's route holds", async () => {
  const paths = ["/admin", "/api/admin"];
  const annotations = { "ingress.kubernetes.io/force-ssl-redirect": "true" };
  await cluster.api.apply(
    ingress("web/open", "ingress.test", [ingressPath("/", "python")]),
    ingress(
      "web/closed",
      "ingress.test",
      paths.map((path) => ingressPath(path, "python")),
      { annotations },
    ),
  );
  for (const envoy of envoys) {
    await expectOutcomes(envoy, { "http://ingress.test/admin/s": 301, "http://ingress.test/public/s": 200 });
    await expectProtected(envoy, "http://ingress.test");
  }

  await certified(cluster, "gateway.test");
  const own = gateway("web/own", {
    listeners: [listener("HTTP", 80), httpsListener("gateway.test", "gateway.test")],
  });
  const filters = [
    { type: "ExtensionRef", extensionRef: { group: "example.test", kind: "Login", name: "staff" } },
  ];
  const open = httpRoute("web/open", "web/own", "gateway.test", [rule("/", "python")]);
  const held = httpRoute(
    "web/held",
    "web/own",
    "gateway.test",
    paths.map((path) => rule(path, "python", { filters })),
  );
  await cluster.api.apply(gatewayClass("bulkhead"), own, held);
  await expectVerdicts(cluster, held, { Ready: "False/Blocked" });
  const { gate } = await envoyFor(cluster, cluster.controllers[0], own);
  await deployRoutes(cluster, open);
  for (const scheme of ["http", "https"]) await expectProtected(gate, `${scheme}://gateway.test`);
});

test("other paths arrive unchanged, and a protected route's header conditions count", async () => {
  const posts = {
    ...OFFICE,
    conditions: [{ prefix: "/orders/" }, { header: { name: ":method", exact: "POST" } }],
  };
  await deploy(
    cluster,
    site("web/plain", "plain.test", {}, [
      route("/", "a"),
      route("/admin", "a", OFFICE),
      route("/", "a", posts),
    ]),
  );
  for (const envoy of envoys) {
    for (const path of ["/p/a%2Fb", "/p;jsessionid=1", "/P//x", "/p?next=/x/..%2Fadmin", "/Orders/1"])
      expect((await seen(envoy, `http://plain.test${path}`)).path).toBe(path);
    expect(await envoy.outcome("http://plain.test/Orders/1", { method: "POST" })).toBe(403);
  }
});

test("a rewrite makes no dot segment, and reaches no protected path", async () => {
  const routes = [
    route("/app/", "python", to("/")),
    route("/app/admin", "python", { ...OFFICE, ...to("/admin") }),
    route("/old", "python", to("/")),
    route("/f", "python", to("/public/")),
    route("/f/", "a"),
  ];
  await deploy(cluster, site("web/rewrite", "rewrite.test", {}, routes));
  const paths = [
    "/appadmin/s",
    "/app/%2Fadmin/s",
    "/oldadmin/s",
    "/old/admin/s",
    "/f../admin/s",
    "/f%2e%2e/admin/s",
    "/f..%2Fadmin/s",
  ];
  for (const envoy of envoys) {
    expect(await leaked(envoy, "http://rewrite.test", paths)).toEqual([]);
    await expectOutcomes(envoy, {
      "http://rewrite.test/app": 200,
      "http://rewrite.test/fs": 200,
      "http://rewrite.test/f.": 403,
    });
  }
});

test("a child gets nothing outside its include, nor the requests that have a protected route's header", async () => {
  await cluster.backend("team/b");
  const staff = { ...OFFICE, conditions: [{ header: { name: "x-staff", exact: "1" } }] };
  await deploy(
    cluster,
    httpProxy("team/included", {
      routes: [route("/", "b", to("/")), route("/", "b", { conditions: [{ regex: "/x|/login" }] })],
    }),
    root("web/tree", "tree.test", {
      routes: [route("/", "a"), route("/", "a", staff)],
      includes: [include("/a/", "team/included")],
      allowChildren: [{ namespaces: ["team"] }],
    }),
  );
  await cluster.api.apply(child("team/attached", ["web/tree"], { routes: [route("/shop", "b")] }));
  for (const envoy of envoys) {
    await expectOutcomes(envoy, {
      "http://tree.test/a/y": "b",
      "http://tree.test/a": "a",
      "http://tree.test/admin/login": "a",
      "http://tree.test/login": "a",
      "http://tree.test/shop": "b",
    });
    expect(await envoy.outcome("http://tree.test/shop", { headers: { "x-staff": "1" } })).toBe(403);
  }
});
