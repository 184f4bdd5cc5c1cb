/* An API server that answers for statuses and never for Events, which a real one cannot be made to be. */
import { expect, test } from "vitest";
import { error, splitObjectId } from "../model/index.ts";
import { Metrics } from "../telemetry/index.ts";
import { readObserved } from "./observed.ts";
import { StatusWriter } from "./writer.ts";

test.for(["HTTPProxy", "Ingress", "HTTPRoute"])(
  "no status of a broken %s waits for an Event",
  async (kind) => {
    const calls = { PATCH: 0, POST: 0 };
    const call = ({ method, body }) => {
      calls[method]++;
      return method === "POST" ? new Promise(() => {}) : Promise.resolve(body);
    };
    const problems = [error("SpecError/TooLarge", ["spec"], "is broken")];
    const build = (id) => ({
      object: { ...splitObjectId(id), uid: id, generation: 1 },
      ...(kind === "Ingress"
        ? { problems: [], notices: [{ reason: "TooLarge", message: "is broken" }] }
        : { problems }),
      status: () => ({ description: "spec: is broken" }),
    });
    const observed = new Map(Array.from({ length: 100 }, (_, n) => [`${kind}/team/${n}`, readObserved({})]));
    const writer = new StatusWriter(
      {
        client: { call },
        logger: { debug() {} },
        metrics: new Metrics(),
        signal: new AbortController().signal,
      },
      { observed, builders: new Map([[kind, { build }]]), fieldManager: "test", settle: async () => {} },
      { follow: async () => undefined },
    );
    writer.enqueueAll();
    await expect.poll(() => calls).toEqual({ PATCH: 100, POST: 3 });
  },
);
