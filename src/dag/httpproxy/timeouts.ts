/* A route's `timeoutPolicy`. */
import type { RouteSpec } from "../../api/index.ts";
import type { Timeout, Timeouts } from "../../model/index.ts";
import type { Context } from "../context.ts";
import type { Findings } from "../findings.ts";
import { boundTimeout } from "../limits.ts";
import { idleTimeoutFor, readTimeout, responseTimeout, timeoutsOf } from "../policy/timeouts.ts";

type TimeoutPolicy = RouteSpec["timeoutPolicy"];

export function readTimeouts(
  policy: TimeoutPolicy,
  context: Context,
  findings: Findings,
): Timeouts | undefined {
  const [atResponse, atIdle] = [findings.at("response"), findings.at("idle")];
  const written = readTimeout(policy?.response, atResponse);
  const response = responseTimeout(written, context, atResponse);
  const idle = readTimeout(policy?.idle, atIdle);
  if (idle !== undefined) return timeoutsOf(response, boundTimeout(idle, "idle", context.limits, atIdle));
  // As in Contour, `response: infinity` leaves the idle timeout on. Only `idle: infinity` switches it off.
  const wait = written === undefined || response === Infinity ? undefined : response;
  return timeoutsOf(response, idleTimeoutFor(wait, context, atIdle));
}

export function readIdleConnectionTimeout(
  policy: TimeoutPolicy,
  { limits }: Context,
  findings: Findings,
): Timeout {
  const field = findings.at("idleConnection");
  return boundTimeout(readTimeout(policy?.idleConnection, field), "idleConnection", limits, field);
}
