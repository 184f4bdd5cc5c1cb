/* `status` and `wait`, and the settings that the commands learn, on a real API server, controller and Envoy. */
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { BULKHEAD, bulkhead, type Controller, run } from "../cluster/bulkhead.ts";
import type { Envoy } from "../cluster/envoy.ts";
import {
  backendTlsPolicy,
  gateway,
  gatewayClass,
  gatewayObject,
  gatewayRoute,
  httpRoute,
  httpsListener,
  listener,
  parent,
  rule,
} from "../cluster/gateway-objects.ts";
import {
  child,
  extensionService,
  hostGrant,
  ingress,
  ingressClass,
  ingressPath,
  object,
  root,
  route,
  routePolicy,
  service,
} from "../cluster/objects.ts";
import { asYaml, useFiles } from "../support/files.ts";
import { ALONE, ingressVerdict, useCluster } from "../support/stage.ts";

const cluster = useCluster();
const write = useFiles();
let controller: Controller;
let envoy: Envoy;

const SHARED = "edge/shared";
const TOKEN = "Bearer 0123456789";
const classed = { ingressClassName: "edge" };
const proxy = (key: string, host: string, spec = {}) =>
  root(key, host, { ...classed, routes: [route("/", "web")], ...spec });
const site = (key: string, host: string, spec = {}, name = "web") =>
  ingress(key, host, [ingressPath("/", name)], { ...classed, ...spec });
const api = (key: string, host: string, name = "web", to = SHARED) =>
  httpRoute(key, to, host, [rule("/", name)]);

const healthy = [proxy("good/a", "a.test"), site("good/b", "b.test"), api("good/c", "c.test")];

const foreign = [
  ingressClass("other", "example.com/ingress"),
  gatewayClass("other", undefined, "example.com/gateway"),
  gateway("good/theirs", { gatewayClassName: "other" }),
  site("good/theirs", "theirs.test", { ingressClassName: "other" }, "missing"),
  proxy("good/theirs", "theirs.test", { ingressClassName: "other" }),
  api("good/theirs", "theirs.test", "missing", "good/theirs"),
  gatewayObject("HTTPRoute", "good/mesh", { parentRefs: [{ group: "", kind: "Service", name: "web" }] }),
];

const broken = [
  proxy("bad/service", "p1.test", { routes: [route("/", "wbe")] }),
  proxy("bad/secret", "p2.test", { tls: { secretName: "garbage" } }),
  proxy("bad/conflict", "a.test"),
  proxy("bad/policy", "p4.test"),
  child("bad/parent", ["bad/polcy"], { ...classed, routes: [route("/x", "web")] }),
  proxy("bad/class", "p6.test", { ingressClassName: "egde" }),
  proxy("bad/endpoints", "p7.test", { routes: [route("/", "empty")] }),
  site("bad/service", "i1.test", {}, "wbe"),
  site("bad/secret", "i2.test", { tls: [{ hosts: ["i2.test"], secretName: "garbage" }] }),
  site("bad/conflict", "b.test"),
  site("bad/policy", "i4.test"),
  site("bad/class", "i5.test", { ingressClassName: "egde" }),
  api("bad/service", "r1.test", "wbe"),
  gatewayObject("ListenerSet", "bad/secret", {
    parentRef: parent(SHARED),
    listeners: [httpsListener("r2.test", "garbage")],
  }),
  api("bad/conflict", "c.test"),
  api("bad/policy", "r4.test"),
  api("bad/parent", "r5.test", "web", "edge/shraed"),
  gatewayRoute("GRPCRoute", "bad/parent", "bad/shared", {}),
  gatewayObject("ListenerSet", "bad/parent", {
    parentRef: parent("edge/shraed"),
    listeners: [listener("HTTP", 80)],
  }),
  gateway("bad/class", { gatewayClassName: "bulkhaed" }),
  gateway("bad/secret", { listeners: [httpsListener("g.test", "garbage")] }),
  gatewayClass("typo", undefined, "bulkhead.dev/gateway-controler"),
  routePolicy("bad/password", ["HTTPProxy/policy", "Ingress/policy", "HTTPRoute/policy"], {
    basicAuth: { secretName: "users" },
  }),
  {
    ...extensionService("bad/authorization"),
    metadata: {
      namespace: "bad",
      name: "authorization",
      annotations: { "projectcontour.io/ingress.class": "edge" },
    },
  },
  backendTlsPolicy("bad/wbe", "ca", "web.test"),
  hostGrant("selector", ["x.test"], undefined, {
    namespaceSelector: { matchExpressions: [{ key: "a", operator: "In" }] },
  }),
];

async function cli(command: string, ...args: string[]) {
  const { code, stdout, stderr } = await bulkhead(
    command,
    `--kubeconfig=${cluster.apiServer.kubeconfig()}`,
    ...args,
  );
  return { code, stdout, stderr, ...(stdout.startsWith("{") && JSON.parse(stdout)) };
}

beforeAll(async () => {
  await cluster.installGatewayApi();
  await Promise.all(["good/web", "bad/web"].map((key) => cluster.backend(key)));
  await cluster.api.apply(
    gatewayClass("bulkhead"),
    gateway(SHARED, { allowedListeners: { namespaces: { from: "All" } } }),
    object("v1", "Secret", "bad/garbage", {
      type: "kubernetes.io/tls",
      stringData: { "tls.crt": "x", "tls.key": "y" },
    }),
    service("bad/empty"),
    ...healthy,
    ...foreign,
  );
  controller = await cluster
    .controller({
      flags: ["--ingress-class-name=edge", "--leader-election-resource-name=edge-controller"],
      config: {
        ready: { "vanished-wait": "3s" },
        gateway: { gatewayRef: parent(SHARED) },
        policy: { "request-headers": { set: { Authorization: TOKEN } } },
      },
    })
    .start();
  envoy = await cluster.envoy(controller).start();
});

/** Each error as `Kind name Reason field`. */
function errorsIn({ findings }) {
  return findings
    .filter(({ severity }) => severity === "error")
    .map(({ object: name, code, field = "" }) => `${name.replace("bad/", "")} ${code} ${field}`.trim());
}

function fixOf({ findings }, name: string): string {
  return findings.find((finding) => finding.object === name).suggestion;
}

const ALL_THREE = [
  "-n",
  "good",
  "proxy/a",
  "ing/b",
  "httproutes.gateway.networking.k8s.io/c",
  "--timeout=3m",
];

test("wait returns once traffic works by each API, and status then blames no other controller's object", async () => {
  expect(await cli("wait", ...ALL_THREE)).toMatchObject({
    code: 0,
    stdout: "HTTPProxy good/a is ready.\nIngress good/b is ready.\nHTTPRoute good/c is ready.\n",
  });
  for (const host of ["a", "b", "c"]) expect(await envoy.outcome(`http://${host}.test`)).toBe("web");
  await expect
    .poll(() => cli("status"))
    .toMatchObject({
      code: 0,
      stdout: "All 5 objects in all namespaces serve in full. Left to other controllers: 6 objects.\n",
    });
});

test("status alone finds each kind of fault on each API, with its field and what to do", async () => {
  // An age is in whole seconds, and the younger object must be the one that loses.
  const { creationTimestamp } = (await cluster.api.get(healthy[2])).metadata;
  await expect.poll(() => Date.now() - Date.parse(creationTimestamp)).toBeGreaterThan(2000);
  await cluster.api.apply(...broken);
  let result: Awaited<ReturnType<typeof cli>>;
  const look = async () => {
    result = await cli("status", "-o", "json");
    return errorsIn(result);
  };
  await expect
    .poll(look, { timeout: 120_000 })
    .toEqual([
      "BackendTLSPolicy wbe InvalidCACertificateRef spec.validation.caCertificateRefs[0]",
      "BackendTLSPolicy wbe TargetNotFound spec.targetRefs[0]",
      expect.stringMatching(/^BackendTLSPolicy wbe \w+ spec.validation.caCertificateRefs$/),
      "ExtensionService authorization ServiceUnresolvedReference spec.services[0].name",
      "GRPCRoute parent ParentNotFound spec.parentRefs[0]",
      "Gateway class ClassNotFound spec.gatewayClassName",
      "Gateway secret InvalidCertificateRef spec.listeners[0].tls.certificateRefs[0]",
      "Gateway secret AddressNotAssigned",
      "GatewayClass typo ControllerNotFound spec.controllerName",
      "HTTPProxy class ClassNotFound spec.ingressClassName",
      "HTTPProxy conflict DuplicateVhost spec.virtualhost.fqdn",
      "HTTPProxy endpoints NoEndpoints spec.routes[0]",
      "HTTPProxy parent ParentNotFound spec.virtualhost.from[0]",
      "HTTPProxy policy RoutePolicyNotValid spec.routes[0]",
      "HTTPProxy secret SecretNotValid spec.virtualhost.tls.secretName",
      "HTTPProxy service ServiceUnresolvedReference spec.routes[0].services[0].name",
      "HTTPRoute conflict Blocked spec.rules[0]",
      "HTTPRoute parent ParentNotFound spec.parentRefs[0]",
      "HTTPRoute policy Blocked spec.rules[0]",
      "HTTPRoute service BackendNotFound spec.rules[0].backendRefs[0].name",
      "HostGrant selector SelectorNotValid spec.namespaceSelector.matchExpressions[0].values",
      "Ingress class ClassNotFound spec.ingressClassName",
      "Ingress conflict RouteConflict spec.rules[0].http.paths[0]",
      "Ingress policy RoutePolicyNotValid spec.rules[0].http.paths[0]",
      "Ingress secret SecretNotValid spec.tls[0].secretName",
      "Ingress service ServiceUnresolvedReference spec.rules[0].http.paths[0].backend.service.name",
      "ListenerSet parent ParentNotFound spec.parentRef",
      "ListenerSet secret InvalidCertificateRef spec.listeners[0].tls.certificateRefs[0]",
      "RoutePolicy password SecretNotValid spec.basicAuth.secretName",
    ]);
  expect(result).toMatchObject({ code: 1, result: "faults", installations: ["default/edge-controller"] });
  for (const kind of ["HTTPProxy", "Ingress", "HTTPRoute"]) {
    expect(fixOf(result, `${kind} bad/service`)).toBe("did you mean web?");
    expect(fixOf(result, `${kind} bad/policy`)).toMatch(/^Correct that RoutePolicy/);
  }
  expect(fixOf(result, "HTTPRoute bad/parent")).toMatch(/^did you mean shared\?/);
  expect(fixOf(result, "GRPCRoute bad/parent")).toContain("set `namespace: edge`");
  expect(fixOf(result, "Ingress bad/class")).toMatch(/^did you mean edge\?/);
});

test("wait says why not, and an edit that breaks a Ready object never passes", async () => {
  await cluster.api.apply(site("good/edited", "edited.test"));
  await expect.poll(() => ingressVerdict(cluster, site("good/edited", ""))).toBe("True/Ready");
  // While it is frozen, the last generation's Ready stays.
  controller.program.signal("SIGSTOP");
  await cluster.api.apply(site("good/edited", "edited.test", {}, "wbe"));
  const [edited, mistyped] = await Promise.all([
    cli("wait", "ingress/edited", "-n", "good", "--timeout=0", "-o", "json"),
    cli("wait", "httproute/parent", "-n", "bad", "--timeout=200ms"),
  ]).finally(() => controller.program.signal("SIGCONT"));
  expect([edited.code, errorsIn(edited)]).toEqual([
    1,
    expect.arrayContaining(["Ingress good/edited NoAnswer"]),
  ]);
  expect([mistyped.code, mistyped.stdout]).toEqual([
    1,
    expect.stringMatching(
      /Gateway edge\/shraed does not exist.*did you mean shared.*is not ready after 0.2s/s,
    ),
  ]);
  await cluster.api.delete(site("good/edited", ""));
});

test("explain and check learn the settings of two installations, and a flag still wins", async () => {
  await cluster.api.apply(site("good/inner", "inner.test", { ingressClassName: "inner" }));
  const flags = [ALONE, "--ingress-class-name=inner", "--gateway-controller-name=example.com/inner"];
  const second = await cluster.controller({ flags }).start();
  await expect
    .poll(() => cluster.api.list("/api/v1/configmaps?labelSelector=bulkhead.dev/settings"))
    .toHaveLength(2);
  const takeover = write(
    "takeover.yaml",
    asYaml(ingress("bad/new", "a.test", [ingressPath("/login", "web")], classed)),
  );
  const [outer, inner, overridden, edit, audit] = await Promise.all([
    cli("explain", "-o", "json", "http://b.test/"),
    cli("explain", "-o", "json", "http://inner.test/"),
    cli("explain", "-o", "json", "--ingress-class-name=none", "http://b.test/"),
    cli("check", "-o", "json", "--cluster", takeover),
    cli("check", "-o", "json", "--cluster", "--installation=default/edge-controller"),
  ]);
  const served = { answers: [{ backend: { service: "web" } }] };
  expect(outer).toMatchObject({ ...served, installation: "default/edge-controller" });
  expect(inner).toMatchObject({ ...served, installation: "default/leader-elect" });
  expect(overridden.answers).toMatchObject([{ status: 404 }]);
  expect(edit.blastRadius).toMatchObject([{ host: "a.test", namespaces: ["bad", "good"] }]);
  expect(edit.findings.map(({ code }) => code)).not.toContain("File/OtherClass");
  expect(errorsIn(audit).filter((line) => line.includes(" Outside/"))).toEqual([
    "GRPCRoute parent Outside/NotFound spec.parentRefs[0]",
    "Gateway class Outside/NotFound spec.gatewayClassName",
    "HTTPProxy class Outside/ClassNotFound spec.ingressClassName",
    "HTTPRoute parent Outside/NotFound spec.parentRefs[0]",
    "Ingress class Outside/ClassNotFound spec.ingressClassName",
    "ListenerSet parent Outside/NotFound spec.parentRef",
  ]);
  expect(await cluster.kubectl("get", "configmaps,leases", "--output=yaml")).not.toContain(TOKEN);
  await second.program.stop("SIGTERM");
  await cluster.api.delete(site("good/inner", ""));
});

/** A ServiceAccount that may read what `view` gives in its namespace, with our kinds. Returns its token. */
async function teamMember(namespace: string, rules: object[]): Promise<string> {
  const [rbac, key] = ["rbac.authorization.k8s.io/v1", `${namespace}/member`];
  await cluster.api.apply(
    object("v1", "ServiceAccount", key, {}),
    object(rbac, "Role", key, {
      rules: [
        ...rules,
        {
          apiGroups: ["", "networking.k8s.io"],
          resources: ["services", "ingresses"],
          verbs: ["get", "list"],
        },
      ],
    }),
    object(rbac, "RoleBinding", key, {
      subjects: [{ kind: "ServiceAccount", name: "member", namespace }],
      roleRef: { kind: "Role", name: "member" },
    }),
  );
  return (await cluster.api.post(`/api/v1/namespaces/${namespace}/serviceaccounts/member/token`, {})).status
    .token;
}

/** With the files and variables that the kubelet gives a Pod, in a mount namespace of its own. */
function inPod(namespace: string, token: string, ...args: string[]) {
  write("account/namespace", namespace);
  write("account/ca.crt", readFileSync(join(cluster.folder, "ca.crt")));
  const account = dirname(write("account/token", token));
  const target = "/var/run/secrets/kubernetes.io/serviceaccount";
  const script = `mount -t tmpfs none /var/run && mkdir -p ${target} && cp ${account}/* ${target} && exec "$@"`;
  const env = {
    HOME: account,
    KUBECONFIG: "",
    KUBERNETES_SERVICE_HOST: "127.0.0.1",
    KUBERNETES_SERVICE_PORT: String(cluster.apiServer.port),
  };
  return run("unshare", ["--mount", "sh", "-c", script, "sh", process.execPath, BULKHEAD, ...args], env);
}

test("a user who may read only one namespace finds its faults, and with the chart's roles learns the settings", async () => {
  const templates = ["rbac-readers", "ingress-class"].map((name) => `--show-only=templates/${name}.yaml`);
  const chart = parseAllDocuments(
    await cluster.helm("template", "edge", "deploy/helm/bulkhead", ...templates),
  ).map((document) => document.toJS());
  const { rules } = chart.find(({ metadata }) => metadata.name.endsWith(":view"));
  const [ofBad, ofGood] = await Promise.all([teamMember("bad", rules), teamMember("good", rules)]);
  const admin = JSON.parse(readFileSync(cluster.apiServer.kubeconfig(), "utf8"));
  const kubeconfig = JSON.stringify({
    ...admin,
    users: [...admin.users, { name: "member", user: { token: ofBad } }],
    contexts: [
      ...admin.contexts,
      { name: "bad", context: { cluster: "local", user: "member", namespace: "bad" } },
    ],
  });
  const asMember = (...args: string[]) =>
    cli("status", `--kubeconfig=${write("kubeconfig", kubeconfig)}`, "--context=bad", "-o", "json", ...args);

  await expect.poll(asMember).toMatchObject({
    code: 1,
    namespace: "bad",
    unchecked: [],
    installations: [],
    stderr: expect.stringContaining("you may not read ConfigMap default/edge-controller-settings"),
    findings: expect.arrayContaining([
      expect.objectContaining({ object: "Ingress bad/service", code: "ServiceUnresolvedReference" }),
      expect.objectContaining({
        object: "HTTPRoute bad/parent",
        suggestion: expect.stringContaining("did you mean edge/shared?"),
      }),
    ]),
  });

  await cluster.api.apply(...chart);
  await expect
    .poll(() => asMember("ing/class"))
    .toMatchObject({
      installations: ["default/edge-controller"],
      findings: [{ severity: "error", code: "ClassNotFound" }],
    });
  expect(await inPod("good", ofGood, "wait", "ing/b", "httproute/c", "--timeout=3m")).toMatchObject({
    code: 0,
    stderr: expect.not.stringContaining("could not"),
  });
});

test("Ready is not believed once the Envoys or the leader are gone", async () => {
  const look = async () => errorsIn(await cli("status", "-n", "good", "-o", "json"));
  await envoy.program.stop();
  await expect.poll(look, { timeout: 120_000 }).toEqual(["Bulkhead default/edge-controller NoDataPlane"]);
  await controller.program.stop("SIGTERM");
  const [errors, waited] = await Promise.all([look(), cli("wait", "proxy/a", "-n", "good", "--timeout=0")]);
  expect(errors).toEqual(["Bulkhead default/edge-controller NoLeader"]);
  expect([waited.code, waited.stdout]).toEqual([1, expect.stringContaining("has no leader")]);
});
