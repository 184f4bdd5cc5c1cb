/* Keeps what an author of any kind of object asks for within the administrator's limits. */
import type { Feature, LimitedTimeout, Limits } from "../config/index.ts";
import type { HeaderEdits, Timeout } from "../model/index.ts";
import type { Findings } from "./findings.ts";

/** What holds where nothing is written. An attempt has no timeout of its own. */
export const DEFAULT_TIMEOUTS = {
  response: 15_000,
  idle: 300_000,
  idleConnection: 3_600_000,
  perTry: undefined,
  authorization: 200,
  jwks: 1000,
  healthCheck: 2000,
} as const satisfies Record<LimitedTimeout, Timeout>;

/** A default that is out of bounds is clamped too, but is not the author's doing, and so gets no warning. */
export function boundTimeout(
  written: Timeout,
  name: LimitedTimeout,
  limits: Limits,
  findings: Findings,
  usual: Timeout = DEFAULT_TIMEOUTS[name],
): Timeout {
  const [bounds, asked] = [limits.bounds[name], written ?? usual];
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

export function boundRetries(count: number, { bounds: { retries } }: Limits, findings: Findings): number {
  const bounded = Math.min(Math.max(count, retries?.min ?? 0), retries?.max ?? Infinity);
  if (bounded !== count) warnOfClamp(String(count), String(bounded), "retries", bounded < count, findings);
  return bounded;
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
  findings.warn("LimitError/ValueClamped", `${asked} is ${bound}, so ${given} holds`);
}

export function describeDuration(milliseconds: number): string {
  if (milliseconds === Infinity) return "infinity";
  return milliseconds % 1000 === 0 ? `${milliseconds / 1000}s` : `${milliseconds}ms`;
}

/** Completes a message about a field. */
export function deniedBy(feature: Feature): string {
  return `is denied by the administrator's limits.features.${feature}`;
}

/** Envoy takes timeouts and retries from these request headers, over those of the route. */
const STEERING_HEADER = /^x-envoy-(max-retries|retry-|retriable-|hedge-|upstream-(rq|stream)-)/;

export function withoutSteering(edits: HeaderEdits, { bounds }: Limits, findings: Findings): HeaderEdits {
  const steering = [...edits.set, ...(edits.add ?? [])].filter(({ name }) => STEERING_HEADER.test(name));
  if (steering.length === 0 || Object.keys(bounds).length === 0) return edits;
  for (const { name } of steering)
    findings.warn(
      "LimitError/ValueClamped",
      `${name} is not set, because it would get round the administrator's limits`,
    );
  return {
    ...edits,
    set: edits.set.filter((header) => !steering.includes(header)),
    add: edits.add?.filter((header) => !steering.includes(header)),
  };
}
