import { classOf, kindTable, ROWS_WITH_STATUS, type RowWithStatus } from "../dag/index.ts";
import type { Provisioner } from "../fleet/provisioner.ts";
import { type DataPlaneState, idOf, type ObjectId } from "../model/index.ts";
import {
  type Addresses,
  extensionServiceStatusBuilder,
  gatewayClassStatusBuilder,
  gatewayStatusBuilder,
  HTTPProxyStatusBuilder,
  hostGrantStatusBuilder,
  IngressStatusBuilder,
  listenerSetStatusBuilder,
  type Observed,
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
  /** Given where an Ingress with no class must keep an address that is not ours. */
  readonly showsForeignAddress?: (observed: Observed) => boolean;
}

/** By kind. */
export function createStatusBuilders(
  { inputs, reports }: Pipeline,
  { readiness, addresses, provisioner, controllerName, showsForeignAddress }: BuilderContext,
): Map<string, StatusBuilder> {
  const defaultFleet = (): DataPlaneState => ({
    addresses: addresses.current?.flatMap(({ ip, hostname }) => ip ?? hostname ?? []) ?? [],
    isAvailable: true,
    fault: undefined,
  });
  const keepsAddress = (key: string, observed: Observed): boolean => {
    const ingress = showsForeignAddress?.(observed) ? inputs.ingresses.get(key) : undefined;
    return ingress !== undefined && classOf(ingress.metadata, ingress.className) === "";
  };
  const builders: Record<RowWithStatus, StatusBuilder> = {
    httpProxies: new HTTPProxyStatusBuilder(inputs.httpProxies, reports.httpProxies, readiness, addresses),
    extensionServices: extensionServiceStatusBuilder(reports.extensionServices, readiness),
    ingresses: new IngressStatusBuilder(reports.ingresses, addresses, keepsAddress),
    hostGrants: hostGrantStatusBuilder(reports.hostGrants),
    gatewayClasses: gatewayClassStatusBuilder(reports.gatewayClasses),
    gateways: gatewayStatusBuilder(reports.gateways, controllerName, (key, { isBound }) =>
      isBound ? defaultFleet() : provisioner.stateOf(key),
    ),
    listenerSets: listenerSetStatusBuilder(reports.listenerSets, controllerName),
    backendTlsPolicies: policyStatusBuilder(reports.backendTlsPolicies, controllerName),
    gatewayRoutes: new RouteStatusBuilder(
      inputs.gatewayRoutes,
      reports.gatewayRoutes,
      readiness,
      controllerName,
    ),
  };
  return new Map(
    ROWS_WITH_STATUS.flatMap((row) => kindTable[row].types.map(({ kind }) => [kind, builders[row]])),
  );
}

/** Calls `onChange` for each object whose report appears, changes or goes. */
export function followReports({ reports }: Pipeline, onChange: (id: ObjectId) => void): void {
  for (const row of ROWS_WITH_STATUS) {
    reports[row].listen((_key, report, previous) => {
      const object = (report ?? previous)?.object;
      if (object) onChange(idOf(object));
    });
  }
}
