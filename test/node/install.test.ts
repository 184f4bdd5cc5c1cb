/* The README's installation, through its life. Each test goes on from the one before. */
import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, expect, test, vi } from "vitest";
import { CHART } from "./layout.ts";
import {
  createGateway,
  gatewayObjects,
  gatewayParameters,
  probe,
  site,
  siteTarget,
  startApp,
} from "./support/apps.ts";
import {
  api,
  eventually,
  helm,
  helmAsIn,
  kubectl,
  NAMESPACE,
  podsOf,
  runOnNode,
  untilReady,
  untilRolledOut,
  useNode,
} from "./support/cluster.ts";
import { controllerProcesses, killContainer, logsOf, statusOf } from "./support/containers.ts";
import { beginRequest, type Target, underLoad } from "./support/load.ts";

vi.setConfig({ testTimeout: 600_000 });
useNode();
beforeAll(startApp);

const [CONTROLLERS, ENVOYS, GATEWAY_ENVOYS] = ["edge-controller", "edge-envoy", "gateway-team"];
/** The chart's default `envoy.drain.delay`, and a Gateway's default `drainSeconds`. */
const DRAIN_DELAY = 15_000;
const SERVED = /^HTTP\/1.1 200 .*app$/s;
const inRelease = `--namespace=${NAMESPACE}`;
let shared: Target;
let team: Target;

async function deploySite(name: string): Promise<Target> {
  await api.apply(site(name));
  await untilReady(site(name));
  const target = await siteTarget(name);
  expect(await probe(target)).toEqual([200, 200]);
  return target;
}

async function scaleGateway(replicas: number): Promise<void> {
  await api.apply(gatewayParameters("team", { replicas }));
  await eventually(async () => expect(await untilRolledOut("web", GATEWAY_ENVOYS)).toHaveLength(replicas));
}

function expectJson(log: string): void {
  const lines = log.split("\n").filter(Boolean);
  expect(lines.length).toBeGreaterThan(1);
  for (const line of lines) expect(() => JSON.parse(line).msg.length, line).not.toThrow();
}

async function untilDrainWaits(namespace: string, name: string): Promise<void> {
  await eventually(async () => {
    const logs = (await podsOf(namespace, name)).map((pod) => logsOf(pod, "shutdown-manager"));
    expect((await Promise.all(logs)).join()).toContain("waiting for Envoy's connections to close");
  }, 1000);
}

test("the README's `helm install` serves an HTTPProxy as soon as it is Ready", async () => {
  await helmAsIn("README.md", "install");
  shared = await deploySite("shop");
  await underLoad("install", [shared], () => deploySite("blog"));
});

test("a Gateway is made, and scaled up and down", async () => {
  await underLoad("make a Gateway", [shared], async () => {
    team = await createGateway("team", { replicas: 1 });
    expect(await probe(team)).toEqual([200, 200]);
  });
  await underLoad("scale a Gateway", [team], async () => {
    await scaleGateway(3);
    await scaleGateway(2);
  });
});

test("`helm upgrade` to JSON logs rolls the controllers, and an edit made meanwhile serves", async () => {
  const before = (await podsOf(NAMESPACE, CONTROLLERS)).map(({ metadata }) => metadata.uid);
  await underLoad("roll the controllers", [shared, team], async () => {
    await helm("upgrade", "edge", CHART, inRelease, "--reuse-values", "--set=controller.logFormat=json");
    await deploySite("meanwhile");
    for (const { metadata } of await untilRolledOut(NAMESPACE, CONTROLLERS))
      expect(before).not.toContain(metadata.uid);
  });
});

test("the Envoys roll", async () => {
  const roll = async (namespace: string, name: string) => {
    const before = (await podsOf(namespace, name)).map(({ metadata }) => metadata.uid);
    await kubectl("rollout", "restart", `--namespace=${namespace}`, `deployment/${name}`);
    for (const { metadata } of await untilRolledOut(namespace, name))
      expect(before).not.toContain(metadata.uid);
  };
  await underLoad("roll the Envoys", [shared, team], () =>
    Promise.all([roll(NAMESPACE, ENVOYS), roll("web", GATEWAY_ENVOYS)]),
  );
});

test("each container but Envoy's is killed", async () => {
  // Kubernetes takes a Pod out of its Service while any container is down, so each Service keeps one whole Pod.
  const killSidecars = async (namespace: string, name: string) => {
    for (const pod of await podsOf(namespace, name)) {
      await killContainer(pod, "shutdown-manager");
      await untilKubeProxyHas(pod);
    }
  };
  await underLoad("kill containers", [shared, team], async () => {
    await Promise.all([
      ...(await podsOf(NAMESPACE, CONTROLLERS)).map((pod) => killContainer(pod, "bulkhead")),
      killSidecars(NAMESPACE, ENVOYS),
      killSidecars("web", GATEWAY_ENVOYS),
    ]);
    await deploySite("afterwards");
  });
  for (const pod of [...(await podsOf(NAMESPACE, ENVOYS)), ...(await podsOf("web", GATEWAY_ENVOYS))])
    expect(statusOf(pod, "envoy").restartCount).toBe(0);
});

function untilKubeProxyHas({ status }): Promise<void> {
  const jump = new RegExp(`-A KUBE-SVL-.* -> ${status.podIP}:`);
  return eventually(async () => expect(await runOnNode("iptables-save", "--table=nat")).toMatch(jump));
}

test("a controller ends on a SIGTERM that comes in its first second", async () => {
  await underLoad("SIGTERM at the start", [shared], async () => {
    const earlier = controllerProcesses().map(({ pid }) => pid);
    const [replaced, kept] = await podsOf(NAMESPACE, CONTROLLERS);
    await api.delete({ apiVersion: "v1", kind: "Pod", ...replaced });
    // By CPU time, so that a busy machine moves nothing: Node.js has started, and Bulkhead is still loading.
    const isLoading = ({ pid, milliseconds }) => !earlier.includes(pid) && milliseconds > 200;
    const pid = await eventually(() => controllerProcesses().find(isLoading).pid, 10);
    await runOnNode("sh", "-c", `kill -TERM ${pid}`);
    const pods = await untilRolledOut(NAMESPACE, CONTROLLERS);
    const pod = pods.find(({ metadata }) => metadata.uid !== kept.metadata.uid);
    expect(statusOf(pod, "bulkhead").restartCount).toBe(1);
    expect([0, 143]).toContain(statusOf(pod, "bulkhead").lastState.terminated.exitCode);
    expect(await logsOf(pod, "bulkhead", "--previous")).not.toContain("listening");
  });
});

test("every line that the controllers and the sidecars log is JSON", async () => {
  for (const [namespace, name, container] of [
    [NAMESPACE, CONTROLLERS, "bulkhead"],
    [NAMESPACE, ENVOYS, "shutdown-manager"],
    ["web", GATEWAY_ENVOYS, "shutdown-manager"],
  ]) {
    for (const pod of await podsOf(namespace, name))
      expectJson(`${await logsOf(pod, container, "--previous")}\n${await logsOf(pod, container)}`);
  }
});

test("the first request after Ready succeeds for 20 new Gateways in a row, and deleting them removes their Envoys", async () => {
  const settings = { replicas: 1, drainSeconds: 0 };
  const firstRequests = [];
  await underLoad("make and delete 20 Gateways", [team], async () => {
    for (let index = 1; index <= 20; index++) {
      firstRequests.push(await probe(await createGateway(`new-${index}`, settings)));
      await api.delete(...gatewayObjects(`new-${index}`, settings));
    }
    await eventually(async () =>
      expect(
        await kubectl("get", "deployments,pods,services,secrets,serviceaccounts", "--namespace=web"),
      ).not.toContain("gateway-new"),
    );
  });
  expect(firstRequests).toEqual(Array(20).fill([200, 200]));
}, 900_000);

test("the last Envoys serve for all of the drain's delay, finish a request, and log their drain", async () => {
  const nodePort = await siteTarget("shop", "nodePort");
  const pods = [...(await podsOf(NAMESPACE, ENVOYS)), ...(await podsOf("web", GATEWAY_ENVOYS))];
  const logs = Promise.all(pods.map((pod) => logsOf(pod, "shutdown-manager", "--follow")));
  const requests = await underLoad("stop the last Envoys", [nodePort, team], async () => {
    const delay = sleep(DRAIN_DELAY);
    await kubectl("scale", inRelease, `deployment/${ENVOYS}`, "--replicas=0");
    await api.apply(gatewayParameters("team", { replicas: 0 }));
    await delay;
    return Promise.all([nodePort, team].map(beginRequest));
  });
  await Promise.all([untilDrainWaits(NAMESPACE, ENVOYS), untilDrainWaits("web", GATEWAY_ENVOYS)]);
  for (const finish of requests) expect(await finish()).toMatch(SERVED);
  for (const log of await logs) {
    expect(log).toMatch(/Envoy is draining.*Envoy has drained/s);
    expectJson(log);
  }

  await kubectl("scale", inRelease, `deployment/${ENVOYS}`, "--replicas=1");
  await Promise.all([scaleGateway(1), untilRolledOut(NAMESPACE, ENVOYS)]);
  for (const target of [shared, team])
    await eventually(async () => expect(await probe(target)).toEqual([200, 200]));
});

test("`helm uninstall` lets a request finish, and leaves users' objects and Gateways' Envoys", async () => {
  await underLoad("uninstall", [team], async () => {
    const finish = await beginRequest(shared);
    await helm("uninstall", "edge", inRelease);
    await untilDrainWaits(NAMESPACE, ENVOYS);
    expect(await finish()).toMatch(SERVED);
    await eventually(async () => expect(await api.list(`/api/v1/namespaces/${NAMESPACE}/pods`)).toEqual([]));
  });
  expect((await api.get(site("shop"))).spec.virtualhost.fqdn).toBe(shared.host);
  // The manual's way to remove them.
  const kinds = "deployment,service,secret,serviceaccount,hpa,pdb";
  await kubectl("delete", kinds, "--all-namespaces", "--selector=bulkhead.dev/gateway-controller");
  expect(await kubectl("get", kinds, "--namespace=web")).not.toContain(GATEWAY_ENVOYS);
  await eventually(async () => expect(await podsOf("web", GATEWAY_ENVOYS)).toEqual([]));
});
