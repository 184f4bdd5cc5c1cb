/* ingress-nginx's ConfigMap, its default backend, and its tcp-services and udp-services, on real Envoys. */
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { endpointSlice, ingress, ingressPath, object, routePolicy } from "../cluster/objects.ts";
import { GATEWAY } from "../cluster/sandbox.ts";
import { eventsOn, useCluster } from "../support/stage.ts";
import { ingressObject, nginxIngress, type Request, type Scenario } from "./scenario.ts";
import { expectScenario, useScenarios } from "./stage.ts";

const [PROXY, STRANGER] = ["10.244.201.1", "10.244.202.1"];

const SETTINGS = {
  "proxy-body-size": "1k",
  "custom-http-errors": "418",
  "use-forwarded-headers": "true",
  "proxy-real-ip-cidr": "10.244.201.0/24, 198.51.100.0/24",
  "block-cidrs": "203.0.113.0/24, 2001:db8::/32",
  "block-user-agents": "~*badbot, curl/1.0",
  "add-headers": "config/response",
  "proxy-set-headers": "config/request",
  "hide-headers": "X-Powered-By",
  "worker-processes": "4",
  "use-geoip2": "true",
};

const URL = "http://config.test/";
const OTHER_CLASS = "http://other.config.test/";
const via = (from: string, addresses: string, url = URL) => ({
  url,
  from,
  headers: { "x-forwarded-for": addresses },
});
const seenAs = (address: string) => ({
  status: 200,
  backendSaw: { "x-real-ip": address, "x-forwarded-for": address, "x-client": `${address} 100%` },
});
const ON_HTTPS = { "x-forwarded-proto": "https" };

const requests: Request[] = [
  { url: URL, answer: { status: 200, headers: { "x-team": "config", "x-powered-by": null } } },
  { url: URL, method: "POST", bytes: 1025, answer: { status: 413 } },
  { url: `${URL}teapot`, answer: { status: 200, backend: "fallback", backendSaw: { "x-code": "418" } } },
  {
    url: "http://forced.config.test/no-path",
    headers: ON_HTTPS,
    answer: { status: 200, backend: "fallback" },
  },

  { ...via(PROXY, "1.1.1.1, 192.0.2.7, 198.51.100.9"), answer: seenAs("192.0.2.7") },
  { ...via(PROXY, "198.51.100.8,198.51.100.9"), answer: seenAs("198.51.100.8") },
  { ...via(PROXY, "caf\xe9"), answer: seenAs(PROXY) },
  { ...via(STRANGER, "192.0.2.7"), answer: seenAs(STRANGER) },
  { url: URL, from: PROXY, headers: { "x-real-ip": "192.0.2.7" }, answer: seenAs(PROXY) },
  { ...via(PROXY, "192.0.2.7, 203.0.113.5"), answer: { status: 403 } },
  { ...via(PROXY, "2001:db8::1"), answer: { status: 403 } },
  { ...via(PROXY, "203.0.113.5", "https://config.test/"), answer: { status: 403 } },
  // A RoutePolicy's IP filter does not believe the header.
  { ...via(PROXY, "192.0.2.7", "http://guarded.config.test/"), answer: { status: 403 } },

  { url: "http://forced.config.test/web", answer: { status: 308 } },
  { url: "http://forced.config.test/web", headers: ON_HTTPS, answer: { status: 200, backendSaw: ON_HTTPS } },

  { url: URL, headers: { "user-agent": "a BadBot/2" }, answer: { status: 403 } },
  { url: URL, headers: { "user-agent": "curl/1.0" }, answer: { status: 403 } },
  { url: URL, headers: { "user-agent": "curl/1.01" }, answer: { status: 200 } },

  {
    url: OTHER_CLASS,
    from: PROXY,
    method: "POST",
    bytes: 2048,
    headers: { "x-forwarded-for": "203.0.113.5", "user-agent": "badbot", ...ON_HTTPS },
    answer: {
      status: 200,
      headers: { "x-team": null, "x-powered-by": "php" },
      backendSaw: { "x-forwarded-proto": "http", "x-real-ip": null, "x-bulkhead-forwarded-proto": null },
    },
  },
];

const app = nginxIngress("app", "config.test", { paths: { "/": "web", "/teapot": "teapot" } });
const scenario: Scenario = {
  name: "config",
  what: "the ConfigMap changes its own classes, and no other",
  services: { web: { headers: { "x-powered-by": "php" } }, teapot: { status: 418 }, fallback: {} },
  configMaps: {
    nginx: SETTINGS,
    response: { "X-Team": "$namespace" },
    request: { "X-Client": "$remote_addr 100%" },
    tcp: {},
    udp: {},
  },
  ingresses: [
    app,
    nginxIngress("guarded", "guarded.config.test"),
    nginxIngress("forced", "forced.config.test", {
      annotations: { "force-ssl-redirect": "true" },
      paths: { "/web": "web" },
    }),
  ],
  objects: () => [
    ingress("config/other", "other.config.test", [ingressPath("/", "web")]),
    routePolicy("config/guard", ["Ingress/guarded"], {
      ipAllowPolicy: [{ source: "Remote", cidr: "192.0.2.0/24" }],
    }),
  ],
  requests,
};

const named = (name: string) => ({ namespace: "config", name });
const cluster = useCluster();
const stage = useScenarios(cluster, [scenario], {
  ingressNginx: {
    classes: ["nginx"],
    configMap: named("nginx"),
    tcpServices: named("tcp"),
    udpServices: named("udp"),
    defaultBackend: named("fallback"),
  },
});
const configMap = (name: string, data: object) => object("v1", "ConfigMap", `config/${name}`, { data });
const statusOf = async (url: string) => (await stage.envoys[0].request(url)).status;

test(scenario.what, () => expectScenario(scenario, stage));

test("a key that is not served is logged, and one that only tunes nginx is not", () => {
  expect(cluster.controllers[0].log).toMatch(/data\.use-geoip2: is not served/);
  expect(cluster.controllers[0].log).not.toContain("worker-processes");
});

test("edits take effect at once, and what may control access refuses", async () => {
  await cluster.api.apply(configMap("later", { "X-Later": "yes" }));
  await cluster.api.apply(configMap("nginx", { "add-headers": "config/later" }));
  await expect.poll(async () => (await stage.envoys[0].request(URL)).headers["x-later"]).toBe("yes");

  await cluster.api.apply(configMap("nginx", { "server-snippet": "deny all;" }));
  await expect.poll(() => statusOf(URL)).toBe(503);
  expect(await statusOf(OTHER_CLASS)).toBe(200);
  await expect
    .poll(async () => (await eventsOn(cluster, ingressObject(app, "config"))).join())
    .toMatch(/ConfigMap config\/nginx: data\.server-snippet: may control access/);

  await cluster.api.apply(configMap("nginx", {}));
  await expect.poll(() => statusOf(URL)).toBe(200);
  await cluster.api.delete(configMap("nginx", {}));
  await expect.poll(() => statusOf(URL)).toBe(503);
});

/** What comes back on a connection, up to the end of `hello`. Empty if it is refused or closed. */
async function overTcp(host: string, port: number, text = "hello"): Promise<string> {
  const socket = connect({ host, port, localAddress: STRANGER });
  socket.write(text);
  let received = "";
  try {
    for await (const chunk of socket) {
      received += chunk;
      if (received.endsWith("hello")) break;
    }
  } catch {
    return "";
  }
  return received;
}

test("tcp-services and udp-services open and close ports, with the PROXY protocol either way", async () => {
  const echo = createServer((socket) => socket.on("error", () => socket.destroy()).pipe(socket));
  const [datagrams, client] = [createSocket("udp4"), createSocket("udp4")];
  onTestFinished(() => void [echo, datagrams, client].map((one) => one.close()));
  datagrams.on("message", (data, { port, address }) => datagrams.send(data, port, address));
  await Promise.all([
    once(echo.listen(7007, GATEWAY), "listening"),
    once(datagrams.bind(7007, GATEWAY), "listening"),
  ]);
  const ports = [
    { name: "tcp", port: 7, protocol: "TCP" },
    { name: "udp", port: 7, protocol: "UDP" },
  ];
  await cluster.api.apply(
    object("v1", "Service", "config/echo", { spec: { ports } }),
    { ...endpointSlice("config/echo", [GATEWAY], 7007), ports: ports.map((one) => ({ ...one, port: 7007 })) },
    configMap("tcp", {
      22: "config/echo:tcp",
      5432: "config/echo:7::PROXY",
      5433: "config/echo:7:PROXY:PROXY",
      6000: "config/absent:7",
      443: "config/echo:7",
    }),
    configMap("udp", { 53: "config/echo:7" }),
  );
  for (const { address } of stage.envoys) {
    await expect.poll(() => overTcp(address, 10_022)).toBe("hello");
    await expect.poll(() => overTcp(address, 5432)).toMatch(/^PROXY TCP4 10\.244\.202\.1 .*\r\nhello$/);
    const header = "PROXY TCP4 192.0.2.7 192.0.2.8 1000 5433\r\n";
    await expect.poll(() => overTcp(address, 5433, `${header}hello`)).toBe(`${header}hello`);
    expect(await overTcp(address, 6000)).toBe("");
    const answer = once(client, "message");
    const resending = setInterval(() => client.send("ping", 10_053, address), 100);
    expect(String((await answer.finally(() => clearInterval(resending)))[0])).toBe("ping");
  }
  expect(cluster.controllers[0].log).toMatch(/data\.443: is the port of Ingresses/);
  expect(cluster.controllers[0].log).toMatch(/data\.6000: Service .{1,2}config\/absent.{1,2} does not exist/);

  await cluster.api.apply(configMap("tcp", {}));
  await expect.poll(() => stage.envoys[0].admin("/listeners")).not.toContain("10022");
  expect(await cluster.controllers[0].metric("bulkhead_envoy_refusals_total")).toBe(0);
});
