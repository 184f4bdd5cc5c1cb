import { limitsIn } from "../../config/index.ts";
import { BEFORE_REQUEST, type Member, type Retry, splitObjectId } from "../../model/index.ts";
import { any, type Message, wrap } from "../../proto/index.ts";
import { type EnvoySettings, timeout } from "../common.ts";
import type { Filter } from "./filter.ts";

type RetryPolicy = Message<"envoy.config.route.v3.RetryPolicy">;
type Header = Message<"envoy.config.core.v3.HeaderValueOption">;

/** Envoy's router adds this header's conditions to the retry policy, and removes it. */
const RETRY_ON = "x-envoy-retry-on";

/**
 * For a route table. One retry policy cannot treat methods differently, so this adds `reset` for those that have no
 * effect. PUT and DELETE are idempotent, but the first may have had its effect.
 */
export const repeatSafeMethods = ifAbsent(
  RETRY_ON,
  "%CEL(request.method=='GET'||request.method=='HEAD'||request.method=='OPTIONS'?'reset':'')%",
);

export const retry: Filter<"retry"> = {
  policy: "retry",
  routeFields({ retry: own }, { route, settings }) {
    const farther = route?.backends.some(({ upstream }) => upstream.prefersNearby)
      ? FARTHER_ENDPOINTS
      : undefined;
    if (own)
      return {
        route: { retry_policy: { ...retryPolicy(own), ...farther } },
        request_headers_to_add: headersOf(own),
      };
    const count = route && defaultRetries(settings, route.member);
    if (count === undefined || (count === defaultRetries(settings) && !farther)) return undefined;
    return { route: { retry_policy: { ...defaultRetryPolicy(settings, route?.member), ...farther } } };
  },
};

/** For a virtual host, or for a route whose namespace has other limits. */
export function defaultRetryPolicy(settings: EnvoySettings, member?: Member): RetryPolicy {
  const count = defaultRetries(settings, member);
  // The first retry goes at once. Meanwhile the client's body would fill the buffer, and then could not be sent again.
  return retryPolicy({ count, on: BEFORE_REQUEST, statusCodes: [], perTryTimeout: undefined, backoff: 1 });
}

function defaultRetries(settings: EnvoySettings, member?: Member): number {
  return withinLimits(1, settings, member);
}

/** A TCP proxy cannot avoid the endpoint that just refused, so it needs more attempts. They carry no data. */
export function connectAttempts(settings: EnvoySettings, member: Member): number {
  return 1 + withinLimits(15, settings, member);
}

function withinLimits(count: number, { limits }: EnvoySettings, member: Member | undefined): number {
  const { bounds } = member ? limitsIn(limits, splitObjectId(member.object).namespace) : limits.everywhere;
  return Math.min(Math.max(count, bounds.retries?.min ?? 0), bounds.retries?.max ?? Infinity);
}

export const OTHER_ENDPOINTS: Pick<
  RetryPolicy,
  "retry_host_predicate" | "host_selection_retry_max_attempts"
> = {
  retry_host_predicate: [
    {
      name: "envoy.retry_host_predicates.previous_hosts",
      typed_config: any("envoy.extensions.retry.host.previous_hosts.v3.PreviousHostsPredicate", {}),
    },
  ],
  // A random or hashed choice between two endpoints needs many. After the last, Envoy takes the same endpoint again.
  host_selection_retry_max_attempts: 24,
};

/** Otherwise a retry would return to a zone's only endpoint, which has just failed. */
const FARTHER_ENDPOINTS: RetryPolicy = {
  retry_priority: {
    name: "envoy.retry_priorities.previous_priorities",
    typed_config: any("envoy.extensions.retry.priority.previous_priorities.v3.PreviousPrioritiesConfig", {
      update_frequency: 1,
    }),
  },
};

function retryPolicy({ count, on, statusCodes, perTryTimeout, backoff }: Retry): RetryPolicy {
  const always = { num_retries: wrap(count), per_try_timeout: timeout(perTryTimeout) };
  // With any condition, Envoy would keep each request's body.
  if (count === 0) return always;
  return {
    ...always,
    ...OTHER_ENDPOINTS,
    retry_on: conditionsOf(on),
    retriable_status_codes: [...statusCodes],
    retry_back_off: backoff ? { base_interval: timeout(backoff) } : undefined,
  };
}

function conditionsOf(on: Retry["on"]): string {
  return [...new Set(on)].join();
}

function conditionsByMethod({ on, onIfIdempotent }: Retry): string {
  if (!onIfIdempotent) return conditionsOf(on);
  return `%CEL(request.method in ['POST','PATCH','LOCK']?'${conditionsOf(on)}':'${conditionsOf([...on, ...onIfIdempotent])}')%`;
}

function headersOf(retry: Retry): Header[] {
  const { on, onIfIdempotent, repeatsSafeMethods, perTryTimeout, timesWholeResponse } = retry;
  const isTimed = timesWholeResponse && perTryTimeout !== undefined && perTryTimeout !== Infinity;
  return [
    ...(repeatsSafeMethods || (on.length === 0 && !onIfIdempotent)
      ? []
      : [ifAbsent(RETRY_ON, conditionsByMethod(retry))]),
    // `per_try_timeout` ends with the response's headers. An Upgrade header makes this no number, so Envoy ignores it.
    ...(isTimed ? [streamDuration(`%REQ(upgrade)%${perTryTimeout}`)] : []),
  ];
}

/** It overwrites, so that a client cannot choose its own. */
function streamDuration(value: string): Header {
  return {
    header: { key: "x-envoy-upstream-stream-duration-ms", value },
    append_action: "OVERWRITE_IF_EXISTS_OR_ADD",
  };
}

function ifAbsent(key: string, value: string): Header {
  return { header: { key, value }, append_action: "ADD_IF_ABSENT" };
}

/**
 * Retries in flight to one cluster. With round robin, every request to a Service of two endpoints may meet the dead
 * one first, and every second request to one of three. The minimum covers the first case, and the share the others.
 */
export const RETRY_BUDGET = {
  budget_percent: { value: 60 },
  min_retry_concurrency: wrap(256),
};
