/* `check --cluster` and `explain` on a live API server. */
import { readFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { bulkhead } from "../cluster/bulkhead.ts";
import { httpProxy, include, object, root, route, service, tlsSecret } from "../cluster/objects.ts";
import { asYaml, useFiles } from "../support/files.ts";
import { ALONE, resourceVersions, until, useCluster } from "../support/stage.ts";

const cluster = useCluster();
const write = useFiles();
const site = (more = {}) =>
  root("edge/site", "site.test", {
    tls: { secretName: "tls" },
    routes: [route("/", "home")],
    includes: [include("/shop", "shop/shop")],
    ...more,
  });
const shop = (routes, metadata?) => httpProxy("shop/shop", { routes }, metadata);

beforeAll(async () => {
  for (const key of ["edge/home", "shop/a", "shop/b"]) await cluster.backend(key);
  await cluster.api.apply(
    tlsSecret("edge/tls", await cluster.certificate("site.test")),
    site(),
    shop([route("/", "a"), route("/old", "a"), route("/cart", "a")]),
  );
});

async function run(command: string, objects: object[], ...flags: string[]) {
  const files =
    objects.length > 0
      ? [...(command === "explain" ? ["-f"] : []), write("edit.yaml", asYaml(...objects))]
      : [];
  const { code, stdout, stderr } = await bulkhead(
    command,
    "--cluster",
    `--kubeconfig=${cluster.apiServer.kubeconfig()}`,
    "-o",
    "json",
    ...files,
    ...flags,
  );
  return { code, stderr, ...(stdout && JSON.parse(stdout)) };
}

const radius = ({ blastRadius }) =>
  blastRadius.map(({ change, host, route: part, namespaces }) => `${change} ${host} ${part} [${namespaces}]`);

test("the blast radius names what would start, stop and change, and nothing is written", async () => {
  const before = await resourceVersions(cluster);
  const result = await run("check", [
    shop([route("/", "a"), route("/new", "b"), route("/cart", "b")]),
    root("shop/fresh", "fresh.test", { routes: [route("/", "a")] }),
  ]);
  expect([result.code, result.findings]).toEqual([0, []]);
  expect(radius(result)).toEqual([
    "start fresh.test prefix / [shop]",
    "change site.test prefix /shop/cart [shop]",
    "start site.test prefix /shop/new [shop]",
    "stop site.test prefix /shop/old [shop]",
  ]);
  expect(result.blastRadius[1]).toMatchObject({
    before: expect.stringContaining("shop/a:80"),
    after: expect.stringContaining("shop/b:80"),
  });
  expect(await resourceVersions(cluster)).toEqual(before);
});

test("applying what is there changes nothing", async () => {
  expect(radius(await run("check", [site(), service("shop/a")]))).toEqual([]);
});

test("harm to other namespaces shows, as traffic and as their new problems", async () => {
  const cut = await run("check", [site({ includes: [] })]);
  expect(radius(cut)).toEqual(
    ["", "/cart", "/old"].map((end) => `stop site.test prefix /shop${end || "/"} [edge,shop]`),
  );
  expect([cut.code, cut.findings]).toMatchObject([
    1,
    [{ object: "HTTPProxy shop/shop", code: "Orphaned/Orphaned" }],
  ]);
  const misspelt = await run("check", [site({ tls: { secretName: "tsl" } })]);
  expect(radius(misspelt)).toEqual(["stop site.test HTTPS [edge,shop]"]);
  expect(misspelt.findings[0]).toMatchObject({
    code: "TLSError/SecretNotValid",
    cost: "site.test refuses HTTPS connections",
  });
  expect(radius(await run("check", [tlsSecret("edge/tls", await cluster.certificate("site.test"))]))).toEqual(
    ["change site.test HTTPS [edge,shop]"],
  );
});

test("a new root cannot take a host, whatever its name", async () => {
  const result = await run("check", [
    root("a/a", "site.test", { routes: [{ directResponsePolicy: { statusCode: 200 } }] }),
  ]);
  expect([radius(result), result.findings[0].code]).toEqual([[], "VirtualHostError/DuplicateVhost"]);
});

test("explain reads the cluster, and files over it", async () => {
  const backendOf = async (objects) =>
    (await run("explain", objects, "https://site.test/shop/cart")).answers[0].backend;
  expect(await backendOf([])).toMatchObject({ service: "a", hasEndpoints: true });
  expect(await backendOf([shop([route("/", "b")])])).toMatchObject({ service: "b" });
});

test("a user who may not read Secrets gets a warning, and one who may read nothing gets exit code 2", async () => {
  await cluster.kubectl("create", "serviceaccount", "author");
  const token = (await cluster.kubectl("create", "token", "author")).trim();
  const path = write(
    "kubeconfig",
    readFileSync(cluster.apiServer.kubeconfig(), "utf8").replace(cluster.apiServer.token, token),
  );
  expect(await run("check", [site()], `--kubeconfig=${path}`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("you may not list"),
  });
  await cluster.kubectl(
    "create",
    "clusterrole",
    "author",
    "--verb=list",
    "--resource=httpproxies,services,endpointslices",
  );
  await cluster.kubectl(
    "create",
    "clusterrolebinding",
    "author",
    "--clusterrole=author",
    "--serviceaccount=default:author",
  );
  await expect.poll(async () => (await run("check", [site()], `--kubeconfig=${path}`)).code).toBe(0);
  const { findings } = await run("check", [site()], `--kubeconfig=${path}`);
  expect(findings.map(({ message }) => message)).toContain(
    "you may not read some Secrets, so they are assumed to be valid",
  );
});

test("the audit reports faults, hosts that go live, backends that turn to TLS and what would not be Ready", async () => {
  const checked = { services: [{ name: "a", port: 80, validation: { caSecret: "ca", subjectName: "a" } }] };
  const objects = [
    root("shop/offline", "offline.test", { routes: [route("/", "a"), route("no-slash", "a")] }),
    root("shop/online", "online.test", { routes: [route("/", "a"), route("/x", "missing")] }),
    ...["shop/twin-1", "shop/twin-2"].map((key) => root(key, "twin.test", { routes: [route("/", "a")] })),
    root("shop/checked", "checked.test", { routes: [checked] }),
    object("v1", "Secret", "shop/ca", { stringData: { "ca.crt": cluster.ca.certificate } }),
    root("shop/unready", "unready.test", { routes: [route("/", "empty")] }),
    service("shop/empty"),
  ];
  for (const one of objects) await cluster.api.apply(one);
  const { code, findings } = await run("check", []);
  expect([code, findings.map((one) => `${one.object.split("/")[1]} ${one.code.split("/")[1]}`)]).toEqual([
    1,
    [
      "checked TurnsToTLS",
      "offline PathMatchConditionsNotValid",
      "offline GoesLive",
      "offline NotReady",
      "online ServiceUnresolvedReference",
      "online NotReady",
      "twin-1 GoesLive",
      "twin-2 DuplicateVhost",
      "twin-2 NotReady",
      "unready NotReady",
    ],
  ]);
  await cluster.api.delete(...objects);
});

test("an edit that would fall back costs no traffic", async () => {
  const annotations = { "bulkhead.dev/on-invalid": "FallBack" };
  const fallingBack = shop([route("/", "a")], { annotations });
  await cluster.envoy(await cluster.controller({ flags: [ALONE] }).start()).start();
  await cluster.api.apply(fallingBack);
  await until(cluster, fallingBack, "True/Ready");
  const result = await run(
    "check",
    [shop([route("/", "missing")], { annotations })],
    "--controller-namespace=default",
  );
  expect([radius(result), result.findings[0].cost]).toEqual([[], expect.stringContaining("keeps serving")]);
});
