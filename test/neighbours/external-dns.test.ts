/* The real external-dns reads our status, and writes to a zone that this test keeps behind its webhook provider. */
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { beforeAll, expect, test } from "vitest";
import type { Controller } from "../cluster/bulkhead.ts";
import { gateway, gatewayClass, httpRoute, rule } from "../cluster/gateway-objects.ts";
import { child, hostGrant, ingress, ingressPath, object, root, route } from "../cluster/objects.ts";
import { freePort, Program } from "../cluster/process.ts";
import { ALONE, until, useCluster } from "../support/stage.ts";
import { pathFrom, showLogOnFailure } from "./programs.ts";

const cluster = useCluster();
const zone = new Map<string, { dnsName: string; recordType: string; targets: string[] }>();
const changes: string[] = [];
let rounds = 0;
let controller: Controller;
let externalDns: Program;

const provider = createServer(async (request, response) => {
  response.setHeader("content-type", "application/external.dns.webhook+json;version=1");
  if (request.url === "/") return response.end("{}");
  if (request.url === "/adjustendpoints") return response.end(JSON.stringify(await json(request)));
  if (request.method === "GET") {
    rounds++;
    return response.end(JSON.stringify([...zone.values()]));
  }
  const plan = await json(request);
  const keyOf = ({ dnsName, recordType }) => `${dnsName} ${recordType}`;
  for (const record of plan.delete ?? []) zone.delete(keyOf(record));
  for (const record of [...(plan.create ?? []), ...(plan.updateNew ?? [])]) zone.set(keyOf(record), record);
  changes.push(JSON.stringify(plan));
  return response.writeHead(204).end();
});

/** The zone without external-dns's own TXT records, as `{ "a.example.com A": "192.0.2.1" }`. */
function records() {
  const own = [...zone].filter(([, { recordType }]) => recordType !== "TXT");
  return Object.fromEntries(own.map(([key, { targets }]) => [key, targets.toSorted().join()]));
}

async function afterSomeRounds(): Promise<void> {
  const before = rounds;
  await expect.poll(() => rounds).toBeGreaterThan(before + 3);
}

const envoyService = object("v1", "Service", "default/envoy", {
  spec: { type: "LoadBalancer", ports: [{ port: 80 }] },
});

function setAddresses(service, ...ingress: object[]) {
  return cluster.api.patch(service, { status: { loadBalancer: { ingress } } }, "/status");
}

/** One host by each API. */
function sites(service: string) {
  return [
    root("web/proxy", "proxy.example.com", { routes: [route("/", service)] }),
    httpRoute("web/route", "edge/public", "route.example.com", [rule("/", service)]),
    ingress("web/ingress", "ingress.example.com", [ingressPath("/", service)]),
  ];
}

function recordsOfSites(targets: Record<string, string>) {
  return Object.fromEntries(
    ["proxy", "route", "ingress"].flatMap((name) =>
      Object.entries(targets).map(([type, target]) => [`${name}.example.com ${type}`, target]),
    ),
  );
}

beforeAll(async () => {
  await cluster.installGatewayApi("standard");
  await cluster.backend("web/app");
  await cluster.api.apply(envoyService, gatewayClass("bulkhead"), gateway("edge/public"), ...sites("app"));
  const config = { gateway: { gatewayRef: { namespace: "edge", name: "public" } } };
  const tlsFlags = cluster.certificateFlags("contour", await cluster.certificate("contour"));
  controller = await cluster.controller({ config, tlsFlags, flags: [ALONE] }).start();
  await once(provider.listen(0, "127.0.0.1"), "listening");
  externalDns = new Program("external-dns", [
    pathFrom("BULKHEAD_EXTERNAL_DNS"),
    `--kubeconfig=${cluster.apiServer.kubeconfig()}`,
    ...["--source=contour-httpproxy", "--source=gateway-httproute", "--source=ingress"],
    ...["--provider=webhook", `--webhook-provider-url=http://127.0.0.1:${provider.address().port}`],
    ...["--policy=sync", "--interval=1s", `--metrics-address=127.0.0.1:${freePort()}`],
  ]);
  await externalDns.until(async () => rounds > 0);
  return async () => {
    await externalDns.stop();
    provider.close();
  };
});

showLogOnFailure(() => externalDns);

const A_RECORDS = recordsOfSites({ A: "192.0.2.1" });

test("each API's host gets the addresses of Envoy's Service, and follows them", async () => {
  await afterSomeRounds();
  expect(records()).toEqual({});
  await setAddresses(envoyService, { ip: "192.0.2.7" }, { ip: "192.0.2.8" }, { ip: "2001:db8::7" });
  await expect.poll(records).toEqual(recordsOfSites({ A: "192.0.2.7,192.0.2.8", AAAA: "2001:db8::7" }));
  await setAddresses(envoyService, { hostname: "balancer.example.net" });
  await expect.poll(records).toEqual(recordsOfSites({ CNAME: "balancer.example.net" }));
  await setAddresses(envoyService, { ip: "192.0.2.1" });
  await expect.poll(records).toEqual(A_RECORDS);
});

test("neither a broken route nor a restart of the controller changes a record", async () => {
  await afterSomeRounds();
  changes.length = 0;
  await cluster.api.apply(...sites("missing"));
  await until(cluster, sites("missing")[0], "False/Blocked");
  await controller.restart();
  await afterSomeRounds();
  await cluster.api.apply(...sites("app"));
  await afterSomeRounds();
  expect(changes).toEqual([]);
});

test("a Gateway with its own Envoys gives its routes its own address", async () => {
  await cluster.api.apply(
    gateway("team/own"),
    httpRoute("team/own", "team/own", "own.example.com", [rule("/", "app")]),
  );
  const services = () => cluster.api.list("/api/v1/namespaces/team/services");
  await expect.poll(services).toHaveLength(1);
  await setAddresses({ ...envoyService, metadata: (await services())[0].metadata }, { ip: "192.0.2.9" });
  await expect.poll(records).toEqual({ ...A_RECORDS, "own.example.com A": "192.0.2.9" });
});

test("an object that is not ours, or is refused its host, makes no record", async () => {
  const before = records();
  await cluster.api.apply(hostGrant("pay", ["*.pay.example.com"], ["payments"]));
  await expect
    .poll(() => cluster.kubectl("get", "hostgrant", "pay", "-o=jsonpath={.status}"))
    .toContain("Accepted");
  const refused = root("web/refused", "proxy.pay.example.com", { routes: [route("/", "app")] });
  await cluster.api.apply(
    refused,
    httpRoute("web/refused", "edge/public", "route.pay.example.com", [rule("/", "app")]),
    ingress("web/refused", "ingress.pay.example.com", [ingressPath("/", "app")]),
    root("web/other", "proxy.other.example.com", { ingressClassName: "other", routes: [route("/", "app")] }),
    ingress("web/other", "ingress.other.example.com", [ingressPath("/", "app")], {
      ingressClassName: "other",
    }),
    child("web/child", ["web/proxy"], { routes: [route("/child", "app")] }),
  );
  await until(cluster, refused, "False/Blocked");
  await afterSomeRounds();
  expect(records()).toEqual(before);
});

test("a deleted object's record goes", async () => {
  await cluster.api.delete(...sites("app"));
  await expect.poll(() => Object.keys(records()).filter((key) => key in A_RECORDS)).toEqual([]);
});
