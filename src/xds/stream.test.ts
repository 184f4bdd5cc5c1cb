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

/** An Envoy that has these resources, and then answers only when told to. Each body ends in its revision. */
function slowEnvoy(type, names: string[], bytes = 0) {
  const revisions = new Map<string, number>();
  const view = {
    revision: 0,
    get: ({ name }) => createResource(type, name, Buffer.from(`${revisions.get(name) ?? 0}`.padStart(bytes))),
    names: () => [],
    placeholder: () => undefined,
  };
  const [unanswered, loaded] = [[], []];
  const wire = { isWritable: true, write: (_type, nonce, items) => unanswered.push({ nonce, items }) };
  const stream = new EnvoyStream({ id: "slow", version: "1" }, wire, view, { answered() {} }, 5000);
  const request = (fields) => {
    stream.receive({ type, subscribe: [], unsubscribe: [], initialVersions: {}, ...fields });
    stream.flush();
  };
  const answerOne = () => {
    const { nonce, items } = unanswered.shift();
    loaded.push(...items.map(({ name, resource }) => `${name}@${String(resource.body).trim()}`));
    request({ nonce });
  };
  const answerAll = () => {
    while (unanswered.length > 0) answerOne();
    return loaded.splice(0);
  };
  const change = (namespace: string, changed: string[]) => {
    view.revision++;
    for (const name of changed) {
      revisions.set(name, view.revision);
      stream.invalidate({ type, name }, namespace);
    }
    stream.flush();
  };
  request({ subscribe: names });
  answerAll();
  return { stream, change, answerOne, answerAll };
}

test.for(["endpoints", "routes"])(
  "an Envoy that is still loading some %s gets only their newest version next",
  (type) => {
    const { stream, change, answerOne, answerAll } = slowEnvoy(type, ["busy", "other"]);
    for (let n = 0; n < 50; n++) change("a", ["busy"]);
    change("b", ["other"]);
    answerOne();
    expect(stream.hasAcked({ type, name: "busy" }, 50)).toBe(false);
    expect(answerAll()).toEqual(["busy@1", "other@51", "busy@50"]);
    expect(stream.hasAcked({ type, name: "busy" }, 50)).toBe(true);
  },
);

test("a route table goes ahead of most of the 1,000 that another namespace changed before", () => {
  const many = Array.from({ length: 1000 }, (_, n) => `a-${n}`);
  const { change, answerAll } = slowEnvoy("routes", [...many, "b"], 20_000);
  change("a", many);
  change("b", ["b"]);
  const loaded = answerAll();
  expect(loaded).toHaveLength(1001);
  expect(loaded.indexOf("b@2")).toBeLessThan(10);
});
