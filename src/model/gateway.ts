/* The reports on Gateway API objects, from which their status and each Gateway's Pods are built. */
import type { GatewayParametersSpec, ParentRef, PortUse } from "../api/index.ts";
import type { ObjectRef } from "./object.ts";
import type { Problem } from "./problem.ts";
import type { Recording, Report } from "./report.ts";

/** The result of resolving a `parametersRef`. */
export interface ParametersOutcome {
  /** The parameters in use. Absent if there have never been valid ones. */
  readonly values: GatewayParametersSpec | undefined;
  /** If `values` is set too, those are the last valid parameters. */
  readonly faults: readonly Problem[];
  readonly recording: Recording;
}

export interface ClassReport {
  readonly object: ObjectRef;
  readonly parameters: ParametersOutcome;
  /** The Gateway API releases that the installed CRDs are from. Empty if they cannot be read. */
  readonly releases: readonly string[];
}

export interface ListenerReport extends PortUse {
  readonly name: string;
  readonly kinds: readonly string[];
  readonly attachedRoutes: number;
  /** Why it is not accepted. */
  readonly notAccepted: readonly Problem[];
  /** Includes the reasons why it is not accepted. */
  readonly problems: readonly Problem[];
  readonly isServing: boolean;
  /** Another TLS listener on its port has a hostname that overlaps its own. */
  readonly hasOverlappingTls: boolean;
}

export interface GatewayReport {
  readonly object: ObjectRef;
  readonly parameters: ParametersOutcome;
  /** Why it is not accepted, apart from its listeners. */
  readonly notAccepted: readonly Problem[];
  /** The problems that belong to no listener. */
  readonly problems: readonly Problem[];
  readonly listeners: readonly ListenerReport[];
  readonly attachedSets: number;
  readonly fleet: string;
  /** The default fleet serves it. */
  readonly isBound: boolean;
  readonly addresses: readonly string[];
  readonly letsAnyClientIn: boolean;
}

export interface ListenerSetReport {
  readonly object: ObjectRef;
  /** Why its Gateway does not accept it. */
  readonly notAccepted: readonly Problem[];
  readonly isParentAccepted: boolean;
  readonly fleet: string;
  readonly listeners: readonly ListenerReport[];
}

/** The status of a route for one of its parents. */
export interface RouteParentReport {
  readonly ref: ParentRef;
  readonly fleet: string;
  readonly report: Report;
}

export interface RouteReport {
  readonly object: ObjectRef;
  readonly recording: Recording;
  /** Only the parents that we control. */
  readonly parents: readonly RouteParentReport[];
}

export interface PolicyReport {
  readonly object: ObjectRef;
  /** The Gateways that route to what it targets, as `namespace/name`. */
  readonly gateways: readonly string[];
  readonly notAccepted: readonly Problem[];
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
  readonly className: string;
  readonly fleet: string;
  readonly parameters: GatewayParametersSpec;
  readonly labels: Readonly<Record<string, string>>;
  readonly annotations: Readonly<Record<string, string>>;
  readonly addresses: readonly string[];
  readonly ports: readonly PublishedPort[];
}

/** `none` deletes a Gateway's Pods and Service. Without a plan, they stay as they are. */
export type Plan = DataPlane | "none";

export interface DataPlaneState {
  readonly addresses: readonly string[];
  /** The Gateway's own addresses were asked for by an annotation, and not by `loadBalancerIP`. */
  readonly isAskedByAnnotation?: boolean;
  /** Its load balancer does not tell its IP addresses. */
  readonly hasOnlyHostnames?: boolean;
  readonly isAvailable: boolean;
  /** Why some of its Pods are missing, in Kubernetes' words. */
  readonly podFailure?: string | undefined;
  /** What is not as the plan has it, though the Gateway can serve. */
  readonly warnings?: readonly string[];
  /** Why the Pods and the Service could not be updated to match the plan. */
  readonly fault: string | undefined;
}
