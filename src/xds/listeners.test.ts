/* When and in which order listeners are sent. */
import { expect, onTestFinished, test, vi } from "vitest";
import { encode } from "../proto/index.ts";
import { createResource, internalName, resourceMessages } from "../proto/resource.ts";
import { EnvoyStream } from "./stream.ts";

function listener(name: string, hosts: string[] = [], fields = {}) {
  const filter_chains = hosts.map((host) => ({ name: host.padEnd(1000) }));
  const body = encode(resourceMessages.listener, { name, filter_chains, ...fields });
  return createResource("listener", name, body);
}

/** A stream whose Envoy has these listeners. */
function streamWith(...first) {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  let listeners = new Map(first.map((one) => [one.name, one]));
  const unanswered = [];
  const view = {
    revision: 0,
    get: ({ name }) => listeners.get(name),
    names: () => listeners.keys(),
    placeholder: () => undefined,
  };
  const wire = { isWritable: true, write: (_type, nonce, items) => unanswered.push({ nonce, items }) };
  const observer = { answered() {}, rejected() {}, closed() {} };
  const stream = new EnvoyStream({ id: "envoy", version: "unknown" }, wire, view, observer, 5000);
  const request = { type: "listener", subscribe: [], unsubscribe: [], initialVersions: {} };
  /** Answers all that is sent, and returns its names. A removal has a `-` in front. */
  const answer = (rejected?: string) => {
    const sent = [];
    for (stream.flush(); unanswered.length > 0; stream.flush()) {
      const { nonce, items } = unanswered.shift();
      sent.push(...items.map(({ name, resource }) => (resource ? name : `-${name}`)));
      stream.receive({ ...request, nonce, nack: sent.at(-1) === rejected ? "invalid" : undefined });
    }
    return sent;
  };
  const set = (...next) => {
    const names = [...listeners.keys(), ...next.map(({ name }) => name)];
    listeners = new Map(next.map((one) => [one.name, one]));
    view.revision++;
    for (const name of names) stream.invalidate({ type: "listener", name });
  };
  stream.receive(request);
  answer();
  return { set, answer };
}

const [a, b] = ["a", "b"].map((suffix) => internalName("https", suffix));

test("a listener is sent after its new internal listeners, and before its old ones are removed", () => {
  const { set, answer } = streamWith(listener(a), listener("https", ["to a"]));
  set(listener("https", ["to b"]), listener(b));
  expect(answer()).toEqual([b, "https", `-${a}`]);
});

test("while a new internal listener is rejected, Envoy keeps the old ones", () => {
  const { set, answer } = streamWith(listener(a), listener("https", ["to a"]));
  set(listener("https", ["to b"]), listener(b, ["invalid"]), listener("other"));
  expect(answer(b)).toEqual([b, "other"]);
  set(listener("https", ["to b"]), listener(b), listener("other"));
  expect(answer()).toEqual([b, "https", `-${a}`]);
});

const hosts = Array.from({ length: 700 }, (_, n) => `host-${n}`);

test.for([
  { pause: 5, reloads: 1 },
  { pause: 24, reloads: 3 },
])("deleting 500 hosts, $pause ms apart, reloads their listener $reloads times", ({ pause, reloads }) => {
  const { set, answer } = streamWith(listener("https", hosts));
  const sent = [];
  for (let deleted = 10; deleted <= 500; deleted += 10) {
    set(listener("https", hosts.slice(deleted)));
    sent.push(...answer());
    vi.advanceTimersByTime(10 * pause);
  }
  vi.advanceTimersByTime(1000);
  expect([...sent, ...answer()]).toHaveLength(reloads);
});

test.for([
  { change: "a new host", next: listener("https", [...hosts.slice(100), "new"]) },
  { change: "a changed host", next: listener("https", hosts.slice(100).with(5, "changed")) },
  { change: "a changed setting", next: listener("https", hosts.slice(100), { stat_prefix: "new" }) },
])("$change does not wait for more deletions", ({ next }) => {
  const { set, answer } = streamWith(listener("https", hosts));
  set(listener("https", hosts.slice(50)));
  expect(answer()).toEqual([]);
  set(next);
  expect(answer()).toEqual(["https"]);
});

test("a deletion from a small listener does not wait", () => {
  const { set, answer } = streamWith(listener("https", hosts.slice(0, 10)));
  set(listener("https", hosts.slice(1, 10)));
  expect(answer()).toEqual(["https"]);
});
