/* A client that reads and never answers, which a real Envoy cannot be made to be. */
import { expect, onTestFinished, test, vi } from "vitest";
import { createResource } from "../proto/resource.ts";
import { EnvoyStream } from "./stream.ts";

function streamOn(wire, type, fields = {}) {
  const view = {
    revision: 0,
    get: ({ name }) => ({ ...createResource(type, name, Buffer.from(`${view.revision}`)), ...fields }),
    names: () => ["a"],
    placeholder: () => undefined,
  };
  const stream = new EnvoyStream(
    { id: "mute", version: "1" },
    wire,
    view,
    { answered() {}, rejected() {}, closed() {} },
    5000,
  );
  stream.receive({
    type,
    subscribe: type === "cluster" ? [] : ["a"],
    unsubscribe: [],
    initialVersions: {},
    nonce: undefined,
    nack: undefined,
  });
  const change = () => {
    view.revision++;
    stream.invalidate({ type, name: "a" });
    stream.flush();
  };
  return { stream, change };
}

test.for(["routes", "cluster"])(
  "however many %s change, only so many responses wait for an answer",
  (type) => {
    const { stream, change } = streamOn({ isWritable: true, write() {} }, type);
    for (let n = 0; n < 20_000; n++) change();
    expect([...stream.unanswered()].length).toBeLessThanOrEqual(10_000);
  },
);

test("nothing is written while the connection is full, and then only the latest version", () => {
  const bodies = [];
  const wire = {
    isWritable: false,
    write: (_type, _nonce, items) => bodies.push(String(items[0].resource.body)),
  };
  const { stream, change } = streamOn(wire, "routes");
  for (let n = 0; n < 1000; n++) change();
  wire.isWritable = true;
  stream.flush();
  expect(bodies).toEqual(["1000"]);
});

test("however long a cluster waits for DNS, no cluster is removed on suspicion", () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const lookup = { namespace: "a", maxTime: 30_000, withoutWaiting: (body) => body };
  const removalsBeside = (warming) => {
    const removed = [];
    const write = (_type, _nonce, items) => removed.push(...items.filter(({ resource }) => !resource));
    const { stream, change } = streamOn({ isWritable: true, write }, "cluster", { warming });
    stream.receive({ type: "listener", subscribe: ["none"], unsubscribe: [], initialVersions: {} });
    change();
    vi.advanceTimersByTime(600_000);
    stream.tick();
    return removed.length;
  };
  expect([removalsBeside(lookup), removalsBeside(undefined)]).toEqual([0, 1]);
});
