/* One app, and the objects that lead to it. */
import { createCa, issueCertificate } from "../../../src/pki/issue.ts";
import type { KubeObject } from "../../cluster/api.ts";
import { Gate } from "../../cluster/gate.ts";
import {
  gateway,
  httpRoute,
  httpsListener,
  listener,
  parameters,
  parametersRef,
  rule,
} from "../../cluster/gateway-objects.ts";
import { object, root, route, tlsSecret } from "../../cluster/objects.ts";
import { IMAGES, NODE_ADDRESS } from "../layout.ts";
import { deployment } from "./add-ons.ts";
import { api, untilReady, untilRolledOut } from "./cluster.ts";
import type { Target } from "./load.ts";

const SERVER = `
process.on("SIGTERM", () => process.exit());
require("http").createServer({ keepAliveTimeout: 0 }, (request, response) =>
  setTimeout(() => response.end("app"), Number(request.url.split("delay=")[1] ?? 0)),
).listen(8080);`;

const ca = await createCa("apps");

export async function startApp(): Promise<void> {
  const container = {
    name: "app",
    image: IMAGES.nodeJs,
    command: ["node", "--eval", SERVER],
    startupProbe: { tcpSocket: { port: 8080 }, periodSeconds: 1, failureThreshold: 120 },
  };
  await api.apply(
    deployment("web/app", { containers: [container] }),
    object("v1", "Service", "web/app", {
      spec: { selector: { app: "app" }, ports: [{ port: 80, targetPort: 8080 }] },
    }),
    tlsSecret("web/tls", await issueCertificate(ca, { dnsNames: ["*.example.test"] })),
  );
  await untilRolledOut("web", "app");
}

const hostOf = (name: string) => `${name}.example.test`;

/** An HTTPProxy that serves both HTTP and HTTPS. */
export function site(name: string, service = "app", metadata?: object): KubeObject {
  const routes = [route("/", service, { permitInsecure: true })];
  return root(`web/${name}`, hostOf(name), { tls: { secretName: "tls" }, routes }, metadata);
}

/** The chart's Envoys, by their load balancer's address or by their NodePorts. */
export async function siteTarget(name: string, entry: "balancer" | "nodePort" = "balancer"): Promise<Target> {
  const { spec, status } = await api.get(object("v1", "Service", "bulkhead/edge-envoy", {}));
  const [http, https] = [80, 443].map((number) => spec.ports.find(({ port }) => port === number).nodePort);
  const gate =
    entry === "nodePort"
      ? new Gate(NODE_ADDRESS, { http, https })
      : balancer(status.loadBalancer.ingress[0].ip);
  return { gate, host: hostOf(name), ca: ca.certificate };
}

function balancer(address: string): Gate {
  return new Gate(address, { http: 80, https: 443 });
}

/** It requests little CPU, so that two cores have room for old and new Pods at once. */
export function gatewayParameters(name: string, settings: object): KubeObject {
  const resources = { requests: { cpu: "10m" }, limits: { memory: "256Mi" } };
  return parameters(`web/${name}`, { resources, ...settings });
}

/** A Gateway with its own Envoys, its parameters and its route. */
export function gatewayObjects(name: string, settings: object): KubeObject[] {
  const key = `web/${name}`;
  return [
    gatewayParameters(name, settings),
    gateway(key, {
      gatewayClassName: "edge",
      infrastructure: { parametersRef: parametersRef(name) },
      listeners: [listener("HTTP", 80), httpsListener(undefined, "tls")],
    }),
    httpRoute(key, key, hostOf(name), [rule("/", "app")]),
  ];
}

/** Returns as soon as the route is Ready, with the address that the Gateway's status then has. */
export async function createGateway(name: string, settings: object): Promise<Target> {
  const [ownParameters, ownGateway, ownRoute] = gatewayObjects(name, settings);
  await api.apply(ownParameters);
  await api.apply(ownGateway, ownRoute);
  await untilReady(ownRoute);
  return gatewayTarget(name);
}

export async function gatewayTarget(name: string): Promise<Target> {
  const { status } = await api.get(gateway(`web/${name}`));
  if (!status.addresses?.[0]) throw new Error(`the Gateway ${name} has no address`);
  return { gate: balancer(status.addresses[0].value), host: hostOf(name), ca: ca.certificate };
}

/** The statuses of one request by HTTP and one by HTTPS, sent at once. */
export function probe({ gate, host, ca }: Target): Promise<number[]> {
  return Promise.all(
    ["http", "https"].map(async (scheme) => (await gate.request(`${scheme}://${host}`, { ca })).status),
  );
}
