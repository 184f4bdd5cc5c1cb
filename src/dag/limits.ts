/* Clamps what an object of any kind asks for to the administrator's limits. */
import type { Feature, LimitedCount, LimitedTimeout, Limits } from "../config/index.ts";
import type { CircuitBreakers, HeaderEdits, Timeout } from "../model/index.ts";
import type { Findings } from "./findings.ts";

/** The timeouts that apply where none is set. By default there is no per-try timeout. */
export const DEFAULT_TIMEOUTS = {
  response: 15_000,
  idle: 300_000,
  idleConnection: 3_600_000,
  perTry: undefined,
  authorization: 200,
  jwks: 1000,
  healthCheck: 2000,
  healthCheckInterval: 10_000,
  jwksCache: 600_000,
} as const satisfies Record<LimitedTimeout, Timeout>;

/** A default that is out of bounds is clamped too. The author did not write it, so there is no warning. */
export function boundTimeout(
  written: Timeout,
  name: LimitedTimeout,
  limits: Limits,
  findings: Findings,
  byDefault: Timeout = DEFAULT_TIMEOUTS[name],
): Timeout {
  const [bounds, asked] = [limits.bounds[name], written ?? byDefault];
  if (!bounds || asked === undefined) return written;
  const bounded = Math.min(Math.max(asked, bounds.min), bounds.max);
  if (bounded === asked) return written;
  if (written !== undefined)
    warnOfClamp(
      describeDuration(asked),
      describeDuration(bounded),
      `timeouts.${name}`,
      bounded < asked,
      findings,
    );
  return bounded;
}

export function boundCount(
  count: number,
  name: LimitedCount | "retries",
  limits: Limits,
  findings: Findings,
): number {
  const { min = 0, max = Infinity } = limits.bounds[name] ?? {};
  const bounded = Math.min(Math.max(count, min), max);
  if (bounded !== count) warnOfClamp(String(count), String(bounded), name, bounded < count, findings);
  return bounded;
}

/** Zero stands for the default threshold, so a `max` of zero leaves that. */
export function boundCircuitBreakers(
  written: CircuitBreakers,
  limits: Limits,
  findings: Findings,
): CircuitBreakers {
  return Object.fromEntries(
    Object.entries(written).map(([name, value]) => [
      name,
      value > 0 ? boundCount(value, "circuitBreakers", limits, findings) : value,
    ]),
  );
}

/** Whether a request that has `earlier` mirrors may have one more. Warns if not. */
export function allowsMirror(earlier: number, { bounds }: Limits, findings: Findings): boolean {
  if (earlier < (bounds.mirrors?.max ?? Infinity)) return true;
  findings.warn("LimitError/ValueClamped", "is left out, because of the administrator's limits.mirrors.max");
  return false;
}

function warnOfClamp(
  asked: string,
  given: string,
  limit: string,
  isAbove: boolean,
  findings: Findings,
): void {
  const bound = isAbove
    ? `above the administrator's limits.${limit}.max`
    : `below the administrator's limits.${limit}.min`;
  findings.warn("LimitError/ValueClamped", `${asked} is ${bound}, so ${given} is used`);
}

export function describeDuration(milliseconds: number): string {
  if (milliseconds === Infinity) return "infinity";
  return milliseconds % 1000 === 0 ? `${milliseconds / 1000}s` : `${milliseconds}ms`;
}

/** Completes a message about a field. */
export function deniedBy(feature: Feature): string {
  return `is denied by the administrator's limits.features.${feature}`;
}

/** These request headers override the route's timeouts and retries. */
const OVERRIDING_HEADER = /^x-envoy-(max-retries|retry-|retriable-|hedge-|upstream-(rq|stream)-)/;

export function withoutLimitOverrides(
  edits: HeaderEdits,
  { bounds }: Limits,
  findings: Findings,
): HeaderEdits {
  const overriding = [...edits.set, ...(edits.add ?? [])].filter(({ name }) => OVERRIDING_HEADER.test(name));
  if (overriding.length === 0 || Object.keys(bounds).length === 0) return edits;
  for (const { name } of overriding)
    findings.warn(
      "LimitError/ValueClamped",
      `${name} is not set, because it would bypass the administrator's limits`,
    );
  return {
    ...edits,
    set: edits.set.filter((header) => !overriding.includes(header)),
    add: edits.add?.filter((header) => !overriding.includes(header)),
  };
}
