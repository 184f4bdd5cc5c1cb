/* Both what a probe looks like to the backend, and whether requests then reach it, are compared. */
import { site } from "../cluster/objects.ts";
import type { Scenario } from "./pair.ts";
import { CLOSED_PORT, OPEN_PORT } from "./supply.ts";

const checked = (name: string, service: object = {}, policy: object = {}) => ({
  conditions: [{ prefix: `/${name}/` }],
  services: [{ name, port: 80, ...service }],
  healthCheckPolicy: { path: "/healthz", ...policy },
});

const between = (start: number, end: number) => ({ expectedStatuses: [{ start, end }] });

const overHttp = [
  ...[undefined, "h2c", "h2", "tls"].flatMap((protocol) => [
    checked(`${protocol}-200`, { protocol }),
    checked(`${protocol}-503`, { protocol }),
    checked(`${protocol}-apart-503`, { protocol, healthPort: OPEN_PORT }, { host: "probe.test" }),
  ]),
  checked("closed", { healthPort: CLOSED_PORT }),
  checked("default-204"),
  checked("first-204", {}, between(204, 205)),
  checked("past-204", {}, between(200, 204)),
  checked("left-out-200", {}, between(201, 600)),
  {
    ...checked("renamed", { protocol: "tls" }),
    requestHeadersPolicy: { set: [{ name: "Host", value: "inner.test" }] },
  },
];

const overTcp = [undefined, OPEN_PORT, CLOSED_PORT].map((healthPort) =>
  site(`web/tcp-${healthPort}`, `tcp-${healthPort}.test`, { tls: { secretName: "tls" } }, [], {
    tcpproxy: { services: [{ name: `tcp-${healthPort}-503`, port: 80, healthPort }], healthCheckPolicy: {} },
  }),
);

export const healthCheckScenarios: Scenario[] = [
  { name: "HTTP health checks", objects: [site("web/site", "site.test", {}, overHttp)] },
  { name: "TCP health checks", objects: overTcp },
];
