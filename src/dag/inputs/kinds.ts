/*
 * The one table of the kinds that we watch. The informers, the inputs and `inspect` take their lists from it.
 * A kind with `hasStatus` does not compile without a report table and a status builder, and a test holds the chart's RBAC to the table.
 */
import type { z } from "zod";
import {
  backendTlsPolicySpec,
  configMapKey,
  gatewayClassSpec,
  gatewayParametersSpec,
  gatewayRouteSpec,
  gatewaySpec,
  type HTTPProxy,
  type Ingress,
  type ResourceType,
  readAttachedPolicy,
  readConfigMap,
  readDelegation,
  readEndpointSlice,
  readExtensionService,
  readHostGrant,
  readHTTPProxy,
  readHTTPProxyInSteps,
  readIngress,
  readIngressClass,
  readLabels,
  readListenerSetObject,
  readRoutePolicy,
  readSecret,
  readService,
  readSpecified,
  referenceGrantSpec,
  resources,
  type Specified,
} from "../../api/index.ts";
import type { Settings } from "../../config/settings.ts";
import type { Input, Steps } from "../../incremental/index.ts";
import { secretsOfBackendTls, secretsOfGateway, secretsOfListenerSet } from "../gateway/named-secrets.ts";
import { secretsNamedBy } from "../httpproxy/named-secrets.ts";
import { referencesOf } from "../ingress/nginx/table.ts";
import { secretsOfIngress } from "../ingress/tls.ts";
import { secretsOfRoutePolicy } from "../policy/index.ts";
import { secretsOfExtension } from "../refs/extension-upstream.ts";
import type { Inputs } from "./index.ts";

/**
 * When a kind's informer starts. Nothing is served until those of "start" are listed. Once GatewayClasses can be read,
 * "gatewayPolicies" follows and then "gatewayRoutes", so that no route is served for a moment without its policy.
 */
export type Stage = "start" | "gatewayPolicies" | "gatewayRoutes";

interface Row<Value> {
  /** Kinds that share a row share an input. */
  readonly types: readonly ResourceType[];
  readonly stage: Stage;
  read(raw: unknown): Value;
  /** The same, for a kind whose objects can take long to read. */
  readInSteps?(raw: unknown): Steps<Value>;
  /** The Secrets that must be read before the object enters its input. */
  secretsOf?(value: Value): readonly string[];
  readonly isClusterWide?: boolean;
  readonly hasStatus?: true;
  /** The controller waits until it can list the kind. Any other kind may be absent or forbidden. */
  readonly isRequired?: boolean;
  readonly metadataOnly?: boolean;
  /** Watched in the controller's own namespace too, even if --watch-namespaces leaves that out. */
  readonly inOwnNamespace?: boolean;
  isUnused?(settings: Settings): boolean;
}

function row<Value, Given>(given: Row<Value> & Given): Row<Value> & Given {
  return given;
}

function specified<Spec>(schema: z.ZodType<Spec>): (raw: unknown) => Specified<Spec> {
  return (raw) => readSpecified(schema, raw);
}

/** By the name of the kind's input, which is also that of its report table. */
export const kindTable = {
  extensionServices: row({
    types: [resources.extensionService],
    stage: "start",
    read: readExtensionService,
    secretsOf: secretsOfExtension,
    hasStatus: true,
  }),
  ingresses: row({
    types: [resources.ingress],
    stage: "start",
    read: readIngress,
    secretsOf: (ingress: Ingress) => [
      ...new Set([...secretsOfIngress(ingress), ...referencesOf(ingress.metadata)]),
    ],
    hasStatus: true,
  }),
  ingressClasses: row({
    types: [resources.ingressClass],
    stage: "start",
    read: readIngressClass,
    isClusterWide: true,
    isUnused: ({ routing }: Settings) => routing.ingressClasses.length > 0,
  }),
  delegations: row({ types: [resources.delegation], stage: "start", read: readDelegation, isRequired: true }),
  services: row({ types: [resources.service], stage: "start", read: readService, isRequired: true }),
  endpointSlices: row({
    types: [resources.endpointSlice],
    stage: "start",
    read: readEndpointSlice,
    isRequired: true,
  }),
  httpProxies: row({
    types: [resources.httpProxy],
    stage: "start",
    read: readHTTPProxy,
    readInSteps: readHTTPProxyInSteps,
    secretsOf: ({ spec, metadata }: HTTPProxy) => secretsNamedBy(spec, metadata.namespace),
    hasStatus: true,
    isRequired: true,
  }),
  namespaces: row({
    types: [resources.namespace],
    stage: "start",
    read: readLabels,
    isClusterWide: true,
    metadataOnly: true,
  }),
  hostGrants: row({
    types: [resources.hostGrant],
    stage: "start",
    read: readHostGrant,
    isClusterWide: true,
    hasStatus: true,
  }),
  routePolicies: row({
    types: [resources.routePolicy],
    stage: "start",
    read: readRoutePolicy,
    secretsOf: secretsOfRoutePolicy,
    hasStatus: true,
  }),
  gatewayClasses: row({
    types: [resources.gatewayClass],
    stage: "start",
    read: specified(gatewayClassSpec),
    isClusterWide: true,
    hasStatus: true,
  }),
  referenceGrants: row({
    types: [resources.referenceGrant],
    stage: "gatewayPolicies",
    read: specified(referenceGrantSpec),
  }),
  backendTlsPolicies: row({
    types: [resources.backendTlsPolicy],
    stage: "gatewayPolicies",
    read: (raw: unknown) => readAttachedPolicy(backendTlsPolicySpec, raw),
    secretsOf: secretsOfBackendTls,
    hasStatus: true,
  }),
  gatewayParameters: row({
    types: [resources.gatewayParameters],
    stage: "gatewayPolicies",
    read: specified(gatewayParametersSpec),
    inOwnNamespace: true,
  }),
  gateways: row({
    types: [resources.gateway],
    stage: "gatewayRoutes",
    read: specified(gatewaySpec),
    secretsOf: secretsOfGateway,
    hasStatus: true,
  }),
  listenerSets: row({
    types: [resources.listenerSet],
    stage: "gatewayRoutes",
    read: readListenerSetObject,
    secretsOf: secretsOfListenerSet,
    hasStatus: true,
  }),
  gatewayRoutes: row({
    types: [
      resources.httpRoute,
      resources.grpcRoute,
      resources.tlsRoute,
      resources.tcpRoute,
      resources.udpRoute,
    ],
    stage: "gatewayRoutes",
    read: specified(gatewayRouteSpec),
    hasStatus: true,
  }),
};

type Rows = typeof kindTable;
export type RowName = keyof Rows;
export type RowWithStatus = {
  [Name in RowName]: Rows[Name] extends { hasStatus: true } ? Name : never;
}[RowName];

/** An object's key is `namespace/name`. It is the bare name if the kind is cluster-wide, and the object's id if kinds share a row. */
export type KindInputs = { readonly [Name in RowName]: Input<ReturnType<Rows[Name]["read"]>> };

export const ROWS = Object.keys(kindTable) as RowName[];
export const ROWS_WITH_STATUS = ROWS.filter((name): name is RowWithStatus => "hasStatus" in kindTable[name]);

/** One kind, with the way from a raw object to its input. */
export interface Kind extends Omit<Row<unknown>, "types" | "stage"> {
  readonly type: ResourceType;
  /** Absent for a kind that has no informer of its own. */
  readonly stage?: Stage;
  input(inputs: Inputs): Input<unknown>;
  /** Turns `namespace/name` into the object's key in the input. */
  keyOf(key: string): string;
}

export function bareName(key: string): string {
  return key.slice("/".length);
}

export const listedKinds: readonly Kind[] = ROWS.flatMap((name) => {
  const { types, ...shared }: Row<unknown> = kindTable[name];
  return types.map(
    (type): Kind => ({
      type,
      ...shared,
      input: (inputs) => inputs[name],
      keyOf: shared.isClusterWide ? bareName : (key) => (types.length > 1 ? `${type.kind}/${key}` : key),
    }),
  );
});

/** With Secrets and ConfigMaps, each of which is read only when an object names it. */
export const everyKind: readonly Kind[] = [
  ...listedKinds,
  { type: resources.secret, read: readSecret, input: (inputs) => inputs.secrets, keyOf: (key) => key },
  { type: resources.configMap, read: readConfigMap, input: (inputs) => inputs.secrets, keyOf: configMapKey },
];
