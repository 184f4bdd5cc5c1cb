import { wrap } from "../../proto/index.ts";
import { timeout } from "../common.ts";
import type { Filter } from "./filter.ts";
import { routerSettings } from "./filter.ts";

export const retry: Filter<"retry"> = routerSettings("retry", (policy) => ({
  retry_policy: {
    retry_on: policy.on.join(),
    num_retries: wrap(policy.count),
    retriable_status_codes: [...policy.statusCodes],
    per_try_timeout: timeout(policy.perTryTimeout),
    retry_back_off: policy.backoff ? { base_interval: timeout(policy.backoff) } : undefined,
  },
}));
