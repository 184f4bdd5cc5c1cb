import { objectKey } from "../api/index.ts";
import type { Settings } from "../config/index.ts";
import {
  classOf,
  isForIngressNginx,
  kindTable,
  policyOfAncestorKey,
  ROWS_WITH_STATUS,
  type RowWithStatus,
} from "../dag/index.ts";
import type { AckAggregator } from "../delivery/index.ts";
import type { Provisioner } from "../fleet/provisioner.ts";
import { type DataPlaneState, DEFAULT_FLEET, idOf, type ObjectId, splitObjectId } from "../model/index.ts";
import {
  type Addresses,
  type AddressOwner,
  AffectingPolicies,
  Enforcement,
  extensionServiceStatusBuilder,
  gatewayClassStatusBuilder,
  gatewayStatusBuilder,
  HTTPProxyStatusBuilder,
  hostGrantStatusBuilder,
  IngressReadiness,
  IngressStatusBuilder,
  listenerSetStatusBuilder,
  type Observed,
  PolicyPropagation,
  policyStatusBuilder,
  type Reachability,
  type Readiness,
  RoutePolicyStatusBuilder,
  RouteStatusBuilder,
  type StatusBuilder,
} from "../status/index.ts";
import type { Pipeline } from "./pipeline.ts";

export interface BuilderContext {
  readonly readiness: Readiness;
  readonly reachability?: Reachability;
  readonly fleets: Pick<AckAggregator, "propagationOf">;
  /** Of the default fleet. */
  readonly addresses: Addresses;
  readonly provisioner: Provisioner;
  readonly settings: Settings;
  readonly fieldManager: string;
  /** Given where an Ingress with no class must keep an address that is not ours. */
  readonly showsForeignAddress?: (observed: Observed) => boolean;
}

/** By kind. */
export function createStatusBuilders(
  pipeline: Pipeline,
  context: BuilderContext,
): Map<string, StatusBuilder> {
  const { inputs, reports } = pipeline;
  const { readiness, reachability, addresses, provisioner, settings, showsForeignAddress } = context;
  const { controllerName } = settings.gateway;
  const policies = new AffectingPolicies(reports.policyEffects.policiesOn, inputs);
  const defaultFleet = (): DataPlaneState => ({
    addresses: addresses.current?.flatMap(({ ip, hostname }) => ip ?? hostname ?? []) ?? [],
    isAvailable: true,
    fault: undefined,
  });
  const addressOwnerOf = (key: string, observed: Observed): AddressOwner => {
    const ingress = inputs.ingresses.get(key);
    if (!ingress) return "us";
    if (isForIngressNginx(ingress, settings))
      return settings.routing.ingressNginx.mode === "beside" ? "ingress-nginx" : "us";
    const isTaken = showsForeignAddress?.(observed) && classOf(ingress.metadata, ingress.className) === "";
    return isTaken ? "another controller" : "us";
  };
  const builders: Record<RowWithStatus, StatusBuilder> = {
    httpProxies: new HTTPProxyStatusBuilder(
      inputs.httpProxies,
      reports.httpProxies,
      readiness,
      addresses,
      policies,
    ),
    extensionServices: extensionServiceStatusBuilder(reports.extensionServices, readiness),
    ingresses: new IngressStatusBuilder({
      ingresses: inputs.ingresses,
      reports: reports.ingresses,
      readiness: new IngressReadiness(readiness, pipeline.desiredConfigs, context.fleets),
      controller: context.fieldManager,
      addresses,
      addressOwnerOf,
      policies,
    }),
    hostGrants: hostGrantStatusBuilder(reports.hostGrants),
    gatewayClasses: gatewayClassStatusBuilder(reports.gatewayClasses),
    gateways: gatewayStatusBuilder(
      reports.gateways,
      controllerName,
      policies,
      (key, { isBound }) => (isBound ? defaultFleet() : provisioner.stateOf(key)),
      reachability,
    ),
    listenerSets: listenerSetStatusBuilder(reports.listenerSets, controllerName, policies, reachability),
    backendTlsPolicies: backendTlsPolicyStatusBuilder(pipeline, context),
    gatewayRoutes: new RouteStatusBuilder(
      inputs.gatewayRoutes,
      reports.gatewayRoutes,
      reports.missingParents,
      readiness,
      policies,
      controllerName,
    ),
    routePolicies: routePolicyStatusBuilder(pipeline, context),
  };
  return new Map(
    ROWS_WITH_STATUS.flatMap((row) => kindTable[row].types.map(({ kind }) => [kind, builders[row]])),
  );
}

function backendTlsPolicyStatusBuilder(
  { inputs, reports, desiredConfigs }: Pipeline,
  { fleets, settings }: BuilderContext,
): StatusBuilder {
  const follow = (id: ObjectId): PolicyPropagation[] => {
    const { namespace, name } = splitObjectId(id);
    const key = objectKey(namespace, name);
    const routes = (inputs.backendTlsPolicies.get(key)?.spec.targetRefs ?? []).flatMap(
      (target) => reports.verifyingRoutes.get(objectKey(namespace, target.name)) ?? [],
    );
    const gateways = reports.backendTlsPolicies.get(key)?.gateways ?? [];
    return gateways
      .flatMap((gateway) => reports.gateways.get(gateway)?.fleet ?? [])
      .map((fleet) => new PolicyPropagation(routes, fleet, desiredConfigs, fleets));
  };
  const enforcement = new Enforcement(follow, settings.ready.unconfirmedAfter);
  return policyStatusBuilder(reports.backendTlsPolicies, settings.gateway.controllerName, enforcement);
}

function routePolicyStatusBuilder(
  { inputs, reports, desiredConfigs }: Pipeline,
  { readiness, fleets, settings }: BuilderContext,
): StatusBuilder {
  return new RoutePolicyStatusBuilder({
    reports: reports.routePolicies,
    effects: reports.policyEffects,
    readiness,
    controllerName: settings.gateway.controllerName,
    fleetOf: ({ kind, namespace, name }) =>
      (kind === "Gateway" && reports.gateways.get(objectKey(namespace, name))?.fleet) || DEFAULT_FLEET,
    isOfAnotherClass: (id) => {
      const { kind, namespace, name } = splitObjectId(id);
      const [row, key] = [
        kind === "Ingress" ? "ingresses" : "httpProxies",
        objectKey(namespace, name),
      ] as const;
      return kind !== "Gateway" && inputs[row].get(key) !== undefined && !reports[row].get(key);
    },
    follow: (objects, fleet) => new PolicyPropagation(objects, fleet, desiredConfigs, fleets),
  });
}

/** Calls `onChange` for each object whose report appears, changes or goes. */
export function followReports({ inputs, reports }: Pipeline, onChange: (id: ObjectId) => void): void {
  for (const row of ROWS_WITH_STATUS) {
    reports[row].listen((_key, report, previous) => {
      const object = (report ?? previous)?.object;
      if (object) onChange(idOf(object));
    });
  }
  // An Ingress's status says which annotations it is about, even if they left its report as it was.
  inputs.ingresses.listen((key) => onChange(`Ingress/${key}`));
  reports.missingParents.listen((id) => onChange(id));
  reports.policyEffects.policiesOn.listen((id) => onChange(id));
  reports.policyEffects.refusals.listen((key) => onChange(policyOfAncestorKey(key)));
}
