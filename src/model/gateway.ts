/* What the tree says of Gateway API objects. Their status, and each Gateway's Pods, are readings of this. */
import type { GatewayParametersSpec, ParentRef } from "../api/index.ts";
import type { ObjectRef } from "./object.ts";
import type { Problem } from "./problem.ts";
import type { Recording, Report } from "./report.ts";

/** How a `parametersRef` fares. */
export interface ParametersOutcome {
  /** Those that hold. Absent if there have never been valid ones. */
  readonly values: GatewayParametersSpec | undefined;
  /** With `values` too, those are the last valid ones. */
  readonly faults: readonly Problem[];
  readonly recording: Recording;
}

export interface ClassReport {
  readonly object: ObjectRef;
  readonly parameters: ParametersOutcome;
  /** Those that the installed CRDs are from. Empty if they cannot be read. */
  readonly releases: readonly string[];
}

export interface ListenerReport {
  readonly name: string;
  readonly kinds: readonly string[];
  readonly attachedRoutes: number;
  /** Why it is not accepted. */
  readonly refusals: readonly Problem[];
  /** With the refusals. */
  readonly problems: readonly Problem[];
  readonly isServing: boolean;
}

export interface GatewayReport {
  readonly object: ObjectRef;
  readonly parameters: ParametersOutcome;
  /** Why it is not accepted, apart from its listeners. */
  readonly refusals: readonly Problem[];
  /** All that are not a listener's. */
  readonly problems: readonly Problem[];
  readonly listeners: readonly ListenerReport[];
  readonly attachedSets: number;
  /** The default fleet serves it. */
  readonly isBound: boolean;
  /** The addresses that it asks for. */
  readonly addresses: readonly string[];
  readonly letsAnyClientIn: boolean;
}

export interface ListenerSetReport {
  readonly object: ObjectRef;
  /** Why its Gateway does not take it. */
  readonly refusals: readonly Problem[];
  readonly isParentAccepted: boolean;
  readonly listeners: readonly ListenerReport[];
}

/** A route, towards one of its parents. */
export interface RouteParentReport {
  readonly ref: ParentRef;
  readonly fleet: string;
  readonly report: Report;
}

export interface RouteReport {
  readonly object: ObjectRef;
  readonly recording: Recording;
  /** Only those that are ours. */
  readonly parents: readonly RouteParentReport[];
}

export interface PolicyReport {
  readonly object: ObjectRef;
  /** The Gateways that route to what it targets, as `namespace/name`. */
  readonly gateways: readonly string[];
  readonly refusals: readonly Problem[];
  readonly problems: readonly Problem[];
}

export interface PublishedPort {
  readonly port: number;
  readonly targetPort: number;
  readonly protocol: "TCP" | "UDP";
}

/** The Pods and the Service that a Gateway should have. */
export interface DataPlane {
  readonly owner: Omit<ObjectRef, "generation">;
  readonly fleet: string;
  readonly parameters: GatewayParametersSpec;
  readonly labels: Readonly<Record<string, string>>;
  readonly annotations: Readonly<Record<string, string>>;
  readonly addresses: readonly string[];
  readonly ports: readonly PublishedPort[];
}

/** `none` removes what a Gateway has. Without a plan, whatever it has stays as it is. */
export type Plan = DataPlane | "none";

/** How a Gateway's Pods and Service are doing. */
export interface DataPlaneState {
  readonly addresses: readonly string[];
  readonly isAvailable: boolean;
  /** Why they could not be brought in line with the plan. */
  readonly fault: string | undefined;
}
