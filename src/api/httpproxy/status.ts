import { z } from "zod";
import { conditions, subCondition } from "../conditions.ts";
import { int64, optionalList, optionalText } from "../fields.ts";
import { loadBalancerStatus } from "../load-balancer.ts";
import { matchCondition } from "./match.ts";

const routesStatus = z.object({
  serving: int64({ minimum: 0 }).describe("The routes that serve."),
  total: int64({ minimum: 0 }).describe("All routes. A held include counts as one."),
  score: z.string().describe("`serving` and `total` together, such as `3/4`."),
});

const nodeStatus = z.object({
  path: z.string().describe("Where it is in the spec, such as `spec.routes[1]`."),
  match: optionalText("The requests that this part matches."),
  verdict: z
    .enum(["Degraded", "Held", "Dropped"])
    .describe("Degraded serves in part. Held keeps its match and answers 5xx. Dropped is left out."),
  conditions: optionalList(subCondition, "What is wrong with this part."),
});
export type NodeStatus = z.infer<typeof nodeStatus>;

const parentStatus = z.object({
  host: z.string().describe("The host that this object serves under."),
  name: z.string().describe("The HTTPProxy that includes this one, or that it is attached to."),
  namespace: z.string().describe("That HTTPProxy's namespace."),
  conditions: optionalList(matchCondition, "What this object's routes inherit there."),
});
export type ParentStatus = z.infer<typeof parentStatus>;

const shareStatus = z.object({
  path: z.string().describe("The route, such as `spec.routes[0]`."),
  host: z.string().describe("The host on which it shares a match with other objects' routes."),
  match: z.string().describe("The match that is shared."),
  weight: int64({ minimum: 0 }).describe("The weight of its services that have a ready endpoint."),
  totalWeight: int64({ minimum: 0 }).describe("The weight of all routes that share the match."),
  share: z.string().describe("The part of the requests that it gets, such as `9.1%`."),
});
export type ShareStatus = z.infer<typeof shareStatus>;

export const httpProxyStatus = z
  .object({
    currentStatus: optionalText("valid, invalid, orphaned, or NotReconciled at first."),
    observedGeneration: int64()
      .optional()
      .describe("The generation of the object that this status is about, or -1 before Bulkhead has seen it."),
    description: optionalText("The state in a sentence."),
    conditions: conditions.optional().describe("The state in detail. `Valid` lists every fault."),
    routes: routesStatus.optional().describe("How many routes serve, counting this object and all below it."),
    nodes: optionalList(nodeStatus, "Each part of this spec that does not serve in full."),
    parents: optionalList(parentStatus, "Each place where this object is included or attached."),
    shares: optionalList(shareStatus, "Each route that shares its match by weight."),
    loadBalancer: loadBalancerStatus.optional().describe("Where clients reach Envoy."),
  })
  .describe("Which parts of this HTTPProxy serve, and why the others do not.");
