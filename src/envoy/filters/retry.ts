import type { Retry } from "../../model/index.ts";
import type { Message } from "../../proto/index.ts";
import { wrap } from "../../proto/index.ts";
import { timeout } from "../common.ts";
import type { Filter } from "./filter.ts";

export const retry: Filter<"retry"> = {
  policy: "retry",
  routeFields: (policy) => policy.retry && { route: { retry_policy: retryPolicy(policy.retry) } },
};

function retryPolicy(policy: Retry): Message<"envoy.config.route.v3.RetryPolicy"> {
  return {
    retry_on: policy.on.join(),
    num_retries: wrap(policy.count),
    retriable_status_codes: [...policy.statusCodes],
    per_try_timeout: timeout(policy.perTryTimeout),
    retry_back_off: policy.backoff ? { base_interval: timeout(policy.backoff) } : undefined,
  };
}
