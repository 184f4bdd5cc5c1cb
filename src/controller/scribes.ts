import { ROUTE_KINDS } from "../api/index.ts";
import type { Provisioner } from "../fleet/provisioner.ts";
import type { Table } from "../incremental/index.ts";
import { type DataPlaneState, type ObjectId, objectId } from "../model/index.ts";
import {
  type Addresses,
  classScribe,
  extensionScribe,
  gatewayScribe,
  HTTPProxyScribe,
  IngressScribe,
  listenerSetScribe,
  policyScribe,
  type Readiness,
  RouteScribe,
  type Scribe,
} from "../status/index.ts";
import type { Pipeline } from "./pipeline.ts";

export interface ScribeSources {
  readonly readiness: Readiness;
  /** Of the default fleet. */
  readonly addresses: Addresses;
  readonly provisioner: Provisioner;
  readonly controllerName: string;
}

/** By kind. */
export function createScribes(
  { inputs, reports }: Pipeline,
  { readiness, addresses, provisioner, controllerName }: ScribeSources,
): Map<string, Scribe> {
  const routes = new RouteScribe(inputs.gatewayRoutes, reports.gatewayRoutes, readiness, controllerName);
  const defaultFleet = (): DataPlaneState => ({
    addresses: addresses.current?.flatMap(({ ip, hostname }) => ip ?? hostname ?? []) ?? [],
    isAvailable: true,
    fault: undefined,
  });
  return new Map<string, Scribe>([
    ["HTTPProxy", new HTTPProxyScribe(inputs.httpProxies, reports.httpProxies, readiness, addresses)],
    ["ExtensionService", extensionScribe(reports.extensionServices, readiness)],
    ["Ingress", new IngressScribe(reports.ingresses, addresses)],
    ["GatewayClass", classScribe(reports.gatewayClasses)],
    [
      "Gateway",
      gatewayScribe(reports.gateways, (key, { isBound }) =>
        isBound ? defaultFleet() : provisioner.stateOf(key),
      ),
    ],
    ["ListenerSet", listenerSetScribe(reports.listenerSets)],
    ["BackendTLSPolicy", policyScribe(reports.backendTlsPolicies, controllerName)],
    ...ROUTE_KINDS.map((kind) => [kind, routes] as const),
  ]);
}

/** Tells of each object whose report changes. */
export function followReports({ reports }: Pipeline, onChange: (id: ObjectId) => void): void {
  const namespaced: Record<string, Table<unknown>> = {
    HTTPProxy: reports.httpProxies,
    ExtensionService: reports.extensionServices,
    Ingress: reports.ingresses,
    Gateway: reports.gateways,
    ListenerSet: reports.listenerSets,
    BackendTLSPolicy: reports.backendTlsPolicies,
  };
  for (const [kind, table] of Object.entries(namespaced)) table.listen((key) => onChange(`${kind}/${key}`));
  reports.gatewayClasses.listen((name) => onChange(objectId("GatewayClass", "", name)));
  reports.gatewayRoutes.listen((id) => onChange(id));
}
