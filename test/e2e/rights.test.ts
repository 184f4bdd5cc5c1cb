/* The controller under its own service account, with the rights that docs/platform-teams/security.md lists and no more. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import type { Controller } from "../cluster/bulkhead.ts";
import type { Envoy } from "../cluster/envoy.ts";
import { child, labelledNamespace, root, route, tlsSecret } from "../cluster/objects.ts";
import { conditionOf, deploy, expectOutcomes, until, useCluster } from "../support/stage.ts";

const cluster = useCluster();
let controller: Controller;
let envoy: Envoy;

const manual = readFileSync(new URL("../../docs/platform-teams/security.md", import.meta.url), "utf8");
const rights = parse(/```yaml\n(watched:.*?)```/s.exec(manual)[1]);

function grant(name: string, rules, namespace?: string) {
  const kind = namespace ? "Role" : "ClusterRole";
  const common = { apiVersion: "rbac.authorization.k8s.io/v1", metadata: { name, namespace } };
  const subjects = [{ kind: "ServiceAccount", name: "bulkhead", namespace: "ingress" }];
  return cluster.api.apply(
    { ...common, kind, rules },
    { ...common, kind: `${kind}Binding`, subjects, roleRef: { kind, name } },
  );
}

beforeAll(async () => {
  await cluster.api.apply({
    apiVersion: "v1",
    kind: "ServiceAccount",
    metadata: { namespace: "ingress", name: "bulkhead" },
  });
  await Promise.all([grant("watched", rights.watched, "web"), grant("own", rights.own, "ingress")]);
  const token = (await cluster.kubectl("create", "token", "-n", "ingress", "bulkhead")).trim();
  const kubeconfig = join(cluster.folder, "limited");
  writeFileSync(
    kubeconfig,
    readFileSync(cluster.apiServer.kubeconfig(), "utf8").replace(cluster.apiServer.token, token),
  );
  controller = await cluster
    .controller({ kubeconfig, flags: ["--watch-namespaces=web"], env: { POD_NAMESPACE: "ingress" } })
    .start();
  envoy = await cluster.envoy(controller).start();
  await Promise.all(["web/a", "unseen/a"].map((key) => cluster.backend(key)));
});

test("namespaced rights are enough to serve, write status and record Events; other namespaces are not seen", async () => {
  await cluster.api.apply(
    root("unseen/site", "unseen.test", { routes: [route("/", "a")] }),
    root("web/broken", "broken.test", { routes: [route("/", "gone")] }),
  );
  await deploy(
    cluster,
    tlsSecret("web/tls", await cluster.certificate("site.test")),
    root("web/site", "site.test", { tls: { secretName: "tls" }, routes: [route("/", "a")] }),
  );
  await expectOutcomes(envoy, { "https://site.test": "a", "http://unseen.test": 404 });
  await expect.poll(() => cluster.api.list("/api/v1/namespaces/web/events")).toHaveLength(1);
});

test("without the right to list Namespaces a selector says so, and works once the right is given", async () => {
  const parent = root("web/parent", "parent.test", {
    allowChildren: [{ namespaceSelector: { matchLabels: { open: "yes" } } }],
  });
  await cluster.api.apply(
    labelledNamespace("web", { open: "yes" }),
    parent,
    child("web/app", ["web/parent"], { routes: [route("/", "a")] }),
  );
  expect(conditionOf(await until(cluster, parent, "False/Blocked"), "Ready").message).toContain(
    "may not list Namespaces",
  );
  await grant("selectors", rights.namespaceSelector);
  await expectOutcomes(envoy, { "http://parent.test": "a" });
});

test("Fall Back says when it cannot read its records, and delays Ready while it cannot write them", async () => {
  const proxy = root(
    "web/careful",
    "careful.test",
    { routes: [route("/", "a")] },
    { annotations: { "bulkhead.dev/on-invalid": "FallBack" } },
  );
  await cluster.api.apply(proxy);
  expect(conditionOf(await until(cluster, proxy, "True/Ready"), "Valid").warnings[0].message).toContain(
    "may not list ConfigMaps",
  );

  await grant(
    "records",
    rights.fallBack.map((rule) => ({ ...rule, verbs: ["list", "watch"] })),
    "ingress",
  );
  expect(conditionOf(await until(cluster, proxy, "False/Pending"), "Ready").message).toContain(
    "cannot be recorded",
  );
  await grant("records", rights.fallBack, "ingress");
  await until(cluster, proxy, "True/Ready");
  const configMaps = "/api/v1/namespaces/ingress/configmaps?labelSelector=bulkhead.dev";
  expect(await cluster.api.list(`${configMaps}/last-valid-spec`)).toHaveLength(1);
  // The same rights let the leader publish its settings.
  await expect.poll(() => cluster.api.list(`${configMaps}/settings`)).toHaveLength(1);
});
