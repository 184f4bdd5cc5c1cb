/*
 * Which hostnames listeners and routes may use. A shared Gateway is the platform's, and carries the names of many teams.
 * So its own listeners, and the routes of its own namespace, need no grant.
 */
import type { GatewaySpec, ListenerSpec, NamespaceChoice } from "../../api/index.ts";
import { ANY_HOST, type Problem } from "../../model/index.ts";
import type { GatewayContext } from "./context.ts";
import type { CompiledListener } from "./listener.ts";
import { refused } from "./listener-conflicts.ts";

function admitsOthers(namespaces: NamespaceChoice | undefined): boolean {
  return namespaces?.from === "All" || namespaces?.from === "Selector";
}

export function admitsOthersRoutes(listeners: readonly ListenerSpec[]): boolean {
  return listeners.some(({ allowedRoutes }) => admitsOthers(allowedRoutes?.namespaces));
}

/** Whether other namespaces may attach routes or ListenerSets to it. */
export function isSharedGateway({ listeners, allowedListeners }: GatewaySpec): boolean {
  return admitsOthersRoutes(listeners) || admitsOthers(allowedListeners?.namespaces);
}

/** TCP and UDP carry no host name. */
export function usesHostnames({ protocol }: { readonly protocol: string | undefined }): boolean {
  return protocol !== "TCP" && protocol !== "UDP";
}

/** Refuses each listener whose hostname its namespace may not use. In the Gateway's namespace, one without a hostname stays. */
export function refuseUngranted(
  listeners: readonly CompiledListener[],
  gatewayNamespace: string,
  { read, ownership, namespace }: GatewayContext,
): CompiledListener[] {
  return listeners.map((listener) => {
    const isExempt =
      !usesHostnames(listener) || (listener.hostname === ANY_HOST && namespace === gatewayNamespace);
    const refusal = isExempt ? undefined : ownership.refusal(read, namespace, listener.hostname);
    return refusal ? refused(listener, "VirtualHostError/HostNotGranted", "hostname", refusal) : listener;
  });
}

/** Why the Gateway or ListenerSet is not accepted, if the grants leave it no listener. */
export function errorsIfNoneGranted(listeners: readonly CompiledListener[]): Problem[] {
  const refusals = listeners.flatMap(
    (listener) => listener.notAccepted.find(({ code }) => code === "VirtualHostError/HostNotGranted") ?? [],
  );
  return refusals.length === listeners.length ? refusals : [];
}

/** Why `namespace` may not use a name on a Gateway of `gatewayNamespace`, if it may not. */
export function refusalOnGateway(
  namespace: string,
  gatewayNamespace: string,
  name: string,
  { read, ownership }: Pick<GatewayContext, "read" | "ownership">,
): string | undefined {
  return namespace === gatewayNamespace ? undefined : ownership.refusal(read, namespace, name);
}
