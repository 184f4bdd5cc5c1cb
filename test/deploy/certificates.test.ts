import { X509Certificate } from "node:crypto";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { afterEach, expect, onTestFinished, test } from "vitest";
import { issueCertificate } from "../../src/pki/issue.ts";
import { bulkhead } from "../cluster/bulkhead.ts";
import { tlsSecret } from "../cluster/objects.ts";
import { ALONE, useCluster } from "../support/stage.ts";
import { FaultProxy } from "../survival/fault-proxy.ts";

const cluster = useCluster();
afterEach(() => cluster.stopFleet());

const certgen = (suffix, ...flags) =>
  bulkhead(
    "certgen",
    "--kube",
    `--kubeconfig=${cluster.apiServer.kubeconfig()}`,
    "--namespace=default",
    `--secrets-name-suffix=${suffix}`,
    ...flags,
  );
const secret = (name) => ({ apiVersion: "v1", kind: "Secret", metadata: { namespace: "default", name } });
const entryOf = async (name, entry) => atob((await cluster.api.get(secret(name))).data[entry]);
const filesFlags = (side, folder) => [
  `--${side}-cafile=${folder}/cacert.pem`,
  `--${side}-cert-file=${folder}/${side}cert.pem`,
  `--${side}-key-file=${folder}/${side}key.pem`,
];

test("`certgen --kube` may run any number of times at once, and renews only what is due, under the same CA", async () => {
  const runs = await Promise.all([1, 2, 3].map(() => certgen("-a", "--certificate-lifetime=1")));
  expect(runs.map(({ code, stderr }) => [code, stderr])).toEqual(Array(3).fill([0, ""]));
  const [oldCa, oldLeaf] = [await entryOf("cacert-a", "cacert.pem"), await entryOf("envoycert-a", "tls.crt")];
  await certgen("-a", "--certificate-lifetime=1");
  expect(await entryOf("envoycert-a", "tls.crt")).toBe(oldLeaf);

  // Against this lifetime the CA is due as well.
  await certgen("-a", "--certificate-lifetime=100");
  const [ca, leaf] = [await entryOf("contourcert-a", "ca.crt"), await entryOf("envoycert-a", "tls.crt")];
  expect([ca === oldCa, leaf === oldLeaf]).toEqual([false, false]);
  const isTrusted = (certificate, by) =>
    new X509Certificate(certificate).checkIssued(new X509Certificate(by)) &&
    new X509Certificate(certificate).verify(new X509Certificate(by).publicKey);
  expect([isTrusted(leaf, oldCa), isTrusted(oldLeaf, ca)]).toEqual([true, true]);
});

/** A way to the API server on which someone else makes each write just before us. */
async function losingEveryRace() {
  const conflicts: string[] = [];
  const writeTwice = async (response) => {
    const { method, url } = response.req;
    const written = await json(response.req);
    await cluster.api.send(method, url, written);
    const { status, body } = await cluster.api.send(method, url, written);
    if (status === 409) conflicts.push(`${method} ${written.metadata.name}`);
    response.writeHead(status).end(body);
  };
  const proxy = new FaultProxy(cluster.apiServer.port);
  proxy.intercept = (_url, response) => response.req.method !== "GET" && Boolean(writeTwice(response));
  await proxy.start();
  onTestFinished(() => proxy.close());
  const kubeconfig = cluster.apiServer.kubeconfig(proxy.port);
  const config = JSON.parse(readFileSync(kubeconfig, "utf8"));
  config.clusters[0].cluster = { server: `http://127.0.0.1:${proxy.port}`, "insecure-skip-tls-verify": true };
  writeFileSync(kubeconfig, JSON.stringify(config));
  return { flag: `--kubeconfig=${kubeconfig}`, conflicts };
}

test("it accepts each Secret that another run has just created or renewed", async () => {
  const { flag, conflicts } = await losingEveryRace();
  for (const days of [1, 100])
    expect(await certgen("-c", flag, `--certificate-lifetime=${days}`)).toMatchObject({
      code: 0,
      stderr: "",
    });
  const names = ["bulkhead-ca-c", "envoycert-c", "contourcert-c", "cacert-c"];
  expect(conflicts).toEqual(["POST", "PUT"].flatMap((method) => names.map((name) => `${method} ${name}`)));
  expect(await entryOf("cacert-c", "cacert.pem")).toBe(await entryOf("envoycert-c", "ca.crt"));
});

test("it replaces neither someone else's Secret unasked, nor a damaged CA", async () => {
  await cluster.api.apply(tlsSecret("default/envoycert-b", cluster.ca));
  expect(await certgen("-b")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("envoycert-b was not made by Bulkhead"),
  });
  expect(await certgen("-b", "--overwrite")).toMatchObject({ code: 0 });
  await cluster.api.patch(secret("bulkhead-ca-b"), { data: { "tls.key": btoa("torn") } });
  expect(await certgen("-b", "--overwrite")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("bulkhead-ca-b is damaged"),
  });
});

test("files from `certgen --pem` work, and the controller loads new ones without a restart", async () => {
  const folder = join(cluster.folder, "pem");
  await bulkhead("certgen", "--pem", "--yaml", "--namespace=default", folder);
  expect(statSync(join(folder, "envoykey.pem")).mode & 0o077).toBe(0);
  expect(await bulkhead("certgen", "--pem", folder)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--overwrite"),
  });
  const manifests = readdirSync(folder).filter((name) => name.endsWith(".yaml"));
  expect(
    await cluster.kubectl(
      "create",
      "--dry-run=server",
      ...manifests.flatMap((name) => ["-f", join(folder, name)]),
    ),
  ).toContain("secret/contourcert created");

  const controller = await cluster
    .controller({ flags: [ALONE], tlsFlags: filesFlags("contour", folder) })
    .start();
  await cluster.envoy(controller, { bootstrapFlags: filesFlags("envoy", folder) }).start();
  const key = readFileSync(join(folder, "contourkey.pem"));
  writeFileSync(join(folder, "contourkey.pem"), key.subarray(0, 50));
  await expect.poll(() => controller.log).toContain("keeping those in use");

  await bulkhead("certgen", "--pem", "--overwrite", folder);
  await cluster.envoy(controller, { bootstrapFlags: filesFlags("envoy", folder) }).start();
  expect(await controller.metric("bulkhead_connected_envoys")).toBe(2);
});

test("an Envoy whose certificate names another fleet gets nothing", async () => {
  const controller = await cluster.controller({ flags: [ALONE], tlsFlags: ["--certgen"] }).start();
  const ca = {
    certificate: await entryOf("bulkhead-ca", "tls.crt"),
    key: await entryOf("bulkhead-ca", "tls.key"),
  };
  const { certificate, key } = await issueCertificate(ca, { uris: ["bulkhead://envoy/other"] });
  await cluster.api.patch(secret("envoycert"), {
    data: { "tls.crt": btoa(certificate), "tls.key": btoa(key) },
  });
  const envoy = await cluster
    .envoy(controller, { bootstrapFlags: await cluster.envoyCertificateFlags() })
    .launch();
  await expect.poll(() => envoy.program.output).toContain(encodeURI("names a fleet that does not exist"));
  expect(await envoy.admin("/ready")).not.toContain("LIVE");
});
