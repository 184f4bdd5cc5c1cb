/* What status and `explain` know of RoutePolicies. */
import type { ObjectId, ObjectRef } from "./object.ts";
import type { PolicyKey } from "./policy.ts";
import type { Problem } from "./problem.ts";
import type { ReadyMode } from "./report.ts";

export const ROUTE_POLICY = "RoutePolicy";

/** One RoutePolicy that is attached at or above a route. */
export interface PolicySource {
  readonly policy: ObjectId;
  readonly generation: number;
  /** The object that it targets, or the route that names it in an `ExtensionRef`. */
  readonly target: ObjectId;
  /** The listener or the rule. */
  readonly sectionName?: string | undefined;
  readonly isExtensionRef?: boolean | undefined;
  /** The keys of the route's policy that it has a part in. Any other key is the route's own, its host's or the administrator's. */
  readonly keys: readonly PolicyKey[];
  /** Its invalid policies. The route is held for one that controls access, and serves without any other. */
  readonly invalid: readonly PolicyKey[];
}

export interface PolicyTarget {
  readonly object: ObjectId;
  readonly sectionName?: string | undefined;
  readonly isExtensionRef?: boolean | undefined;
}

/** A Gateway, or a targeted HTTPProxy or Ingress. */
export type PolicyAncestor = Pick<ObjectRef, "kind" | "namespace" | "name">;

export interface RoutePolicyReport {
  readonly object: ObjectRef;
  readonly readyMode: ReadyMode;
  /** Its Secrets are still being read. */
  readonly isLoading: boolean;
  /** The objects that exist and that it applies to. */
  readonly targets: readonly PolicyTarget[];
  /** Of those targets that are ours. There may be more than status has room for, and the policy applies under all. */
  readonly ancestors: readonly PolicyAncestor[];
  /** Why it applies to nothing, or why its routes answer 5xx. */
  readonly notAccepted: readonly Problem[];
  /** Includes those. */
  readonly problems: readonly Problem[];
  /** A message for each server that it cannot work without, and that has no ready endpoint. */
  readonly missingEndpoints: readonly string[];
}
