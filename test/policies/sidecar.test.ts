/* Passwords and keys beyond the table: the sidecar's life, several policies on a route, and where secrets must not show. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { bulkhead, type Controller } from "../cluster/bulkhead.ts";
import type { Envoy } from "../cluster/envoy.ts";
import { root, route, routePolicy } from "../cluster/objects.ts";
import {
  COSTLY_HASH,
  HASHES,
  htpasswd,
  ODD_HASHES,
  ODD_PASSWORD,
  opaqueSecret,
  signedIn,
} from "../support/passwords.ts";
import { ALONE, eventually, useCluster } from "../support/stage.ts";

const cluster = useCluster();
let controller: Controller;
let envoy: Envoy;
/** Its bootstrap is as a release before the sidecar wrote it. */
let older: Envoy;
let manager: string;

const KEY = "k-7f3a9c";
const accessLog = () => join(cluster.folder, "access.log");
const basicAuth = (secretName: string) => ({ basicAuth: { secretName } });
const users = (key: string, hashes: Record<string, string>) => opaqueSecret(key, { auth: htpasswd(hashes) });

function site(namespace: string, name: string, ...specs: object[]) {
  return [
    ...specs.map((spec, index) => routePolicy(`${namespace}/${name}-${index}`, [`HTTPProxy/${name}`], spec)),
    root(`${namespace}/${name}`, `${name}.test`, { routes: [route("/", "app")] }),
  ];
}

beforeAll(async () => {
  await Promise.all(["shop/app", "loud/app"].map((key) => cluster.backend(key)));
  await cluster.api.apply(
    users("shop/staff", { ann: HASHES.bcrypt2a, bob: HASHES.apr1, cat: HASHES.md5 }),
    users("shop/admins", { ann: HASHES.apr1, cat: HASHES.apr1, eve: HASHES.apr1 }),
    users("shop/sha", { ann: HASHES.sha, bob: HASHES.sha, eve: HASHES.sha }),
    users("shop/edited", { ann: HASHES.bcrypt2y }),
    users(
      "shop/many",
      Object.fromEntries(
        Array.from({ length: 1000 }, (_, index) => [String(index).padStart(38, "u"), HASHES.bcrypt2y]),
      ),
    ),
    ...site("shop", "many", basicAuth("many")),
    users("loud/staff", { ann: COSTLY_HASH }),
    opaqueSecret("shop/keys", { acme: KEY, globex: "k-other" }),
    opaqueSecret("shop/fewer-keys", { acme: KEY }),
    ...site("shop", "staff", basicAuth("staff")),
    ...site("shop", "sha", basicAuth("sha")),
    ...site("shop", "edited", basicAuth("edited")),
    ...site("shop", "all", basicAuth("staff"), basicAuth("sha"), basicAuth("admins")),
    ...site(
      "shop",
      "keys",
      ...["keys", "fewer-keys"].map((secretName) => ({
        apiKeyAuth: { secretName, keySources: [{ query: "key" }] },
      })),
    ),
    ...site("loud", "loud", basicAuth("staff")),
  );
  controller = await cluster
    .controller({ flags: [ALONE, "--debug", `--envoy-http-access-log=${accessLog()}`] })
    .start();
  const editBootstrap = ({ node, static_resources }) => {
    delete node.metadata["bulkhead.dev/sidecar"];
    static_resources.clusters = static_resources.clusters.filter(({ name }) => name !== "bulkhead-sidecar");
  };
  [envoy, older] = [cluster.envoy(controller), cluster.envoy(controller, { editBootstrap })];
  [manager] = await Promise.all([envoy.startSidecar(), envoy.start(), older.start()]);
});

const signIn = (host: string, user = "ann", password?: string) =>
  envoy.outcome(`http://${host}.test`, signedIn(user, password));

test("each of several policies must pass", async () => {
  expect(await Promise.all(["ann", "bob", "cat", "eve"].map((user) => signIn("all", user)))).toEqual([
    "app",
    401,
    401,
    401,
  ]);
  expect(await envoy.outcome(`http://keys.test/first?key=${KEY}`)).toBe("app");
  expect(await envoy.outcome("http://keys.test/?key=k-other")).toBe(401);
});

test("a page loads under a file of the largest size", async () => {
  const page = await Promise.all(Array.from({ length: 100 }, () => signIn("many", "999".padStart(38, "u"))));
  expect(new Set(page)).toEqual(new Set(["app"]));
});

test("a changed password ends the cached verdict", async () => {
  expect(await signIn("edited")).toBe("app");
  await cluster.api.apply(users("shop/edited", { ann: ODD_HASHES.bcrypt }));
  await expect.poll(() => signIn("edited", "ann", ODD_PASSWORD)).toBe("app");
  expect(await signIn("edited")).toBe(401);
});

test("an Envoy whose bootstrap has no sidecar refuses what it cannot check, and status says why", async () => {
  expect(await older.outcome("http://staff.test", signedIn("ann"))).toBe(503);
  expect(await older.outcome("http://sha.test", signedIn("ann"))).toBe("app");
  await expect
    .poll(async () => JSON.stringify((await cluster.api.get(root("shop/staff", ""))).status))
    .toContain("needs `bulkhead envoy sidecar`");
});

test("no hash or key shows in a config dump, a log, a status or an Event", async () => {
  await expect.poll(() => readFileSync(accessLog(), "utf8")).toContain("GET /first");
  const dump = await envoy.admin("/config_dump");
  expect(dump).toContain("bulkhead.basic_auth.0");
  const shown = [
    dump,
    readFileSync(accessLog(), "utf8"),
    ...[controller.program, envoy.program, envoy.sidecar].map(({ output }) => output),
    await cluster.kubectl("get", "routepolicies,httpproxies,events", "-A", "-o", "json"),
  ].join();
  for (const secret of [KEY, ...Object.values(HASHES)])
    expect(shown.includes(secret.slice(-8)), secret).toBe(false);
});

test("a page of one team loads while another's queue is full of costly guesses", async () => {
  const answers = [];
  for (let index = 0; index < 60; index++)
    void signIn("loud", "ann", `guess ${index}`).then((one) => answers.push(one));
  await expect.poll(() => answers).toContain(503);
  const page = await Promise.all(Array.from({ length: 100 }, () => signIn("staff")));
  expect(new Set(page)).toEqual(new Set(["app"]));
  expect(answers.length).toBeLessThan(60);
});

function checkerPids(): number[] {
  return [...envoy.sidecar.output.matchAll(/pid=(\d+)/g)].map(([, pid]) => Number(pid));
}

test("with every controller down, the checker and the whole sidecar restart, and nothing is open meanwhile", async () => {
  await controller.program.stop();
  process.kill(checkerPids()[0], "SIGKILL");
  await expect.poll(checkerPids).toHaveLength(2);
  await expect.poll(() => signIn("staff", "bob")).toBe("app");

  await envoy.sidecar.stop();
  expect([await signIn("staff"), await envoy.outcome("http://staff.test"), await signIn("sha")]).toEqual([
    503,
    503,
    "app",
  ]);
  manager = await envoy.startSidecar();
  await eventually(async () => expect(await signIn("staff")).toBe("app"));
  expect(await signIn("staff", "ann", "guess")).toBe(401);
});

test("a crash of the checker does not cut a drain short", async () => {
  const hook = fetch(`${manager}/shutdown`).then((response) => response.text());
  process.kill(checkerPids()[0], "SIGKILL");
  await expect.poll(() => envoy.sidecar.output).toContain("the password checker has ended");
  expect(await Promise.race([hook, fetch(`${manager}/healthz`).then(({ status }) => status)])).toBe(200);
  await bulkhead(
    "envoy",
    "shutdown",
    `--admin-address=${envoy.adminSocket}`,
    `--ready-file=${envoy.adminSocket}.drained`,
    "--check-interval=100ms",
  );
  expect(await hook).toBe("OK\n");
});
