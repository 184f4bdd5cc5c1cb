import { afterEach, expect, test, vi } from "vitest";
import { resources } from "../api/index.ts";
import { ApiError } from "../kube/index.ts";
import { error } from "../model/index.ts";
import { subCondition } from "./conditions.ts";
import { EventSchedule } from "./event-schedule.ts";
import { EventRecorder, newlyShown } from "./events.ts";

test("of 12,000 errors, few are searched for in the status, and a new one among them is found", () => {
  let described = 0;
  const problems = Array.from({ length: 12_000 }, (_, n) => ({
    ...error("IncludeError/IncludeNotFound", ["spec", "includes", n], ""),
    get message() {
      described++;
      return "does not exist";
    },
  }));
  const errors = problems.slice(0, 100).map(subCondition);
  described = 0;
  expect(newlyShown(problems, { errors: errors.slice(1) }, { errors })).toEqual([errors[0]]);
  expect(described).toBeLessThan(1000);
});

afterEach(() => vi.useRealTimers());

const object = { kind: "Ingress", namespace: "web", name: "app", uid: "1", generation: 1 };

/* A real API server cannot be made to fail just these calls. */
test.for([
  ["a failure of the server", new ApiError(500, ""), ["a", "a", "a", "b"]],
  ["a missing right", new ApiError(403, ""), ["a", "a", "a", "b"]],
  ["a lost connection", new Error("ECONNRESET"), ["a", "a", "a", "b"]],
  ["an Event that is there already", new ApiError(409, ""), ["a", "b"]],
  ["an Event that is not valid", new ApiError(422, ""), ["a", "b"]],
])("after %s, every Event that can be written is", async ([, failure, expected]) => {
  const sent = [];
  const call = async ({ body }) => {
    if (sent.push(body) <= 2) throw failure;
  };
  const recorder = new EventRecorder({ client: { call }, logger: { warn() {} }, signal: {} });
  const faults = ["a", "b"].map((message) => ({ reason: "Broken", message, occurrence: "1" }));
  recorder.record(resources.ingress, object, faults);
  await expect.poll(() => sent.map(({ message }) => message)).toEqual(expected);
  expect(new Set(sent.map(({ metadata }) => metadata.name)).size).toBe(2);
  recorder.stop();
});

test("a fault that nothing else shows gets a new Event before the last one expires", () => {
  vi.useFakeTimers({ toFake: ["performance", "Date"] });
  const schedule = new EventSchedule();
  const notices = [
    { reason: "Once", message: "once" },
    { reason: "Lasting", message: "lasting", repeats: true, delay: 2000 },
  ];
  const recorded = [];
  while (performance.now() < 3_600_000) {
    const { due, until } = schedule.take("Ingress/web/app", object, notices);
    recorded.push(...due);
    vi.advanceTimersByTime(until - performance.now());
  }
  expect(recorded.map(({ reason }) => reason)).toEqual(["Once", "Lasting", "Lasting", "Lasting"]);
  expect(new Set(recorded.slice(1).map(({ occurrence }) => occurrence)).size).toBe(3);
  expect(schedule.take("Ingress/web/app", object, [])).toEqual({ due: [], until: Infinity });
});
