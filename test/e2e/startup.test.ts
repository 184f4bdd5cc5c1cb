import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bulkhead, run } from "../cluster/bulkhead.ts";
import { freePort } from "../cluster/process.ts";
import { DEFAULT_ENVOY, envoyPath, OLDEST_ENVOY } from "../cluster/programs.ts";
import { useCluster } from "../support/stage.ts";

const cluster = useCluster({ crds: false });

function file(name: string, content: string): string {
  writeFileSync(join(cluster.folder, name), content);
  return join(cluster.folder, name);
}

async function complaintOf(...args: string[]): Promise<string> {
  const { code, stderr } = await bulkhead(...args);
  expect(code).toBe(1);
  expect(stderr).not.toMatch(/^\s+at /m);
  return stderr;
}

const serve = (...flags: string[]) =>
  complaintOf("serve", "--insecure", `--kubeconfig=${cluster.apiServer.kubeconfig()}`, ...flags);

test("a bad flag is named", async () => {
  expect(await serve("--xds-prot=1")).toContain("Did you mean --xds-port?");
  expect(await serve("--xds-port=eighty")).toMatch(/--xds-port.*a port from 1 to 65535/);
  expect(await serve("--leader-election-lease-duration=1s")).toContain(
    "must be longer than --leader-election-renew-deadline",
  );
  expect(await complaintOf("serve")).toMatch(/needs mTLS.*--insecure/);
  expect(
    await complaintOf(
      "serve",
      "--contour-cafile=/none",
      "--contour-cert-file=/none",
      "--contour-key-file=/none",
    ),
  ).toContain("--contour-cafile /none: there is no such file");
  expect(await complaintOf("bootstrap", "-", "--envoy-cafile=/ca")).toContain("give all of --envoy-cafile");
});

test("a bad configuration file is named, with the line of each fault", async () => {
  const path = file("bad.yaml", "debug: true\ntimeouts:\n  request-timout: 1s\n  connect-timeout: soon\n");
  const complaint = await serve("-c", path);
  expect(complaint).toContain(
    `${path}:3: timeouts.request-timout: is not a known key; did you mean timeouts.request-timeout?`,
  );
  expect(complaint).toContain(`${path}:4: timeouts.connect-timeout: must be a duration`);
  expect(await serve("-c", "/none.yaml")).toContain("/none.yaml: there is no such file");
});

test("an unreadable kubeconfig is named, and not quoted", async () => {
  expect(await serve("--kubeconfig=/none")).toContain("the kubeconfig /none: there is no such file");
  const complaint = await serve(
    `--kubeconfig=${file("torn", "users:\n- user: {token: hunter2\n clusters: [")}`,
  );
  expect(complaint).toContain("cannot use the kubeconfig");
  expect(complaint).not.toContain("hunter2");
});

test("missing CRDs are named, with the command that installs them", async () => {
  expect(await serve()).toMatch(/no CRD \w+.projectcontour.io; install it with: bulkhead crds/);
});

test.for(["--xds-port", "--health-port", "--debug-http-port"])("a busy %s is named", async (flag) => {
  const port = freePort();
  const squatter = createServer().listen(port, "127.0.0.1");
  await once(squatter, "listening");
  const complaint = await serve(`${flag}=${port}`);
  squatter.close();
  expect(complaint).toMatch(new RegExp(`:${port}.*in use`));
  expect(complaint).toContain(flag);
});

test("what `crds` prints installs, and the controller then starts and is healthy", async () => {
  await cluster.kubectl("apply", "--server-side", "-f", file("crds.yaml", (await bulkhead("crds")).stdout));
  await cluster.kubectl("wait", "--for=condition=Established", "crd", "--all");
  const { httpPort } = await cluster.controller().start();
  expect((await fetch(`http://127.0.0.1:${httpPort}/healthz`)).status).toBe(200);
});

test.for([DEFAULT_ENVOY, OLDEST_ENVOY])("Envoy %s takes a bootstrap with every option", async (version) => {
  const { certificate, key } = await cluster.certificate("envoy");
  const path = join(cluster.folder, "every-option.json");
  await bulkhead(
    ...[
      "bootstrap",
      path,
      "--xds-address=localhost",
      "--dns-lookup-family=v4",
      `--resources-dir=${cluster.folder}`,
    ],
    ...[
      `--envoy-cafile=${file("ca", certificate)}`,
      `--envoy-cert-file=${file("crt", certificate)}`,
      `--envoy-key-file=${file("key", key)}`,
    ],
    ...["--overload-max-heap=2147483648", "--overload-downstream-max-conn=1000"],
  );
  expect(readFileSync(path, "utf8")).toContain("STRICT_DNS");
  const { stdout, stderr } = await run(
    envoyPath(version),
    ["--mode=validate", "-c", path, "--service-cluster=a", "--service-node=b"].flatMap((arg) =>
      arg.split("="),
    ),
  );
  expect(stdout + stderr).toContain("OK");
});
