/* RoutePolicies over time: their status, edits under load, restarts, and the loss of the right to read them. */
import { readFileSync, writeFileSync } from "node:fs";
import { Agent } from "node:http";
import { Agent as SecureAgent } from "node:https";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import type { KubeObject } from "../cluster/api.ts";
import { GROUP, gateway, httpRoute, rule } from "../cluster/gateway-objects.ts";
import { ingress, ingressPath, object, root, route, routePolicy } from "../cluster/objects.ts";
import { GATEWAY } from "../cluster/sandbox.ts";
import { deployRoutes } from "../support/gateways.ts";
import { conditionOf, deploy, eventsOn, eventually, until, useCluster, verdict } from "../support/stage.ts";
import { type Client, clientOf } from "./client.ts";
import { Stage } from "./stage.ts";
import { AFFECTED, expectAffected, policiesNamedBy } from "./status.ts";
import { type AttachedPolicy, attachEverywhere, GATEWAYS } from "./targets.ts";

const cluster = useCluster();
const stage = new Stage(cluster);

const allowing = (...cidrs: string[]) => ({ ipAllowPolicy: cidrs.map((cidr) => ({ source: "Peer", cidr })) });
const [ADMITS, REFUSES] = [allowing(GATEWAY), allowing("192.0.2.1")];

function rights(name: string, rules: object[]): KubeObject[] {
  const common = { apiVersion: "rbac.authorization.k8s.io/v1", metadata: { name } };
  const subjects = [{ kind: "ServiceAccount", name: "bulkhead", namespace: "edge" }];
  return [
    { ...common, kind: "ClusterRole", rules: rules.map((one) => ({ verbs: ["*"], ...one })) },
    { ...common, kind: "ClusterRoleBinding", subjects, roleRef: { kind: "ClusterRole", name } },
  ];
}

const OTHER_GROUPS = ["", "apps", GROUP, "projectcontour.io"].concat(
  ["apiextensions", "coordination", "discovery", "networking"].map((name) => `${name}.k8s.io`),
);
const otherRights = rights("others", [
  { apiGroups: OTHER_GROUPS, resources: ["*"] },
  { apiGroups: ["bulkhead.dev"], resources: ["hostgrants", "gatewayparameters"] },
]);
const policyRights = rights("policies", [
  { apiGroups: ["bulkhead.dev"], resources: ["routepolicies", "routepolicies/status"] },
]);

/** Reading a Secret whose name starts with `slow` takes a second. */
const LOCATING = "const { type, namespace, name, isConfigMap } = locate(storedKey);";
const SLOW_SECRETS = {
  file: "kube/secrets.js",
  replace: LOCATING,
  with: `${LOCATING} if (name.startsWith("slow")) await pause(1000, this.context.signal);`,
};

beforeAll(async () => {
  await stage.addGateways();
  await stage.addPlace("web");
  await cluster.api.apply(
    object("v1", "ServiceAccount", "edge/bulkhead", {}),
    ...otherRights,
    ...policyRights,
  );
  const token = (await cluster.kubectl("create", "token", "-n", "edge", "bulkhead")).trim();
  const kubeconfig = join(cluster.folder, "limited");
  writeFileSync(
    kubeconfig,
    readFileSync(cluster.apiServer.kubeconfig(), "utf8").replace(cluster.apiServer.token, token),
  );
  await stage.start({ kubeconfig, faults: [SLOW_SECRETS], env: { POD_NAMESPACE: "edge" } });
});

const objectsOf = ({ targets }: AttachedPolicy) => targets.map((target) => target.object);
const withSpec = (name: string, spec: object) => attachEverywhere("web", name, spec).policy;

/** Applies the policy and then its routes, and waits until all is Ready. */
async function attach(name: string, spec: object): Promise<AttachedPolicy> {
  const attached = attachEverywhere("web", name, spec);
  await cluster.api.apply(attached.policy);
  await cluster.api.apply(...objectsOf(attached));
  for (const target of objectsOf(attached)) await expectAffected(cluster, target, attached.policy, "True");
  await until(cluster, attached.policy, "True/Ready");
  return attached;
}

async function outcomesOf(clients: readonly Client[]) {
  return new Set(await Promise.all(clients.map((client) => client.outcome())));
}

/** Each client sends requests without pause on one connection. `stop` returns the outcomes, and how many connections were opened anew. */
function load(clients: readonly Client[]) {
  const [outcomes, sockets] = [new Set<string | number>(), new Set<unknown>()];
  let isStopped = false;
  const loops = clients.map(async (client) => {
    const agent = new (client.scheme === "https" ? SecureAgent : Agent)({ keepAlive: true, maxSockets: 1 });
    agent.on("free", (socket) => sockets.add(socket));
    while (!isStopped) outcomes.add(await client.outcome("/", { agent }));
    agent.destroy();
  });
  const stop = async () => {
    isStopped = true;
    await Promise.all(loops);
    return { outcomes, reconnections: sockets.size - clients.length };
  };
  onTestFinished(async () => void (await stop()));
  return { outcomes, stop };
}

test("a policy lists its ancestors, its routes name it, and both show when it breaks", async () => {
  const attached = await attach("shown", ADMITS);
  const { policy } = attached;
  const status = await until(cluster, policy, "True/Ready");
  expect(status.observedGeneration).toBe(1);
  const ancestors = status.ancestors.map(({ ancestorRef: { kind, namespace, name }, conditions }) =>
    [kind, `${namespace}/${name}`, ...conditions.map((one) => `${one.type}=${one.status}`)].join(" "),
  );
  expect(ancestors.sort()).toEqual(
    ["Gateway edge/own", "Gateway edge/shared", "HTTPProxy web/shown", "Ingress web/shown"].map(
      (ancestor) => `${ancestor} Accepted=True ResolvedRefs=True Ready=True`,
    ),
  );
  expect(await cluster.kubectl("get", "routepolicy", "-n", "web", "shown")).toMatch(
    /ACCEPTED +READY.*\nshown +HTTPProxy +shown +True +True/,
  );

  await cluster.api.apply(withSpec("shown", allowing("office")));
  await until(cluster, policy, "False/Blocked");
  await expect
    .poll(() => eventsOn(cluster, policy))
    .toContainEqual(expect.stringMatching(/^InvalidCIDR spec.ipAllowPolicy/));
  for (const target of objectsOf(attached)) {
    await expectAffected(cluster, target, policy, "False");
    await expect.poll(() => policiesNamedBy(cluster, target)).toContain("RoutePolicy web/shown (invalid)");
  }

  await cluster.api.delete(policy);
  for (const target of objectsOf(attached).filter(({ kind }) => kind !== "Ingress"))
    await expect.poll(() => policiesNamedBy(cluster, target)).toEqual([]);
  const records = "/api/v1/namespaces/edge/configmaps?labelSelector=bulkhead.dev/last-valid-spec=Ingress";
  await expect.poll(() => cluster.api.list(records)).toEqual([]);
});

test("a policy is not Ready before it applies to something", async () => {
  const policies = [
    routePolicy("web/early", ["Ingress/later"], REFUSES),
    routePolicy("web/unused", [], REFUSES),
  ];
  await cluster.api.apply(...policies);
  for (const policy of policies) await until(cluster, policy, "False/Blocked");
  expect(await verdict(cluster, policies[0], "Accepted")).toBe("False/TargetNotFound");
  await cluster.api.apply(ingress("web/later", "later.test", [ingressPath("/", "app")]));
  await until(cluster, policies[0], "True/Ready");
  expect(await stage.entrances[0].gate.outcome("http://later.test")).toBe(403);
});

test("a request sent after Ready is under the policy, and no edit of it closes a connection", async () => {
  const attached = await attach("edited", ADMITS);
  const clients = stage.clientsOf(attached);
  const traffic = load(clients);
  for (let round = 0; round < 3; round++) {
    for (const [spec, outcome] of [
      [REFUSES, 403],
      [ADMITS, "app"],
    ] as const) {
      await cluster.api.apply(withSpec("edited", spec));
      await until(cluster, attached.policy, "True/Ready");
      expect(await outcomesOf(clients)).toEqual(new Set([outcome]));
    }
  }
  const added = routePolicy(
    "web/added",
    ["HTTPProxy/edited", "Ingress/edited", "HTTPRoute/edited-target"],
    REFUSES,
  );
  await cluster.api.apply(added);
  await until(cluster, added, "True/Ready");
  expect(await traffic.stop()).toEqual({ outcomes: new Set(["app", 403]), reconnections: 0 });
});

test("while one Envoy lags, the policy and its routes are Pending under that fleet's ancestors alone", async () => {
  const attached = await attach("lagging", ADMITS);
  const { program } = stage.entrances.find(({ fleet }) => fleet === "own").envoy;
  program.signal("SIGSTOP");
  onTestFinished(() => program.signal("SIGCONT"));
  await cluster.api.apply(withSpec("lagging", REFUSES));
  await until(cluster, attached.policy, "False/Pending");
  const notReady = (entries, refField: string) =>
    entries
      .filter((entry) => conditionOf(entry, "Ready").status !== "True")
      .map((entry) => entry[refField].name);
  await eventually(async () => {
    expect(notReady((await cluster.api.get(attached.policy)).status.ancestors, "ancestorRef")).toEqual([
      "own",
    ]);
    expect(notReady((await cluster.api.get(objectsOf(attached)[2])).status.parents, "parentRef")).toEqual([
      "own",
    ]);
  });
  program.signal("SIGCONT");
  await until(cluster, attached.policy, "True/Ready");
  expect(await outcomesOf(stage.clientsOf(attached))).toEqual(new Set([403]));
});

test("no request is served open while routes and their policy are edited, or the controller restarts", async () => {
  const attached = await attach("busy", REFUSES);
  const traffic = load(stage.clientsOf(attached));
  const withAnotherPath = (target: KubeObject, path: string): KubeObject => {
    const edited = structuredClone(target);
    const { routes, rules } = edited.spec;
    if (routes) routes.push(route(path, "app"));
    else if (target.kind === "Ingress") rules[0].http.paths.push(ingressPath(path, "app"));
    else rules.push(rule(path, "app"));
    return edited;
  };
  for (let round = 0; round < 12; round++) {
    const spec = round % 4 === 1 ? allowing("broken") : allowing(`192.0.2.${round}`);
    await Promise.all([
      cluster.api.apply(
        withSpec("busy", spec),
        ...objectsOf(attached).map((one) => withAnotherPath(one, `/${round}`)),
      ),
      round === 6 && stage.controller.restart("SIGKILL"),
    ]);
    if (round % 4 === 1) await eventually(async () => expect(traffic.outcomes).toContain(503));
  }
  await until(cluster, attached.policy, "True/Ready");
  const { outcomes, reconnections } = await traffic.stop();
  expect([...outcomes].filter((outcome) => ![403, 500, 503].includes(Number(outcome)))).toEqual([]);
  expect(reconnections).toBe(0);
});

test("while a policy's Secret is read, neither a new route nor the end of an older policy opens anything", async () => {
  const withPassword = (secretName: string) => ({ basicAuth: { secretName } });
  const users = { data: { auth: btoa("ann:{SHA}5en6G6MezRroT3XKqkdPOmY/BfQ=\n") } };
  await cluster.api.apply(...["web/slow-1", "web/slow-2"].map((key) => object("v1", "Secret", key, users)));
  const clients = stage
    .clientsOf(attachEverywhere("web", "waiting", {}))
    .filter(({ api }) => api !== "ExtensionRef");
  const traffic = load(clients.filter(({ scheme }) => scheme === "http"));
  const { policy } = await attach("waiting", withPassword("slow-1"));

  const successor = withSpec("waiting", withPassword("slow-2"));
  successor.metadata.name = "successor";
  await cluster.api.apply(successor);
  await cluster.api.delete(policy);
  await until(cluster, successor, "True/Ready");
  expect(await outcomesOf(clients)).toEqual(new Set([401]));
  expect((await traffic.stop()).outcomes).toEqual(new Set([404, 500, 503, 401]));
});

test("without the right to read RoutePolicies, what had one answers 5xx after a restart, and all else serves", async () => {
  const attached = await attach("guarded", REFUSES);
  const onListener = routePolicy("edge/on-listener", ["Gateway/own/any.gw.test"], REFUSES);
  await deploy(cluster, root("web/plain", "plain.test", { routes: [route("/", "app")] }), onListener);
  await until(cluster, onListener, "True/Ready");
  await eventually(async () => {
    const { status } = await cluster.api.get(gateway(GATEWAYS.own));
    const messages = [status, ...status.listeners].map((entry) => conditionOf(entry, AFFECTED)?.message);
    expect(messages).toEqual([undefined, undefined, "RoutePolicy edge/on-listener"]);
  });
  const clients = stage.clientsOf(attached);
  const traffic = load(clients);

  await cluster.api.delete(policyRights[1]);
  const mayList = () =>
    cluster.kubectl("auth", "can-i", "list", "routepolicies", "--as=system:serviceaccount:edge:bulkhead");
  await eventually(() => expect(mayList()).rejects.toThrow());
  await stage.controller.restart();
  await expect
    .poll(() => stage.controller.log)
    .toMatch(/level=warn.*doing without an optional kind.*RoutePolicy/);
  await expect.poll(() => outcomesOf(clients)).toEqual(new Set([500, 503]));
  expect(await stage.entrances[0].gate.outcome("http://plain.test")).toBe("app");
  const proxy = await until(cluster, objectsOf(attached)[0], "False/Blocked");
  expect(conditionOf(proxy, "Ready").message).toContain("may not list RoutePolicies");
  // The next restart needs this too.
  expect(conditionOf(proxy, AFFECTED).message).toBe("RoutePolicy web/guarded");

  const own = stage.entrances.find(({ fleet }) => fleet === "own");
  const [plain, secure] = (["http", "https"] as const).map((scheme) =>
    clientOf(own, "HTTPRoute", "late.gw.test", scheme),
  );
  const late = httpRoute("web/late", GATEWAYS.own, plain.host, [rule("/", "app")]);
  await cluster.api.apply(late);
  await expect.poll(async () => [await plain.outcome(), await secure.outcome()]).toEqual(["app", 500]);

  await cluster.api.apply(...policyRights);
  await deployRoutes(cluster, late);
  await expect.poll(() => outcomesOf([...clients, secure])).toEqual(new Set([403]));
  expect((await traffic.stop()).outcomes).toEqual(new Set([403, 500, 503]));
});
