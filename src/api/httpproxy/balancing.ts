import { z } from "zod";
import { duration, flag, int32, nonEmptyText, optionalList, optionalText, text } from "../fields.ts";

const requestHashPolicy = z.object({
  headerHashOptions: z
    .object({ headerName: nonEmptyText.describe("The header's name.") })
    .optional()
    .describe("Hashes a request header."),
  queryParameterHashOptions: z
    .object({ parameterName: nonEmptyText.describe("The parameter's name.") })
    .optional()
    .describe("Hashes a query parameter."),
  hashSourceIP: flag("Hashes the client's address."),
  terminal: flag("Skips the later entries if this one yields a hash."),
});

export const loadBalancerPolicy = z.object({
  strategy: optionalText("RoundRobin (the default), WeightedLeastRequest, Random, Cookie or RequestHash."),
  requestHashPolicies: optionalList(requestHashPolicy, "What RequestHash hashes, in order."),
});
export type LoadBalancerPolicy = z.infer<typeof loadBalancerPolicy>;

export const slowStartPolicy = z.object({
  window: duration.describe("How long a new endpoint takes to reach its full share."),
  aggression: text({ pattern: "^([0-9]+([.][0-9]+)?|[.][0-9]+)$" })
    .default("1.0")
    .describe("The shape of the ramp: 1.0 is a straight line, and more rises sooner."),
  minWeightPercent: int32({ minimum: 0, maximum: 100 })
    .default(10)
    .describe("The percentage of its full share that an endpoint starts with."),
});
export type SlowStartPolicy = z.infer<typeof slowStartPolicy>;
