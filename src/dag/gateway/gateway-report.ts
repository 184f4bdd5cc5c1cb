import { objectKey } from "../../api/index.ts";
import type { Reader, Source } from "../../incremental/index.ts";
import {
  DEFAULT_FLEET,
  error,
  type GatewayReport,
  type Hold,
  idOf,
  type ListenerReport,
  type ListenerSetReport,
  type Plan,
} from "../../model/index.ts";
import { warningsOfFullPolicies } from "./ancestor-limit.ts";
import { parentListenerKey } from "./attachment.ts";
import { letsAnyClientIn } from "./frontend-tls.ts";
import type { CompiledListenerSet } from "./gateway.ts";
import { isServing } from "./listener.ts";
import { activeListenerKey, type MergedGateway, type PlacedListener } from "./merged-gateway.ts";
import type { TlsOverlaps } from "./overlapping-tls.ts";

export interface ListenerReportSources {
  readonly tlsOverlaps: TlsOverlaps;
  /** By `parentListenerKey`. */
  readonly attachedRoutes: Source<number>;
  /** By a host's key. */
  readonly holds: Source<readonly Hold[]>;
  /** The BackendTLSPolicies that have no room for a Gateway, by its key. */
  readonly fullPolicies: Source<readonly string[]>;
}

export function reportOnGateway(
  merged: MergedGateway,
  read: Reader,
  sources: ListenerReportSources,
): GatewayReport {
  const { object, parameters, notAccepted, problems, fleet, addresses, frontend } = merged.gateway;
  return {
    object,
    parameters,
    notAccepted,
    problems: [
      ...problems,
      ...warningsOfFullPolicies(read(sources.fullPolicies, objectKey(object.namespace, object.name))),
    ],
    listeners: merged.listeners.map((listener) => reportOnListener(listener, read, sources)),
    attachedSets: isAccepted(merged) ? merged.servingSets : 0,
    fleet,
    isBound: fleet === DEFAULT_FLEET,
    addresses,
    letsAnyClientIn: letsAnyClientIn(frontend),
  };
}

export function reportOnSet(
  { object, notAccepted, fleet }: CompiledListenerSet,
  placed: readonly PlacedListener[],
  isParentAccepted: boolean,
  read: Reader,
  sources: ListenerReportSources,
): ListenerSetReport {
  const listeners = placed.map((listener) => reportOnListener(listener, read, sources));
  return { object, notAccepted, isParentAccepted, fleet, listeners };
}

/** Returns undefined for a Gateway that is not accepted, so that its Deployment and Service stay as they are. */
export function planFor(merged: MergedGateway): Plan | undefined {
  const {
    object,
    className,
    fleet,
    settings: parameters,
    labels,
    annotations,
    addresses,
    isDeleting,
  } = merged.gateway;
  if (fleet === DEFAULT_FLEET) return "none";
  if (isDeleting || !isAccepted(merged)) return undefined;
  const { generation: _generation, ...owner } = object;
  return {
    owner,
    className,
    fleet,
    parameters,
    labels,
    annotations,
    addresses,
    ports: [...merged.ports],
  };
}

export function isAccepted({ gateway, listeners }: MergedGateway): boolean {
  return gateway.notAccepted.length === 0 && listeners.some((listener) => listener.notAccepted.length === 0);
}

function reportOnListener(
  listener: PlacedListener,
  read: Reader,
  { attachedRoutes, holds, tlsOverlaps }: ListenerReportSources,
): ListenerReport {
  const { owner, name, port, protocol, at, kinds, notAccepted, problems, envoyListener, hostname } = listener;
  const held = (envoyListener && read(holds, activeListenerKey(envoyListener, hostname))) ?? [];
  return {
    name,
    port,
    protocol,
    kinds,
    attachedRoutes: read(attachedRoutes, parentListenerKey(idOf(owner), name)) ?? 0,
    notAccepted,
    problems: [...problems, ...held.map(({ code, message }) => error(code, at, message))],
    isServing: isServing(listener) && held.length === 0,
    hasOverlappingTls: tlsOverlaps(read, listener),
  };
}
