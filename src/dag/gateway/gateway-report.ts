import type { Reader, Source } from "../../incremental/index.ts";
import {
  DEFAULT_FLEET,
  error,
  type GatewayReport,
  type Hold,
  idOf,
  type ListenerReport,
  type ListenerSetReport,
  type ObjectRef,
  type Plan,
} from "../../model/index.ts";
import { listenerKey } from "./attachment.ts";
import { letsAnyClientIn } from "./frontend-tls.ts";
import type { WrittenSet } from "./gateway.ts";
import { isServing } from "./listener.ts";
import { type MergedGateway, type PlacedListener, publishedPorts, sectionKey } from "./merged-gateway.ts";

export interface Tallies {
  /** By `listenerKey`. */
  readonly attachedRoutes: Source<number>;
  /** By a host's key. */
  readonly holds: Source<readonly Hold[]>;
}

export function reportOnGateway(layout: MergedGateway, read: Reader, tallies: Tallies): GatewayReport {
  const { object, parameters, refusals, problems, fleet, addresses, frontend } = layout.gateway;
  return {
    object,
    parameters,
    refusals,
    problems,
    listeners: listenersOf(object, layout).map((listener) => reportOnListener(listener, read, tallies)),
    attachedSets: isAccepted(layout)
      ? layout.sets.filter((set) => listenersOf(set.object, layout).some(isServing)).length
      : 0,
    isBound: fleet === DEFAULT_FLEET,
    addresses,
    letsAnyClientIn: letsAnyClientIn(frontend),
  };
}

export function reportOnSet(
  { object, refusals }: WrittenSet,
  layout: MergedGateway,
  read: Reader,
  tallies: Tallies,
): ListenerSetReport {
  const listeners = listenersOf(object, layout).map((listener) => reportOnListener(listener, read, tallies));
  return { object, refusals, isParentAccepted: isAccepted(layout), listeners };
}

/** A Gateway that is not accepted gets nothing new, and loses nothing that it has. */
export function planFor(layout: MergedGateway): Plan | undefined {
  const { object, fleet, settings: parameters, labels, annotations, addresses, isDeleting } = layout.gateway;
  if (fleet === DEFAULT_FLEET) return "none";
  if (isDeleting || !isAccepted(layout)) return undefined;
  const { generation: _generation, ...owner } = object;
  return { owner, fleet, parameters, labels, annotations, addresses, ports: publishedPorts(layout) };
}

function isAccepted(layout: MergedGateway): boolean {
  const { object, refusals } = layout.gateway;
  return (
    refusals.length === 0 && listenersOf(object, layout).some((listener) => listener.refusals.length === 0)
  );
}

function listenersOf(owner: ObjectRef, { listeners }: MergedGateway): readonly PlacedListener[] {
  return listeners.get(idOf(owner)) ?? [];
}

function reportOnListener(
  listener: PlacedListener,
  read: Reader,
  { attachedRoutes, holds }: Tallies,
): ListenerReport {
  const { owner, name, at, kinds, refusals, problems, socket, hostname } = listener;
  const held = (socket && read(holds, sectionKey(socket, hostname))) ?? [];
  return {
    name,
    kinds,
    attachedRoutes: read(attachedRoutes, listenerKey(idOf(owner), name)) ?? 0,
    refusals,
    problems: [...problems, ...held.map(({ code, message }) => error(code, at, message))],
    isServing: isServing(listener) && held.length === 0,
  };
}
