/* Coming from Contour, and going back. `npm run compare` does the same beside a real one. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { beforeAll, describe, expect, test } from "vitest";
import { DEPLOY } from "../../scripts/deploy-files.ts";
import { bulkhead } from "../cluster/bulkhead.ts";
import {
  extensionService,
  httpProxy,
  include,
  ingress,
  ingressPath,
  root,
  route,
  site,
} from "../cluster/objects.ts";
import {
  ALONE,
  countOutcomes,
  deploy,
  eventsOn,
  expectOutcomes,
  seen,
  steadyLoad,
  until,
  useCluster,
} from "../support/stage.ts";
import { useFleet } from "./fleet.ts";

const cluster = useCluster();
const CHART = `${DEPLOY}helm/bulkhead`;
const proxy = site("web/site", "site.test", {}, [route("/", "a"), route("/lost", "gone")]);
const objects = [
  proxy,
  extensionService("web/a"),
  ingress("web/site", "ingress.test", [ingressPath("/", "gone")]),
];

/** Makes our CRDs as Contour's are: marked by its generator, and without the fields that we add to status. */
beforeAll(async () => {
  const added = {
    httpproxies: ["observedGeneration", "routes", "nodes", "parents", "shares"],
    extensionservices: ["observedGeneration"],
  };
  for (const [plural, fields] of Object.entries(added)) {
    const status = "/spec/versions/0/schema/openAPIV3Schema/properties/status";
    const patch = [
      {
        op: "add",
        path: "/metadata/annotations",
        value: { "controller-gen.kubebuilder.io/version": "v0.19.0" },
      },
      ...["default", ...fields.map((field) => `properties/${field}`)].map((path) => ({
        op: "remove",
        path: `${status}/${path}`,
      })),
    ];
    await cluster.kubectl(
      "patch",
      "crd",
      `${plural}.projectcontour.io`,
      "--type=json",
      "-p",
      JSON.stringify(patch),
    );
  }
  await cluster.backend("web/a");
  await cluster.api.apply(...objects);
});

/** How many writes of the kinds that a controller writes the API server has had, refused ones too. */
async function writes() {
  const lines = (await cluster.api.send("GET", "/metrics")).body.split("\n");
  const isWrite =
    /^apiserver_request_total.*resource="(httpproxies|extensionservices|ingresses|events|secrets)".*verb="(POST|PUT|PATCH|APPLY|DELETE)"/;
  return lines
    .filter((line) => isWrite.test(line))
    .reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
}

test("a shadow serves every object and writes nothing", async () => {
  const flags = ["--shadow", "--ingress-status-address=192.0.2.1"];
  await expect(cluster.controller({ flags, tlsFlags: ["--certgen"] }).start()).rejects.toThrow(
    "a shadow cannot make Secret default/contourcert",
  );
  await bulkhead(
    "certgen",
    "--kube",
    "--namespace=default",
    `--kubeconfig=${cluster.apiServer.kubeconfig()}`,
  );
  const before = await writes();
  const shadow = await cluster
    .controller({ flags, tlsFlags: ["--certgen"], config: { "on-invalid": "FallBack" } })
    .start();
  const envoy = await cluster
    .envoy(shadow, { bootstrapFlags: await cluster.envoyCertificateFlags() })
    .start();
  await expectOutcomes(envoy, {
    "http://site.test": "a",
    "http://site.test/lost": 503,
    "http://ingress.test": 503,
  });
  expect(await shadow.metric("contour_httpproxy_invalid")).toBe(1);
  await shadow.program.stop("SIGTERM");
  expect(await writes()).toBe(before);
  expect(await cluster.kubectl("get", "leases,configmaps", "--namespace=default", "--output=name")).toBe("");
  await cluster.stopFleet();
});

test("under Contour's CRDs each status is written once, and handing back leaves the objects and others' conditions", async () => {
  const foreign = {
    type: "example.com/Seen",
    status: "True",
    reason: "Seen",
    message: "",
    lastTransitionTime: "2026-01-01T00:00:00Z",
  };
  await cluster.api.patch(proxy, { status: { conditions: [foreign] } }, "/status");
  const controller = await cluster.controller({ flags: [ALONE] }).start();
  await cluster.envoy(controller).start();
  await until(cluster, proxy, "False/Blocked");
  await until(cluster, objects[1], "True/Ready");
  await expect.poll(() => eventsOn(cluster, proxy)).toHaveLength(2);
  const stored = () => Promise.all(objects.map((object) => cluster.api.get(object)));
  const before = await stored();

  await controller.restart();
  await expect
    .poll(() => controller.metric("contour_status_update_noop_total"))
    .toBeGreaterThanOrEqual(objects.length);
  expect(await stored()).toEqual(before);
  await cluster.stopFleet();

  const handBack = async (...flags) =>
    (await bulkhead("hand-back", `--kubeconfig=${cluster.apiServer.kubeconfig()}`, ...flags)).stdout;
  expect(await handBack("--dry-run")).toBe(
    "HTTPProxy web/site\nExtensionService web/a\nWould hand back 2 objects.\n",
  );
  expect(await stored()).toEqual(before);
  expect([await handBack(), await handBack()]).toEqual([
    expect.stringContaining("Handed back 2 objects."),
    "Handed back 0 objects.\n",
  ]);
  const after = await stored();
  expect(after.map(({ metadata, spec }) => [metadata.uid, spec])).toEqual(
    before.map(({ metadata, spec }) => [metadata.uid, spec]),
  );
  expect(after.map(({ status }) => status.conditions?.map(({ type }) => type))).toEqual([
    ["Valid", foreign.type],
    ["Valid"],
    undefined,
  ]);
});

test("the manual's first step keeps another chart's CRDs through its uninstall, and the annotation alone would not", async () => {
  const folder = join(cluster.folder, "other");
  const crd = JSON.stringify({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "things.other.test" },
    spec: {
      group: "other.test",
      scope: "Namespaced",
      names: { kind: "Thing", plural: "things" },
      versions: [
        { name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } },
      ],
    },
  });
  mkdirSync(join(folder, "templates"), { recursive: true });
  writeFileSync(join(folder, "Chart.yaml"), "apiVersion: v2\nname: other\nversion: 1.0.0\n");
  writeFileSync(join(folder, "templates", "crd.yaml"), `{{- if .Values.manageCRDs }}\n${crd}\n{{- end }}\n`);
  const survives = async (isReleased) => {
    await cluster.helm("install", "other", folder, "--set=manageCRDs=true");
    await cluster.kubectl("annotate", "crd", "things.other.test", "helm.sh/resource-policy=keep");
    if (isReleased)
      await cluster.helm("upgrade", "other", folder, "--reuse-values", "--set=manageCRDs=false");
    await cluster.helm("uninstall", "other", "--wait");
    return (await cluster.kubectl("get", "crd", "--output=name")).includes("things.other.test");
  };
  expect([await survives(false), await survives(true)]).toEqual([false, true]);
});

test("beside Contour's CRDs the chart makes the installer choose, and a shadow never turns into a writer by itself", async () => {
  const helm = (verb, ...values) =>
    cluster.helm(verb, "edge", CHART, ...values.map((value) => `--set=${value}`));
  const flags = async () =>
    (await cluster.helm("get", "manifest", "edge")).match(/--shadow|--default-classes/g) ?? [];
  const mayWrite = () =>
    cluster
      .kubectl(
        "auth",
        "can-i",
        "patch",
        "httpproxies",
        "--subresource=status",
        "--namespace=web",
        "--as=system:serviceaccount:default:edge-controller",
      )
      .then(
        () => true,
        () => false,
      );
  await expect(helm("install")).rejects.toThrow("contour.mode=ownClass");
  await helm("install", "contour.mode=shadow");
  expect([await flags(), await mayWrite()]).toEqual([["--default-classes", "--shadow"], false]);
  await expect(helm("upgrade", "contour.mode=")).rejects.toThrow("choose how");
  await helm("upgrade", "contour.mode=ownClass");
  expect(await flags()).toEqual([]);
  await helm("upgrade", "contour.mode=takeOver");
  expect(await flags()).toEqual(["--default-classes"]);
  await expect.poll(mayWrite).toBe(true);
  await cluster.helm("uninstall", "edge");
  expect((await cluster.api.get(proxy)).spec.routes).toHaveLength(2);
});

describe("objects as other tools write them", () => {
  const envoys = useFleet(cluster, {}, ["--ingress-class-name=contour-external", "--default-classes"]);

  test("Knative's: by class, split by header, with its probe's route and a CA beside h2c", async () => {
    await cluster.backend("web/rev-1", { h2c: true });
    const setting = (headers) => ({ set: Object.entries(headers).map(([name, value]) => ({ name, value })) });
    const common = {
      enableWebsockets: true,
      permitInsecure: true,
      timeoutPolicy: { response: "infinity", idle: "infinity" },
      retryPolicy: {
        count: 2,
        retryOn: [
          "cancelled",
          "connect-failure",
          "refused-stream",
          "resource-exhausted",
          "retriable-status-codes",
          "reset",
        ],
      },
      services: [
        {
          name: "rev-1",
          port: 80,
          weight: 100,
          protocol: "h2c",
          validation: { caSecret: "knative-serving/routing-serving-certs", subjectName: "kn-routing" },
          requestHeadersPolicy: setting({ "Knative-Serving-Revision": "rev-1" }),
        },
      ],
    };
    const probe = {
      ...common,
      conditions: [{ header: { name: "K-Network-Hash", exact: "override" } }],
      requestHeadersPolicy: setting({ "K-Network-Hash": "abc" }),
    };
    const object = root(
      "web/hello-contour-external-hello.web.test",
      "hello.web.test",
      { routes: [probe, { ...common, requestHeadersPolicy: {} }] },
      { annotations: { "projectcontour.io/ingress.class": "contour-external" } },
    );
    await deploy(cluster, object);
    expect((await cluster.api.get(object)).status.currentStatus).toBe("valid");
    expect(
      (await seen(envoys[0], "http://hello.web.test", { headers: { "k-network-hash": "override" } })).headers,
    ).toMatchObject({ "k-network-hash": "abc", "knative-serving-revision": "rev-1" });
    expect((await seen(envoys[0], "http://hello.web.test")).headers["k-network-hash"]).toBeUndefined();
  });

  test("Flagger's: an included child whose weights move under load, with no request failing", async () => {
    const step = (canary) =>
      httpProxy("web/app", {
        routes: [
          {
            conditions: [{ prefix: "/" }],
            retryPolicy: { count: 3, perTryTimeout: "5s" },
            timeoutPolicy: { response: "15s", idle: "5m" },
            services: Object.entries({ a: 100 - canary, b: canary }).map(([name, weight]) => ({
              name,
              port: 80,
              weight,
              requestHeadersPolicy: {
                set: [{ name: "l5d-dst-override", value: `${name}.web.svc.cluster.local:80` }],
              },
            })),
          },
        ],
      });
    await deploy(
      cluster,
      root("web/flagger", "flagger.test", { includes: [include("/", "web/app")] }),
      step(0),
    );
    expect(await countOutcomes(envoys[0], "http://flagger.test", 20)).toEqual({ a: 20 });
    const load = steadyLoad(envoys[0], "http://flagger.test");
    for (const canary of [10, 50, 100]) await deploy(cluster, step(canary));
    expect(await countOutcomes(envoys[0], "http://flagger.test", 20)).toEqual({ b: 20 });
    expect(Object.keys(await load.stop()).sort()).toEqual(["a", "b"]);
    // Flagger evaluates a canary by Envoy's metrics, which it finds by this name.
    expect(await envoys[0].admin("/stats/prometheus?filter=upstream_rq")).toContain(
      'envoy_cluster_name="web_b_80"',
    );
  });
});
