/* How an object of each kind becomes an input, wherever it is read from. */

import type { z } from "zod";
import {
  backendTlsPolicySpec,
  configMapKey,
  type GatewayRouteSpec,
  gatewayClassSpec,
  gatewayParametersSpec,
  gatewayRouteSpec,
  gatewaySpec,
  listenerSetSpec,
  type ResourceType,
  readConfigMap,
  readDelegation,
  readEndpointSlice,
  readExtensionService,
  readHTTPProxy,
  readIngress,
  readIngressClass,
  readLabels,
  readSecret,
  readService,
  readSpecified,
  referenceGrantSpec,
  resources,
  type Specified,
} from "../../api/index.ts";
import type { Input } from "../../incremental/index.ts";
import { secretsOfGateway, secretsOfListenerSet, secretsOfPolicy } from "../gateway/index.ts";
import type { Inputs } from "./index.ts";
import { secretsNamedBy, secretsOfExtension, secretsOfIngress } from "./named-secrets.ts";

export interface Kind<Value> {
  readonly type: ResourceType;
  input(inputs: Inputs): Input<Value>;
  read(raw: unknown): Value;
  /** Its key in the input, if that is not `namespace/name`. */
  keyOf?(key: string): string;
  /** What must be read before it enters. */
  secretsOf?(value: Value): readonly string[];
  readonly isClusterWide?: boolean;
  readonly hasStatus?: boolean;
}

function kind<Value>(described: Kind<Value>): Kind<Value> {
  return described;
}

function specified<Spec>(schema: z.ZodType<Spec>): (raw: unknown) => Specified<Spec> {
  return (raw) => readSpecified(schema, raw);
}

export function bareName(key: string): string {
  return key.slice("/".length);
}

const clusterWide = { isClusterWide: true, keyOf: bareName };

function routeKind(type: ResourceType): Kind<Specified<GatewayRouteSpec>> {
  return {
    type,
    input: (inputs) => inputs.gatewayRoutes,
    read: specified(gatewayRouteSpec),
    keyOf: (key) => `${type.kind}/${key}`,
    hasStatus: true,
  };
}

export const routeKinds = [
  resources.httpRoute,
  resources.grpcRoute,
  resources.tlsRoute,
  resources.tcpRoute,
  resources.udpRoute,
].map(routeKind);

export const kinds = {
  httpProxy: kind({
    type: resources.httpProxy,
    input: (inputs) => inputs.httpProxies,
    read: readHTTPProxy,
    secretsOf: ({ spec, metadata }) => secretsNamedBy(spec, metadata.namespace),
    hasStatus: true,
  }),
  extensionService: kind({
    type: resources.extensionService,
    input: (inputs) => inputs.extensionServices,
    read: readExtensionService,
    secretsOf: secretsOfExtension,
    hasStatus: true,
  }),
  delegation: kind({
    type: resources.delegation,
    input: (inputs) => inputs.delegations,
    read: readDelegation,
  }),
  ingress: kind({
    type: resources.ingress,
    input: (inputs) => inputs.ingresses,
    read: readIngress,
    secretsOf: secretsOfIngress,
    hasStatus: true,
  }),
  ingressClass: kind({
    type: resources.ingressClass,
    input: (inputs) => inputs.ingressClasses,
    read: readIngressClass,
    ...clusterWide,
  }),
  service: kind({ type: resources.service, input: (inputs) => inputs.services, read: readService }),
  endpointSlice: kind({
    type: resources.endpointSlice,
    input: (inputs) => inputs.endpointSlices,
    read: readEndpointSlice,
  }),
  namespace: kind({
    type: resources.namespace,
    input: (inputs) => inputs.namespaces,
    read: readLabels,
    ...clusterWide,
  }),
  gatewayClass: kind({
    type: resources.gatewayClass,
    input: (inputs) => inputs.gatewayClasses,
    read: specified(gatewayClassSpec),
    ...clusterWide,
    hasStatus: true,
  }),
  gateway: kind({
    type: resources.gateway,
    input: (inputs) => inputs.gateways,
    read: specified(gatewaySpec),
    secretsOf: secretsOfGateway,
    hasStatus: true,
  }),
  listenerSet: kind({
    type: resources.listenerSet,
    input: (inputs) => inputs.listenerSets,
    read: specified(listenerSetSpec),
    secretsOf: secretsOfListenerSet,
    hasStatus: true,
  }),
  referenceGrant: kind({
    type: resources.referenceGrant,
    input: (inputs) => inputs.referenceGrants,
    read: specified(referenceGrantSpec),
  }),
  backendTlsPolicy: kind({
    type: resources.backendTlsPolicy,
    input: (inputs) => inputs.backendTlsPolicies,
    read: specified(backendTlsPolicySpec),
    secretsOf: secretsOfPolicy,
    hasStatus: true,
  }),
  gatewayParameters: kind({
    type: resources.gatewayParameters,
    input: (inputs) => inputs.gatewayParameters,
    read: specified(gatewayParametersSpec),
  }),
};

/** Secrets and ConfigMaps are not among them: each is read only when an object names it. */
export const listedKinds: readonly Kind<unknown>[] = [...Object.values(kinds), ...routeKinds];

export const everyKind: readonly Kind<unknown>[] = [
  ...listedKinds,
  kind({ type: resources.secret, input: (inputs) => inputs.secrets, read: readSecret }),
  kind({
    type: resources.configMap,
    input: (inputs) => inputs.secrets,
    read: readConfigMap,
    keyOf: configMapKey,
  }),
];
