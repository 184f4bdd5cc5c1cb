import { isIP, SocketAddress } from "node:net";
import { targetKeyOf } from "../../dag/index.ts";
import {
  type DataPlaneState,
  type GatewayReport,
  idOf,
  type ListenerReport,
  type ObjectRef,
} from "../../model/index.ts";
import { type DesiredCondition, shownCondition } from "../conditions.ts";
import type { Observed } from "../observed.ts";
import type { Reachability, Unreachable } from "../reachability.ts";
import { condition, pending } from "./conditions.ts";
import { describeNotServing } from "./listeners.ts";

export type FleetState = DataPlaneState & { readonly unreachable: Unreachable | undefined };

interface OwnerOfListeners {
  readonly object: ObjectRef;
  readonly fleet: string;
  readonly listeners: readonly ListenerReport[];
}

/** Why a Gateway or a ListenerSet must wait for its Service. A True at this generation stands, as it does for Ready. */
export function whyListenersUnreachable(
  { object, fleet, listeners }: OwnerOfListeners,
  observed: Observed,
  reachability: Reachability | undefined,
): Unreachable | undefined {
  const shown = shownCondition(observed.status.conditions, "Programmed");
  if (shown.status === "True" && shown.observedGeneration === object.generation) return undefined;
  const names = listeners.filter(({ isServing }) => isServing).map((one) => targetKeyOf(one, fleet));
  return reachability?.whyUnreachable(idOf(object), fleet, names);
}

/** For a Gateway that is accepted. Warnings about its Pods and Service follow the message. */
export function programmedCondition(report: GatewayReport, state: FleetState): DesiredCondition {
  const [reason, message] = whyNotProgrammed(report, state) ?? ["Programmed", "Envoy is configured for it"];
  const { isAvailable, podFailure, warnings = [] } = state;
  // While some Envoys serve, Pods that do not start are only a warning: of a rollout that is stuck, for example.
  const all = [...(podFailure && (isAvailable || state.fault) ? [podFailure] : []), ...warnings];
  const suffix = all.length > 0 ? `. Warning: ${all.join("; ")}` : "";
  return condition("Programmed", reason === "Programmed", reason, message + suffix);
}

function whyNotProgrammed(
  { addresses: asked, isBound, listeners }: GatewayReport,
  state: FleetState,
): [reason: string, message: string] | undefined {
  const { addresses, isAvailable, podFailure, fault, unreachable } = state;
  if (fault) return ["NoResources", `Its Pods and Service cannot be brought up to date: ${fault}`];
  // Before the address, which some load balancers give only to a Service with endpoints.
  if (!isAvailable && podFailure) return ["NoResources", `${NO_READY_ENVOY}: ${podFailure}`];
  const lacking = cannotCompare(state) ? [] : lackingOf(asked, addresses);
  const isAskedInPart = asked.length > 1 && !state.isAskedByAnnotation;
  const hint = lacking.length > 0 && !isBound && !state.isAskedByAnnotation ? LOAD_BALANCER_IP_HINT : "";
  if (lacking.length > 0 && (isAskedInPart || addresses.length > 0))
    return ["AddressNotUsable", `Its Service does not have ${lacking.join(", ")}${hint}`];
  if (addresses.length === 0 && (!isBound || asked.length > 0))
    return ["AddressNotAssigned", `Its Service has no address yet${hint}`];
  if (!isAvailable) return ["NoResources", `${NO_READY_ENVOY} yet`];
  if (!listeners.some(({ isServing }) => isServing)) return ["Invalid", describeNotServing(listeners) ?? ""];
  return unreachable && ["Pending", unreachable.message];
}

/** `bulkhead status` looks for these words. */
export const NO_READY_ENVOY = "None of its Envoys is ready";

const LOAD_BALANCER_IP_HINT =
  "; loadBalancerIP can ask for one address only, and AWS refuses it. Set addressAnnotation in the GatewayParameters to ask by an annotation";

/** Absent while a Gateway that asks for no address waits for one. */
export function addressesCondition(
  asked: readonly string[],
  state: DataPlaneState,
): DesiredCondition | undefined {
  const [type, lacking] = ["AddressesAssigned", lackingOf(asked, state.addresses)];
  if (lacking.length === 0)
    return state.addresses.length > 0 ? condition(type, true, type, "It has its addresses") : undefined;
  if (cannotCompare(state))
    return pending(type, "Its load balancer was asked for them, but reports only a host name");
  const reason = lacking.length < asked.length ? "PartiallyAssigned" : "NotAssigned";
  return condition(type, false, reason, `Its Service does not have ${lacking.join(", ")}`);
}

function cannotCompare({ isAskedByAnnotation = false, hasOnlyHostnames = false }: DataPlaneState): boolean {
  return isAskedByAnnotation && hasOnlyHostnames;
}

function lackingOf(asked: readonly string[], assigned: readonly string[]): string[] {
  return asked.filter((address) => !assigned.map(canonical).includes(canonical(address)));
}

/** An IPv6 address has many spellings. */
function canonical(address: string): string {
  return isIP(address) === 6 ? new SocketAddress({ address, family: "ipv6" }).address : address;
}
