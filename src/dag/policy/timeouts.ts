import { parseDuration } from "../../api/duration.ts";
import type { Bounds, Limits, Settings } from "../../config/index.ts";
import type { Code, Route, Timeouts } from "../../model/index.ts";
import { quote, type Timeout } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { boundTimeout, DEFAULT_TIMEOUTS, describeDuration } from "../limits.ts";
import type { PolicyDescriptor, PolicySpec } from "./descriptor.ts";
import { FORWARDING } from "./descriptor.ts";
import { withUpstreams } from "./forwarding.ts";

const FAULT = "RouteError/TimeoutPolicyNotValid";

export const timeouts: PolicyDescriptor<Timeouts> = {
  name: "timeouts",
  fields: ["timeoutPolicy"],
  ...FORWARDING,
  sharedInSplit: ({ response, idle }) => ((response ?? idle) === undefined ? undefined : [response, idle]),
  read: ({ timeoutPolicy }, context, findings) =>
    readTimeouts(timeoutPolicy, context, findings.at("timeoutPolicy")),
  combine,
  applyTo: withConnectionTimeouts,
  describe: ({ response, idle, connect }) =>
    Object.entries({ response, idle, connect })
      .flatMap(([name, value]) => (value ? `the ${name} timeout is ${describeDuration(value)}` : []))
      .join(", and "),
};

function combine(outer: Timeouts, inner: Timeouts): Timeouts {
  const writerOf = (field: "response" | "idle"): Timeouts | undefined =>
    [inner, outer].find(({ defaults }) => !defaults?.includes(field));
  const [ofResponse, ofIdle] = [writerOf("response"), writerOf("idle")];
  return {
    response: (ofResponse ?? inner).response,
    // The default idle timeout is long enough for the response timeout that it came with.
    idle: (ofIdle ?? ofResponse ?? inner).idle,
    defaults: defaultsAmong({ response: ofResponse, idle: ofIdle }),
    idleConnection: inner.idleConnection ?? outer.idleConnection,
    connect: inner.connect ?? outer.connect,
  };
}

function withConnectionTimeouts(route: Route, { idleConnection, connect }: Timeouts): Route {
  if (idleConnection === undefined && connect === undefined) return route;
  return withUpstreams(route, (upstream) => ({
    ...upstream,
    idleTimeout: idleConnection ?? upstream.idleTimeout,
    ...(connect && { connectTimeout: connect }),
  }));
}

/** What the author wrote for each. */
type Written = Partial<Record<"response" | "idle", unknown>>;

function defaultsAmong(written: Written): Timeouts["defaults"] {
  return (["response", "idle"] as const).filter((field) => written[field] === undefined);
}

/** Undefined if both are Envoy's defaults, so that most routes need no policy. */
export function timeoutsOf(response: Timeout, idle: Timeout, written: Written): Timeouts | undefined {
  return response === undefined && idle === undefined
    ? undefined
    : { response, idle, defaults: defaultsAmong(written) };
}

export const CONNECT_TIMEOUTS = { min: 1, max: 600_000 };

/** With no policy, the defaults that the configuration and the limits give. */
export function readTimeouts(
  policy: PolicySpec["timeoutPolicy"],
  context: TimeoutContext,
  findings: Findings,
): Timeouts | undefined {
  const { limits } = context;
  const [atResponse, atIdle, atConnection] = [
    findings.at("response"),
    findings.at("idle"),
    findings.at("idleConnection"),
  ];
  const unused = readTimeout(policy?.idleConnection, atConnection);
  const idleConnection = unused && boundTimeout(unused, "idleConnection", limits, atConnection);
  const connect = readDurationBetween(policy?.connect, CONNECT_TIMEOUTS, FAULT, findings.at("connect"));
  const written = {
    response: readTimeout(policy?.response, atResponse),
    idle: readTimeout(policy?.idle, atIdle),
  };
  const response = responseTimeout(written.response, context, atResponse);
  // As in Contour, `response: infinity` leaves the idle timeout on. Only `idle: infinity` switches it off.
  const wait = written.response === undefined || response === Infinity ? undefined : response;
  const idle = written.idle
    ? boundTimeout(written.idle, "idle", limits, atIdle)
    : idleTimeoutFor(wait, context, atIdle);
  return idleConnection || connect
    ? { response, idle, defaults: defaultsAmong(written), idleConnection, connect }
    : timeoutsOf(response, idle, written);
}

interface TimeoutContext {
  readonly limits: Limits;
  readonly settings: Settings;
}

/** What was written, or else the configured default, within the administrator's limits. */
export function responseTimeout(
  written: Timeout,
  context: TimeoutContext,
  findings: Findings,
  byDefault: Timeout = context.settings.envoy.timeouts.response,
): Timeout {
  return boundTimeout(written, "response", context.limits, findings, byDefault) ?? byDefault;
}

/** Stands for no idle timeout. An Envoy that is short of memory can shorten a long one, but not one that is off. */
export const LONGEST_IDLE = 30 * 24 * 3_600_000;

/** For a route that sets no idle timeout. The default must not end a request before the `wait` that the route allows. */
export function idleTimeoutFor(wait: Timeout, context: TimeoutContext, findings: Findings): Timeout {
  const { streamIdle = DEFAULT_TIMEOUTS.idle } = context.settings.envoy.timeouts;
  const longer = wait !== undefined && wait > streamIdle ? Math.min(wait, LONGEST_IDLE) : undefined;
  return boundTimeout(undefined, "idle", context.limits, findings, longer ?? streamIdle) ?? longer;
}

export function isInfinity(text: string | undefined): boolean {
  return text === "infinity" || text === "infinite";
}

/** Whole milliseconds, rounded up: Envoy counts in them, and reads zero as "never". */
export function parseMilliseconds(text: string): number | undefined {
  const milliseconds = parseDuration(text);
  return milliseconds === undefined || milliseconds < 0 ? undefined : Math.ceil(milliseconds);
}

/** An empty text and `0s` leave the default. */
export function readTimeout(text: string | undefined, findings: Findings, code: Code = FAULT): Timeout {
  if (!text) return undefined;
  if (isInfinity(text)) return Infinity;
  const milliseconds = parseMilliseconds(text);
  if (milliseconds !== undefined) return milliseconds || undefined;
  return findings.error(code, `${quote(text)} is not a duration; write it like 30s, 1m30s or infinity`);
}

export function readDurationBetween(
  text: string | undefined,
  { min, max }: Bounds,
  code: Code,
  findings: Findings,
): number | undefined {
  if (text === undefined) return undefined;
  const milliseconds = parseMilliseconds(text);
  if (milliseconds !== undefined && milliseconds >= min && milliseconds <= max) return milliseconds;
  return findings.error(
    code,
    `${quote(text)} is not a duration from ${describeDuration(min)} to ${describeDuration(max)}`,
  );
}
