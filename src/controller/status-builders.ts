import { ROUTE_KINDS } from "../api/index.ts";
import type { Provisioner } from "../fleet/provisioner.ts";
import type { Table } from "../incremental/index.ts";
import { type DataPlaneState, type ObjectId, objectId } from "../model/index.ts";
import {
  type Addresses,
  extensionServiceStatusBuilder,
  gatewayClassStatusBuilder,
  gatewayStatusBuilder,
  HTTPProxyStatusBuilder,
  IngressStatusBuilder,
  listenerSetStatusBuilder,
  policyStatusBuilder,
  type Readiness,
  RouteStatusBuilder,
  type StatusBuilder,
} from "../status/index.ts";
import type { Pipeline } from "./pipeline.ts";

export interface BuilderContext {
  readonly readiness: Readiness;
  /** Of the default fleet. */
  readonly addresses: Addresses;
  readonly provisioner: Provisioner;
  readonly controllerName: string;
}

/** By kind. */
export function createStatusBuilders(
  { inputs, reports }: Pipeline,
  { readiness, addresses, provisioner, controllerName }: BuilderContext,
): Map<string, StatusBuilder> {
  const routes = new RouteStatusBuilder(
    inputs.gatewayRoutes,
    reports.gatewayRoutes,
    readiness,
    controllerName,
  );
  const defaultFleet = (): DataPlaneState => ({
    addresses: addresses.current?.flatMap(({ ip, hostname }) => ip ?? hostname ?? []) ?? [],
    isAvailable: true,
    fault: undefined,
  });
  return new Map<string, StatusBuilder>([
    ["HTTPProxy", new HTTPProxyStatusBuilder(inputs.httpProxies, reports.httpProxies, readiness, addresses)],
    ["ExtensionService", extensionServiceStatusBuilder(reports.extensionServices, readiness)],
    ["Ingress", new IngressStatusBuilder(reports.ingresses, addresses)],
    ["GatewayClass", gatewayClassStatusBuilder(reports.gatewayClasses)],
    [
      "Gateway",
      gatewayStatusBuilder(reports.gateways, (key, { isBound }) =>
        isBound ? defaultFleet() : provisioner.stateOf(key),
      ),
    ],
    ["ListenerSet", listenerSetStatusBuilder(reports.listenerSets)],
    ["BackendTLSPolicy", policyStatusBuilder(reports.backendTlsPolicies, controllerName)],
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
