/* How often the API server is asked. A pause here returns at once and moves the clock, so minutes pass in no time. */
import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { resources } from "../api/index.ts";
import { createLogger, Metrics } from "../telemetry/index.ts";
import { CrdWatch, inform, KubeClient, RefusalProbe } from "./index.ts";

const time = vi.hoisted(() => ({ now: 0, stopsAt: 0, isStopped: false }));

vi.mock("./retry.ts", async (original) => ({
  ...(await original()),
  async pause(milliseconds: number, signal?: AbortSignal) {
    if (signal?.aborted) return;
    if (time.now + milliseconds <= time.stopsAt) {
      time.now += milliseconds;
      return;
    }
    time.isStopped = true;
    await once(signal, "abort");
  },
}));

const list = (items: unknown[] = [], next?: string) =>
  JSON.stringify({ metadata: { resourceVersion: "1", continue: next }, items });
const event = (type: string, object: object) => `${JSON.stringify({ type, object })}\n`;
const throttle = (response, status = 429) => response.writeHead(status, { "retry-after": "5" }).end();

/** `answer` gets the requests for RoutePolicies and CRDs. The former are noted, with their second. */
async function start(seconds: number, answer: (request: string, response) => void) {
  Object.assign(time, { now: 0, stopsAt: seconds * 1000, isStopped: false });
  const clock = vi.spyOn(performance, "now").mockImplementation(() => time.now);
  const requests: [string, number][] = [];
  const server = createServer(({ url }, response) => {
    const { pathname, searchParams } = new URL(url, "http://api");
    const verb = searchParams.has("watch") ? "watch" : (searchParams.get("continue") ?? "list");
    if (pathname.endsWith("/routepolicies")) {
      requests.push([verb, time.now / 1000]);
      answer(verb, response);
    } else if (pathname.endsWith("/customresourcedefinitions")) answer(`${verb} CRDs`, response);
    else response.end(pathname === "/apis" ? '{"groups":[]}' : list());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = new URL(`http://127.0.0.1:${server.address().port}`);
  const client = new KubeClient({ server: url, requestOptions: async () => ({}) });
  const stop = new AbortController();
  onTestFinished(() => {
    stop.abort();
    client.close();
    server.close();
    clock.mockRestore();
  });
  const { signal } = stop;
  const logger = createLogger({ output: { write: () => undefined } });
  const probe = new RefusalProbe(client, undefined, signal);
  return { requests, client, context: { client, probe, logger, metrics: new Metrics(), signal } };
}

const optional = { type: resources.routePolicy, onAccess: () => undefined };
const untilTimeIsUp = () => expect.poll(() => time.isStopped).toBe(true);

test("a throttled page or watch is repeated after its Retry-After, and nothing is listed twice", async () => {
  const left = { second: 12, watch: 3 };
  const { requests, context } = await start(600, (request, response) => {
    if (left[request]-- > 0) throttle(response);
    else if (request !== "watch") response.end(list([], request === "list" ? "second" : undefined));
    else if (left.watch === -1)
      response.end(event("ERROR", { code: 429, details: { retryAfterSeconds: 5 } }));
  });
  await inform(context, optional, () => undefined);
  await expect.poll(() => left.watch).toBe(-2);
  expect(requests.map(([verb]) => verb)).toEqual([
    "list",
    ...Array(13).fill("second"),
    ...Array(5).fill("watch"),
  ]);
  const gaps = requests.flatMap(([verb, at], i) =>
    requests[i - 1]?.[0] === verb ? at - requests[i - 1][1] : [],
  );
  expect(Math.min(...gaps)).toBeGreaterThanOrEqual(5);
  expect((await context.metrics.watchErrors.get()).values[0].value).toBe(16);
});

test.for([429, 503])(
  "any other call that gets %i is repeated ten times, or while its timeout lasts",
  async (status) => {
    const { requests, client } = await start(600, (_request, response) => throttle(response, status));
    await expect(client.call({ path: "/routepolicies", method: "PATCH" })).rejects.toThrow(String(status));
    expect(requests.splice(0)).toHaveLength(11);
    await expect(client.call({ path: "/routepolicies", timeout: 9000 })).rejects.toThrow(String(status));
    expect(requests).toHaveLength(2);
  },
);

test("a kind whose watch always fails is listed ever more rarely", async () => {
  const { requests, context } = await start(300, (request, response) =>
    request === "list" ? response.end(list()) : response.writeHead(500).end(),
  );
  await inform(context, optional, () => undefined);
  await untilTimeIsUp();
  expect(requests.filter(([verb]) => verb === "list").length).toBeLessThan(30);
});

test("an absent kind is not asked for until its CRD appears, and then at once", async () => {
  let [crdWatch, isInstalled] = [undefined, false];
  const { requests, context } = await start(200, (request, response) => {
    if (request === "watch CRDs") crdWatch = response;
    else if (request === "list CRDs") response.end(list());
    else if (!isInstalled) response.writeHead(404).end();
    else if (request === "list") response.end(list([{ metadata: { namespace: "web", name: "a" } }]));
  });
  const crds = new CrdWatch(context);
  const keys: string[] = [];
  await inform({ ...context, crds }, optional, (key) => keys.push(key));
  await untilTimeIsUp();
  await expect.poll(() => crdWatch).toBeDefined();
  expect(requests.length).toBeLessThan(5);
  isInstalled = true;
  crdWatch.write(event("ADDED", { metadata: { name: "routepolicies.bulkhead.dev" } }));
  await expect.poll(() => keys).toEqual(["web/a"]);
});

test.for([403, 404])(
  "with no CRDs to watch, a kind that gets %i is asked for about every 15 s",
  async (status) => {
    const { requests, context } = await start(300, (_request, response) => response.writeHead(status).end());
    await inform(context, optional, () => undefined);
    await untilTimeIsUp();
    const late = requests.filter(([, at]) => at > 120).length;
    expect(late).toBeGreaterThanOrEqual(11);
    expect(late).toBeLessThanOrEqual(17);
  },
);
