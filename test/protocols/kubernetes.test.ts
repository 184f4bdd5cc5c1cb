/* Services, EndpointSlices and Ingresses mean what Kubernetes says. test/cases has the long tail. */
import { beforeAll, expect, test } from "vitest";
import { gateway, gatewayClass, httpRoute, rule } from "../cluster/gateway-objects.ts";
import {
  endpointSlice,
  ingress,
  ingressPath,
  object,
  root,
  route,
  service,
  tlsSecret,
} from "../cluster/objects.ts";
import { useFleet } from "../features/fleet.ts";
import { countOutcomes, deploy, eventsOn, expectOutcomes, useCluster } from "../support/stage.ts";

const cluster = useCluster();
beforeAll(() => cluster.installGatewayApi());
const envoys = useFleet(cluster, {
  gateway: { gatewayRef: { namespace: "web", name: "edge" } },
  enableExternalNameService: true,
  network: { "num-trusted-hops": 1 },
});
beforeAll(() => cluster.api.apply(gatewayClass("bulkhead"), gateway("web/edge")));

/** Routes to the Service by each API, and returns a URL for each on each Envoy, once they serve. */
async function expose(name: string, port = 80) {
  const backend = { service: { name, port: { number: port } } };
  await deploy(
    cluster,
    ingress(`web/${name}`, `${name}.ingress.test`, [{ ...ingressPath("/", name), backend }]),
    httpRoute(`web/${name}`, "web/edge", `${name}.route.test`, [
      rule("/", name, { backendRefs: [{ name, port }] }),
    ]),
    root(`web/${name}`, `${name}.proxy.test`, { routes: [route("/", name, { services: [{ name, port }] })] }),
  );
  const targets = envoys.flatMap((envoy) =>
    ["ingress", "route", "proxy"].map((api) => [envoy, `http://${name}.${api}.test`] as const),
  );
  for (const [envoy, url] of targets)
    await expect.poll(async () => (await envoy.request(url)).status, { message: url }).toBe(200);
  return targets;
}

async function expectOnly(backend: string, targets) {
  for (const [envoy, url] of targets)
    await expect.poll(() => countOutcomes(envoy, url, 4), { message: url }).toEqual({ [backend]: 4 });
}

test("a terminating endpoint serves until another is ready", async () => {
  const [old, next] = [await cluster.pod("old"), await cluster.pod("next")];
  const slice = endpointSlice("web/ending", [], old.port);
  const terminating = {
    addresses: [old.address],
    conditions: { ready: false, serving: true, terminating: true },
  };
  await cluster.api.apply(service("web/ending"), { ...slice, endpoints: [terminating] });
  const targets = await expose("ending");
  await expectOnly("old", targets);
  await cluster.api.apply({ ...slice, endpoints: [terminating, { addresses: [next.address] }] });
  await expectOnly("next", targets);
});

test("a dual-stack Service uses its first family, and an unnamed port no other port of the slice", async () => {
  const pod = await cluster.pod("dual");
  const ports = [
    { name: "", port: pod.port },
    { name: "admin", port: 9000 },
  ];
  const v4 = { ...endpointSlice("web/dual", [pod.address], 0), ports };
  const v6 = { ...endpointSlice("web/dual", ["fd00::1"], 0), ports, addressType: "IPv6" };
  await cluster.api.apply(
    object("v1", "Service", "web/dual", { spec: { clusterIP: "None", ports: [{ port: 80 }] } }),
    v4,
    { ...v6, metadata: { ...v6.metadata, name: "dual-v6" } },
  );
  await expectOnly("dual", await expose("dual"));
  // A retry would hide an endpoint that cannot be reached.
  for (const envoy of envoys) expect(await envoy.stat("web_dual_80.membership_total")).toBe(1);
});

test("an ExternalName Service without ports is reached on the route's port", async () => {
  const pod = await cluster.pod("outside");
  await cluster.api.apply(
    object("v1", "Service", "web/outside", { spec: { type: "ExternalName", externalName: pod.address } }),
  );
  await expectOnly("outside", await expose("outside", pod.port));
});

test("session affinity keeps each client on one endpoint, unless the route names a strategy", async () => {
  const pods = [await cluster.pod("one"), await cluster.pod("two")];
  const sticky = service("web/sticky");
  await deploy(
    cluster,
    { ...sticky, spec: { ...sticky.spec, sessionAffinity: "ClientIP" } },
    endpointSlice(
      "web/sticky",
      pods.map(({ address }) => address),
      8080,
    ),
    tlsSecret("web/tcp", await cluster.certificate("tcp.test")),
    root("web/tcp", "tcp.test", {
      tls: { secretName: "tcp" },
      tcpproxy: { services: [{ name: "sticky", port: 80 }] },
    }),
    root("web/spread", "spread.test", {
      routes: [route("/", "sticky", { loadBalancerPolicy: { strategy: "RoundRobin" } })],
    }),
  );
  for (const [envoy, url] of await expose("sticky")) {
    const byClient = await Promise.all(
      Array.from({ length: 12 }, (_, index) =>
        countOutcomes(envoy, url, 3, { headers: { "x-forwarded-for": `192.0.2.${index}` } }),
      ),
    );
    expect(new Set(byClient.map((counts) => JSON.stringify(counts))), url).toEqual(
      new Set(['{"one":3}', '{"two":3}']),
    );
  }
  for (const envoy of envoys) {
    expect(await countOutcomes(envoy, "http://spread.test", 4)).toEqual({ one: 2, two: 2 });
    expect([{ one: 12 }, { two: 12 }]).toContainEqual(await countOutcomes(envoy, "https://tcp.test", 12));
  }
});

test("an Ingress's default backend serves its TLS host beside a solver, and a wildcard entry its rule's host", async () => {
  const challenge = "/.well-known/acme-challenge/token";
  const refusing = ingress("web/nowhere", "nowhere.test", [ingressPath("/", "a")], {
    annotations: { "kubernetes.io/ingress.allow-http": "false" },
  });
  await cluster.api.apply(
    tlsSecret("web/tls", await cluster.certificate("default.test")),
    object("networking.k8s.io/v1", "Ingress", "web/default", {
      spec: {
        defaultBackend: ingressPath("/", "a").backend,
        tls: [{ hosts: ["default.test"], secretName: "tls" }],
      },
    }),
    ingress("web/solver", "default.test", [ingressPath(challenge, "b", "ImplementationSpecific")]),
    ingress("web/covered", "x.wild.test", [ingressPath("/café", "b")], {
      tls: [{ hosts: ["*.wild.test"], secretName: "tls" }],
    }),
    refusing,
  );
  for (const envoy of envoys)
    await expectOutcomes(envoy, {
      "https://default.test/": "a",
      "http://default.test/": "a",
      [`http://default.test${challenge}`]: "b",
      "https://x.wild.test/caf%C3%A9": "b",
      "https://y.wild.test/": 0,
    });
  await expect.poll(() => eventsOn(cluster, refusing)).toEqual([expect.stringContaining("allow-http")]);
});
