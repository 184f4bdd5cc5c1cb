/* ingress-nginx's ConfigMaps, without a cluster. */
import { expect, test } from "vitest";
import { describeProblem } from "../../src/model/index.ts";
import { gateway, listener } from "../cluster/gateway-objects.ts";
import { object, service } from "../cluster/objects.ts";
import { nginxObject, nginxSettings } from "../support/nginx.ts";
import { Offline } from "../support/offline.ts";

const named = (name: string) => ({ namespace: "a", name });
const configMap = (name: string, data: object) => object("v1", "ConfigMap", `a/${name}`, { data });
const problemsOf = ({ pipeline }: Offline, name: string) =>
  pipeline.ingressNginxProblems
    .get(`ConfigMap/a/${name}`)
    .map((problem) => `${problem.severity} ${describeProblem(problem)}`);

function withSettings(data: object, ingressNginx: object = {}) {
  const objects = [service("a/web"), nginxObject("a/app", "shop.test"), configMap("nginx", data)];
  const offline = new Offline(objects, nginxSettings({ configMap: named("nginx"), ...ingressNginx }));
  return { answer: offline.answer({ host: "shop.test", path: "/" }), problems: problemsOf(offline, "nginx") };
}

test.for(
  Object.entries({
    "http-snippet": "deny all;",
    "enable-modsecurity": "true",
    "location-snippet": "return 403;",
    "block-cidrs": "office",
    "block-user-agents": "~(?=x)",
    "whitelist-source-range": "office",
  }),
)("%s, which cannot be enforced as it is, refuses", ([key, value]) => {
  expect(withSettings({ [key]: value }).answer).toBe(503);
});

test("unless it is off, or the administrator waives it", () => {
  const served = { answer: "a/web", problems: [] };
  expect(withSettings({ "enable-modsecurity": "false", "server-snippet": " \n" })).toEqual(served);
  expect(withSettings({ "http-snippet": "map $a $b {}" }, { ignoredKeys: ["http-snippet"] })).toEqual(served);
});

test("any other key that is not served is reported by name, and never by its value", () => {
  const { answer, problems } = withSettings({
    "use-proxy-protocol": "true",
    "ssl-protocols": "TLSv1.3",
    "ssl-session-ticket-key": "hunter2",
    "add-headers": "a/absent",
    "proxy-buffer-size": "16k",
  });
  expect(answer).toBe("a/web");
  expect(problems).toEqual([
    "warning data.use-proxy-protocol: is not read, and --use-proxy-protocol differs",
    "warning data.ssl-protocols: is not read; set tls.minimum-protocol-version in Bulkhead's configuration",
    "warning data.ssl-session-ticket-key: is not served",
    'warning data.add-headers: ConfigMap "a/absent" does not exist',
  ]);
});

test("a bad entry of tcp-services costs only itself, and no Gateway takes the port of a good one", () => {
  const tcp = { 9000: "a/web:80", 22: "a/web:80", 10022: "a/web:80", ssh: "a/web:80", 7000: "web" };
  const bound = gateway("a/edge", { listeners: [listener("TCP", 1000)] });
  const offline = new Offline(
    [service("a/web"), configMap("tcp", tcp), bound],
    nginxSettings({ tcpServices: named("tcp") }, { gateway: { gatewayRef: named("edge") } }),
  );
  expect(problemsOf(offline, "tcp").map((text) => text.split(":")[0])).toEqual([
    "error data.10022",
    "error data.ssh",
    "error data.7000",
  ]);
  const labels = [...offline.pipeline.model.listeners.entries()].map(([, { label }]) => label);
  expect(labels.sort()).toEqual(["ingress_http", "ingress_https", "tcp-22", "tcp-9000"]);
  expect(JSON.stringify(offline.pipeline.reports.gateways.get("a/edge"))).toContain(
    "port 9000, which is in use",
  );
});
