/* The order of turns, on a clock that the test moves. test/scale/warming.test.ts shows what a real Envoy makes of them. */
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createResource } from "../proto/resource.ts";
import { EnvoyStream } from "./stream.ts";

beforeEach(() => void vi.useFakeTimers({ toFake: ["performance"] }));
afterEach(() => void vi.useRealTimers());

const LOOKUP = 30_000;

/** An Envoy that acknowledges no cluster while one whose name has "hangs" in it waits for DNS. */
function connect(names: string[] = [], initialVersions = {}) {
  const clusters = new Map();
  const [sent, unanswered, warming] = [[] as string[], [], new Set()];
  const versions = {};
  const view = {
    revision: 1,
    get: ({ type, name }) => (type === "cluster" ? clusters.get(name) : undefined),
    names: (type) => (type === "cluster" ? clusters.keys() : []),
    placeholder: () => undefined,
  };
  const write = (type, nonce, items) => {
    unanswered.push({ type, nonce });
    if (type === "listener") sent.push("listeners");
    for (const { name, resource } of items) {
      const waits = String(resource.body) !== "no wait";
      sent.push(waits ? name : `${name} without waiting`);
      versions[name] = resource.version;
      if (waits && name.includes("hangs")) warming.add(name);
      else warming.delete(name);
    }
  };
  const observer = { answered() {}, rejected() {}, closed() {} };
  const stream = new EnvoyStream(
    { id: "e", version: "1" },
    { isWritable: true, write },
    view,
    observer,
    5000,
  );
  const request = (fields) =>
    stream.receive({ subscribe: [], unsubscribe: [], initialVersions: {}, ...fields });
  const settle = () => {
    for (stream.flush(); ; stream.flush()) {
      const next = unanswered.findIndex(({ type }) => type !== "cluster" || warming.size === 0);
      if (next < 0) return;
      request(unanswered.splice(next, 1)[0]);
    }
  };
  const set = (name, body = "first") => {
    const slow = {
      namespace: name.split("/")[0],
      maxTime: LOOKUP,
      withoutWaiting: () => Buffer.from("no wait"),
    };
    const resource = createResource("cluster", name, Buffer.from(body));
    clusters.set(name, name.includes("plain") ? resource : { ...resource, warming: slow });
    view.revision++;
    stream.invalidate(resource);
  };
  for (const name of names) set(name);
  for (const type of ["cluster", "listener"]) {
    request({ type, initialVersions: type === "cluster" ? initialVersions : {} });
    settle();
  }
  return {
    versions,
    takeSent: () => sent.splice(0),
    isAcked: (name) => stream.hasAcked({ type: "cluster", name }, view.revision),
    apply(changed: string[], body?: string) {
      for (const name of changed) set(name, body);
      settle();
    },
    wait(milliseconds: number) {
      for (let waited = 0; waited < milliseconds; waited += 250) {
        vi.advanceTimersByTime(250);
        stream.tick();
        settle();
      }
    },
  };
}

test("however many of a team's names hang, another team's clusters wait for one turn", () => {
  const envoy = connect();
  const others = ["b/plain", "b/one", "b/two"];
  envoy.apply([...Array.from({ length: 50 }, (_, n) => `a/hangs-${n}`), ...others]);
  expect(envoy.takeSent()).toEqual(expect.arrayContaining(["b/plain", "b/two without waiting"]));
  envoy.wait(1000);
  expect(others.filter(envoy.isAcked)).toEqual(others);
  expect(envoy.isAcked("a/hangs-0")).toBe(false);
});

test("a cluster that was cut short is confirmed only when its lookup must have ended, on the next stream too", () => {
  const first = connect(["a/hangs"]);
  first.wait(LOOKUP);
  expect(first.isAcked("a/hangs")).toBe(false);

  const second = connect(["a/hangs"], first.versions);
  second.wait(LOOKUP - 250);
  expect(second.isAcked("a/hangs")).toBe(false);
  second.wait(1000);
  expect(second.isAcked("a/hangs")).toBe(true);
  expect(second.takeSent()).toEqual(["listeners"]);
});

test("a new Envoy gets its listeners after its slow clusters, and after three seconds at the latest", () => {
  expect(connect(["a/quick", "a/plain"]).takeSent()).toEqual(["a/plain", "a/quick", "listeners"]);
  const envoy = connect(Array.from({ length: 50 }, (_, n) => `team-${n}/hangs`));
  envoy.wait(2750);
  expect(envoy.takeSent()).not.toContain("listeners");
  envoy.wait(250);
  expect(envoy.takeSent()).toContain("listeners");
});

test("a change to a cluster that is serving is cut short only once another waits", () => {
  const envoy = connect(["a/hangs"], {
    "a/hangs": createResource("cluster", "", Buffer.from("first")).version,
  });
  envoy.apply(["a/hangs"], "second");
  envoy.wait(20_000);
  expect(envoy.takeSent()).toEqual(["listeners", "a/hangs"]);
  envoy.apply(["b/plain"]);
  envoy.wait(250);
  expect([envoy.isAcked("b/plain"), envoy.isAcked("a/hangs")]).toEqual([true, false]);
});
