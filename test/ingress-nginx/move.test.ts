/* The way across from ingress-nginx: the audit of a cluster that has nothing of ours, running beside it, taking over, and going back. */
import { beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { DEPLOY } from "../../scripts/deploy-files.ts";
import { bulkhead } from "../cluster/bulkhead.ts";
import { ingress, ingressPath, object, root, route, tlsSecret } from "../cluster/objects.ts";
import { useFiles } from "../support/files.ts";
import { ALONE, deploy, useCluster } from "../support/stage.ts";

const cluster = useCluster({ crds: false });
const write = useFiles();
const [THEIRS, OURS] = ["192.0.2.1", "192.0.2.2"];

function installation(namespace: string, className: string, ...args: string[]) {
  const [labels, controller] = [{ app: "controller" }, `k8s.io/${namespace}`];
  const container = {
    name: "controller",
    image: "mirror.test/controller:v1.15.1",
    args: [
      "/nginx-ingress-controller",
      `--controller-class=${controller}`,
      `--ingress-class=${className}`,
      ...args,
    ],
    env: [{ name: "POD_NAMESPACE", valueFrom: { fieldRef: { fieldPath: "metadata.namespace" } } }],
  };
  const spec = {
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { containers: [container] } },
  };
  return [
    object("apps/v1", className === "nginx" ? "Deployment" : "DaemonSet", `${namespace}/controller`, {
      spec,
    }),
    {
      apiVersion: "networking.k8s.io/v1",
      kind: "IngressClass",
      metadata: { name: className },
      spec: { controller },
    },
  ];
}

function annotated(
  name: string,
  values: Record<string, string> = {},
  { backend = "app", ingressClassName = "nginx" } = {},
) {
  const annotations = Object.fromEntries(
    Object.entries(values).map(([key, value]) => [
      key.includes("/") ? key : `nginx.ingress.kubernetes.io/${key}`,
      value,
    ]),
  );
  return ingress(`web/${name}`, `${name}.test`, [ingressPath("/", backend)], {
    ingressClassName,
    annotations,
  });
}

const plain = annotated("plain", { "rate-limit": "100", "proxy-buffer-size": "8k" });
let authUrl: string;

beforeAll(async () => {
  await cluster.backend("web/app");
  const { address, port } = await cluster.pod("sso");
  authUrl = `http://${address}:${port}/auth`;
  await cluster.api.apply(
    ...installation(
      "ingress-nginx",
      "nginx",
      "--configmap=$(POD_NAMESPACE)/settings",
      "--tcp-services-configmap=ingress-nginx/tcp",
      "--default-ssl-certificate",
      "ingress-nginx/default",
    ),
    ...installation("inner", "internal", "--annotations-prefix=inner.test", "--enable-ssl-passthrough"),
    object("v1", "ConfigMap", "ingress-nginx/settings", {
      data: { "proxy-body-size": "1k", "use-geoip2": "true" },
    }),
    object("v1", "ConfigMap", "ingress-nginx/tcp", {
      data: Object.fromEntries([22, 443, 5432, 10022, 70000].map((port) => [port, "web/app:80"])),
    }),
    tlsSecret("ingress-nginx/default", await cluster.certificate("default.test")),
    plain,
    annotated("gone", {}, { backend: "gone" }),
    annotated("sign-in", { "auth-url": authUrl }),
    annotated("snippet", { "configuration-snippet": 'more_set_headers "X-Team: web";' }),
    annotated("slow", { "limit-rate": "100" }),
    annotated("firewall", { "enable-modsecurity": "true", "modsecurity-snippet": "SecRuleEngine On" }),
    annotated(
      "private",
      { "inner.test/whitelist-source-range": "10.0.0.0/8" },
      { ingressClassName: "internal" },
    ),
    annotated("other", {}, { ingressClassName: "another" }),
  );
  await showAddress(THEIRS);
});

function showAddress(ip: string) {
  return cluster.api.patch(plain, { status: { loadBalancer: { ingress: [{ ip }] } } }, "/status");
}

function audit(...flags: string[]) {
  return bulkhead("check", "--cluster", `--kubeconfig=${cluster.apiServer.kubeconfig()}`, ...flags);
}

const verdictsOf = ({ ingresses }) =>
  Object.fromEntries(ingresses.map(({ object: name, verdict }) => [name.split("/")[1], verdict]));

test("the audit judges each Ingress of each installation, under the configuration that it prints", async () => {
  const { code, stdout, stderr } = await audit("--output=json");
  expect(code, stderr).toBe(1);
  const { ingressNginx, findings } = JSON.parse(stdout);
  const [outer, inner] = ingressNginx;
  expect(ingressNginx.map(({ controller }) => controller)).toEqual([
    "Deployment ingress-nginx/controller",
    "DaemonSet inner/controller",
  ]);
  expect(outer.configuration).toEqual({
    ingressNginx: {
      classes: ["nginx"],
      mode: "beside",
      configMap: { namespace: "ingress-nginx", name: "settings" },
      tcpServices: { namespace: "ingress-nginx", name: "tcp" },
      defaultCertificate: { namespace: "ingress-nginx", name: "default" },
      allowSnippets: true,
      sslPassthrough: false,
    },
    limits: { allowedURLs: [authUrl] },
  });
  expect(verdictsOf(outer)).toMatchObject({
    plain: "same",
    gone: "same",
    snippet: "different",
    slow: "different",
    firewall: "refused",
  });
  expect(verdictsOf(outer)["sign-in"]).not.toBe("refused");
  expect(outer.ingresses.find(({ verdict }) => verdict === "refused").reasons[0]).toContain("modsecurity");

  expect(outer.differences.toSorted()).toEqual(
    [/use-geoip2/, /10022.*in use/, /443.*port of Ingresses/, /70000.*not a port/].map((text) =>
      expect.stringMatching(text),
    ),
  );
  // The chart would refuse the three others, or send them to another port's backend.
  expect(outer.servicePorts).toEqual({ tcpPorts: [22, 5432], udpPorts: [] });

  expect(inner.configuration).toEqual({ ingressNginx: { classes: ["internal"], mode: "beside" } });
  expect(verdictsOf(inner)).toEqual({ private: "different" });
  expect(findings).toContainEqual(expect.objectContaining({ severity: "error", code: "Migration/Flag" }));
});

test("a configuration that is given is judged as it is", async () => {
  const path = write("given.yaml", "ingressNginx: {classes: [nginx]}");
  const { ingressNginx } = JSON.parse((await audit("--output=json", `--config-path=${path}`)).stdout);
  expect(ingressNginx).toHaveLength(1);
  expect(verdictsOf(ingressNginx[0])["sign-in"]).toBe("refused");
  expect(ingressNginx[0].configuration.limits.allowedURLs).toEqual([authUrl]);
});

test("with the printed configuration Bulkhead serves beside ingress-nginx, then takes over, and gives way again", async () => {
  const config = parse(/^ingressNginx:\n.*?\n\n/ms.exec((await audit()).stdout)[0]);
  await cluster.installCrds();
  const run = async (mode: string) => {
    await cluster.stopFleet();
    const options = {
      flags: [ALONE, `--ingress-status-address=${OURS}`],
      config: { ...config, ingressNginx: { ...config.ingressNginx, mode } },
    };
    return cluster.envoy(await cluster.controller(options).start()).start();
  };
  /** Once an Ingress of our own class has its address, the leader has been through those that came before. */
  const addressesAfter = async (name: string) => {
    const own = ingress(`web/${name}`, `${name}.test`, [ingressPath("/", "app")], {
      ingressClassName: "bulkhead",
    });
    await deploy(cluster, own, root(`web/${name}`, `proxy-${name}.test`, { routes: [route("/", "app")] }));
    const addressOf = async (one) => (await cluster.api.get(one)).status.loadBalancer.ingress?.[0].ip;
    await expect.poll(() => addressOf(own)).toBe(OURS);
    return Promise.all([plain, annotated("slow")].map(addressOf));
  };

  const envoy = await run(config.ingressNginx.mode);
  const names = ["plain", "gone", "sign-in", "snippet", "slow", "firewall", "private", "other"];
  const outcomes = await Promise.all(names.map((name) => envoy.outcome(`http://${name}.test`)));
  expect(outcomes).toEqual(["app", 503, "app", "app", "app", 503, 404, 404]);
  expect(await envoy.outcome("http://plain.test", { method: "POST", body: "x".repeat(2000) })).toBe(413);
  expect((await envoy.request("https://plain.test")).certificate).toBe("default.test");
  expect(await addressesAfter("first")).toEqual([THEIRS, undefined]);

  await run("takeOver");
  await expect.poll(() => addressesAfter("second")).toEqual([OURS, OURS]);

  await run("beside");
  await showAddress(THEIRS);
  expect(await addressesAfter("third")).toEqual([THEIRS, OURS]);
});

test("where ingress-nginx is installed, the chart makes the installer choose a mode", async () => {
  const install = (...values: string[]) =>
    cluster.helm(
      "install",
      "edge",
      `${DEPLOY}helm/bulkhead`,
      "--dry-run=server",
      "--set=ingressNginx.classes={nginx}",
      ...values,
    );
  await expect(install()).rejects.toThrow("ingressNginx.mode=beside");
  expect(await install("--set=ingressNginx.mode=beside")).toContain("mode: beside");
});
