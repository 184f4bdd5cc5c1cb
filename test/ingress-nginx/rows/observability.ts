import { expect } from "vitest";
import { startCollector } from "../../servers/real.ts";
import { logSink } from "../../servers/small.ts";
import { eventually } from "../../support/stage.ts";
import { nginxIngress, type Scenario } from "../scenario.ts";

let collector: Awaited<ReturnType<typeof startCollector>>;
let sink: Awaited<ReturnType<typeof logSink>>;

const HOST = "observability.test";

export default [
  {
    name: "observability",
    what: "paths are kept out of the access log and of traces, and a span is named",
    services: { web: {} },
    async objects({ cluster }) {
      [collector, sink] = await Promise.all([
        startCollector(cluster, "observability/traces"),
        logSink(cluster, "observability/logs"),
      ]);
      return [];
    },
    ingresses: [
      nginxIngress("quiet", `quiet.${HOST}`, {
        annotations: { "enable-access-log": "false", "enable-opentelemetry": "false" },
      }),
      nginxIngress("named", `named.${HOST}`, {
        annotations: {
          "enable-opentelemetry": "true",
          "opentelemetry-operation-name": "100% $request_method $service_name",
          "opentelemetry-trust-incoming-span": "false",
        },
      }),
    ],
    requests: ["quiet", "named"].map((name) => ({ url: `http://${name}.${HOST}/`, answer: { status: 200 } })),
    events: { named: [/trust-incoming-span.*is not served/] },
    async check() {
      const spans = () => collector.spans.filter((span) => span["http.url"]?.includes(HOST));
      const logged = () =>
        sink.http.map(({ request }) => request.authority).filter((host) => host?.endsWith(HOST));
      await eventually(async () => expect(Math.min(spans().length, logged().length)).toBeGreaterThan(0));
      expect(spans().map(({ name }) => name)).toEqual(["100% GET web"]);
      expect(logged()).toEqual([`named.${HOST}`]);
      collector.spans.length = 0;
      sink.http.length = 0;
    },
  },
] satisfies Scenario[];
