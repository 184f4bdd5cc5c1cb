/* The order in which a listener and its internal listeners change, so that no connection is sent to one that is missing. */
import { ownerOfInternal } from "../proto/resource.ts";
import type { Subscription } from "./subscription.ts";
import type { ResourceView } from "./view.ts";

/** Whether a listener that is due has to wait for others. Call only while none is in flight or warming. */
export function waitsForOtherListeners(name: string, listeners: Subscription, view: ResourceView): boolean {
  const isAccepted = (one: string): boolean => listeners.states.get(one)?.accepted !== undefined;
  const versionOf = (one: string): string | undefined => view.get({ type: "listener", name: one })?.version;
  const owner = ownerOfInternal(name);
  // The listener that Envoy has may still forward to an internal listener that the view has lost.
  if (owner !== undefined)
    return versionOf(name) === undefined && listeners.states.get(owner)?.accepted !== versionOf(owner);
  return [...view.names("listener")].some((other) => ownerOfInternal(other) === name && !isAccepted(other));
}
