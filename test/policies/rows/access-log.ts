import { expect } from "vitest";
import { logSink } from "../../servers/small.ts";
import { eventually } from "../../support/stage.ts";
import { row } from "../row.ts";

export default [
  row({
    name: "access-log",
    recipe: "Keep a route out of the access log",
    async setUp({ cluster, key, configure, onStop }) {
      const sink = await logSink(cluster, key("logs"));
      configure({ accessLogService: { extensionService: key("logs") } });
      onStop(sink.stop);
      return sink;
    },
    async check(client, sink) {
      expect(await client.outcome("/quiet")).toBe("app");
      // Only the shared Envoys have the log service. They flush once a second, so the last client looks for all.
      if (client.fleet !== "shared" || client.api !== "ExtensionRef" || client.scheme !== "https") return;
      const logged = () => sink.http.map(({ request }) => `${request.authority}${request.path}`);
      await client.gate.request(`http://unrouted.test/${client.id}`);
      await eventually(async () => expect(logged()).toContain(`unrouted.test/${client.id}`));
      expect(logged().filter((url) => url.startsWith("access-log-works"))).toEqual([]);
    },
    broken: [],
  }),
];
