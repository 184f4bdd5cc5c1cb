/* The commands of the manual, as they are written there, on one cluster with no node. */
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { BULKHEAD, run } from "../cluster/bulkhead.ts";
import { ingress, ingressPath, object, root, route } from "../cluster/objects.ts";
import { Program } from "../cluster/process.ts";
import { DEFAULT_ENVOY, envoyPath, programPath } from "../cluster/programs.ts";
import { HOW_TOS, TUTORIAL } from "../playground/pages.ts";
import { asYaml } from "../support/files.ts";
import { useCluster } from "../support/stage.ts";

const cluster = useCluster({ crds: false });
const repository = fileURLToPath(new URL("../..", import.meta.url));
const home = join(cluster.folder, "home");
const env = {
  HOME: home,
  KUBECONFIG: "",
  PATH: [join(home, "bin"), dirname(programPath("kubectl")), process.env.PATH].join(":"),
};
const running: Program[] = [];

/** They need a container engine, a kubelet, a terminal, public DNS or another project's chart, or are this project's own scripts. */
const NOT_RUN =
  /^(docker|npm) |port-forward|^curl (https|localhost:9001)|contour\/contour|ingress-nginx\/ingress-nginx|wait -n shop/;
/** Their exit code depends on all that other pages have applied. test/inspect/status.test.ts runs them. */
const ON_OTHER_OBJECTS = /^bulkhead (status( --namespace shop)?$|wait httproute\/cart )/;
/** Their examples are broken on purpose. */
const FINDS_ERRORS = /check (--cluster|--strict)/;

function commandsIn(page: string): string[] {
  const blocks = [...readFileSync(join(repository, page), "utf8").matchAll(/```sh\n(.*?)```/gs)];
  return blocks
    .flatMap(([, block]) => block.replaceAll("\\\n", "").trim().split("\n"))
    .filter((line) => !NOT_RUN.test(line) && !ON_OTHER_OBJECTS.test(line));
}

/** Nothing here starts Pods or empties a namespace. */
function adapted(command: string): string {
  return `cd && ${command
    .replace(/ --wait\b/, "")
    .replace(/delete namespace/, "$& --dry-run=server")
    .replace(/^(bulkhead serve|envoy)/, "exec $&")}`;
}

async function follow(page: string) {
  for (const command of commandsIn(page)) {
    if (/ &$|^envoy /.test(command)) {
      running.push(new Program(command, ["sh", "-c", adapted(command.replace(/ &$/, ""))], env));
      continue;
    }
    const { code, stdout, stderr } = await run("bash", ["-o", "pipefail", "-c", adapted(command)], env);
    expect(code, `${page}: ${command}\n${stderr}${stdout}`).toBe(FINDS_ERRORS.test(command) ? 1 : 0);
  }
}

beforeAll(() => {
  for (const folder of ["bin", ".kube"]) mkdirSync(join(home, folder), { recursive: true });
  writeFileSync(join(home, "bin/bulkhead"), `#!/bin/sh\nexec "${process.execPath}" "${BULKHEAD}" "$@"\n`, {
    mode: 0o755,
  });
  symlinkSync(envoyPath(DEFAULT_ENVOY), join(home, "bin/envoy"));
  symlinkSync(cluster.apiServer.kubeconfig(), join(home, ".kube/config"));
  for (const folder of ["deploy", "examples"]) symlinkSync(join(repository, folder), join(home, folder));
});

afterAll(() => Promise.all(running.map((program) => program.stop())));

test("installing, upgrading and removing", () => follow("docs/platform-teams/install.md"));

test("running without the chart, and every other page on what that serves", {
  timeout: 600_000,
}, async () => {
  await cluster.installGatewayApi("standard");
  await cluster.installCrds();
  await follow("docs/reference/envoy.md");
  const app = (namespace: string) =>
    root(`${namespace}/app`, `${namespace}.test`, { routes: [route("/", "app")] });
  // No backend runs, since Envoy has their port here.
  for (const key of ["default/app", "team/app", "edge/home", "shop/shop", "blog/blog"])
    await cluster.reserve(key, 8080);
  writeFileSync(join(home, "app.yaml"), asYaml(app("default")));
  await cluster.kubectl("apply", "-f", join(repository, "examples/1-site.yaml"));
  const template = { metadata: { labels: { a: "b" } }, spec: { containers: [{ name: "a", image: "a" }] } };
  await cluster.api.apply(
    app("team"),
    ingress("team/app", "ingress.test", [ingressPath("/", "app")]),
    object("v1", "ConfigMap", "projectcontour/contour", {
      data: { "contour.yaml": "accesslog-format: json\n" },
    }),
    object("apps/v1", "Deployment", "projectcontour/contour", {
      spec: { selector: { matchLabels: { a: "b" } }, template },
    }),
  );
  // The commands of upgrading.md need an earlier release, so `npm run test:node` runs them.
  const others = readdirSync(join(repository, "docs"), { recursive: true, encoding: "utf8" }).filter(
    (name) =>
      name.endsWith(".md") && !/\/(install|upgrading|envoy|from-contour|from-ingress-nginx)\./.test(name),
  );
  await follow("docs/app-teams/ready.md");
  // playground.test.ts follows these.
  const inPlayground = [TUTORIAL, ...HOW_TOS];
  for (const page of others) if (!inPlayground.includes(`docs/${page}`)) await follow(`docs/${page}`);
  expect(running.map(({ isRunning }) => isRunning)).toEqual([true, true]);
  await Promise.all(running.map((program) => program.stop()));
  await follow("docs/platform-teams/from-contour.md");
  await run("helm", ["uninstall", "edge", "--namespace", "bulkhead"], env);
  // The CRDs above are not the chart's.
  writeFileSync(
    join(home, "values.yaml"),
    "crds: {install: false}\ningressNginx: {classes: [nginx], mode: beside}\n",
  );
  await follow("docs/platform-teams/from-ingress-nginx.md");
});
