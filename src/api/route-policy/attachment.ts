import { z } from "zod";
import { flag, nonEmptyText } from "../fields.ts";

const MAX_TARGETS = 16;

const targetRef = z.object({
  group: z
    .string()
    .optional()
    .describe("The target's API group, such as `gateway.networking.k8s.io`. That of its kind if absent."),
  kind: nonEmptyText.describe("Gateway, ListenerSet, HTTPRoute, GRPCRoute, Ingress or HTTPProxy."),
  name: nonEmptyText.describe("An object in this namespace."),
  sectionName: nonEmptyText
    .optional()
    .describe("Narrows it to one listener of a Gateway or a ListenerSet, or to one named rule of a route."),
});
export type PolicyTargetRef = z.infer<typeof targetRef>;

/** Where a policy applies, and how it combines with those of the levels around it. */
export const attachmentFields = {
  targetRefs: z
    .array(targetRef)
    .meta({ maxItems: MAX_TARGETS })
    .optional()
    .describe("What the policy applies to. A route may also name it in an `ExtensionRef` filter."),
  allowOptOut: flag("Lets a RoutePolicy on a narrower target switch off this one's access controls."),
  optOut: z
    .array(nonEmptyText)
    .optional()
    .describe(
      "Fields such as `basicAuth`. Switches those access controls off for this policy's targets, where a wider policy has them and sets `allowOptOut`.",
    ),
};
