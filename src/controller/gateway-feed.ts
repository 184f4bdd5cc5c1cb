import type { z } from "zod";
import {
  backendTlsPolicySpec,
  GATEWAY_GROUP,
  gatewayClassSpec,
  gatewayParametersSpec,
  gatewayRouteSpec,
  gatewaySpec,
  listenerSetSpec,
  type ResourceType,
  readSpecified,
  referenceGrantSpec,
  resources,
  type Specified,
} from "../api/index.ts";
import { fieldsOf, textOf } from "../api/lenient.ts";
import { secretsOfGateway, secretsOfListenerSet, secretsOfPolicy } from "../dag/index.ts";
import type { Input } from "../incremental/index.ts";
import { inform } from "../kube/index.ts";
import { bareName, type Channel, type Intake } from "./intake.ts";

const ROUTE_TYPES = [
  resources.httpRoute,
  resources.grpcRoute,
  resources.tlsRoute,
  resources.tcpRoute,
  resources.udpRoute,
];

const OUR_CRDS = Object.values(resources).flatMap(({ group, plural }) =>
  group === GATEWAY_GROUP ? `${plural}.${group}` : [],
);

/**
 * Keeps the inputs of Gateway API in step. Only GatewayClasses are looked for until that kind can be read.
 * Then `onPresent` is called. Resolves once all that can be read is listed.
 */
export async function feedGateways(intake: Intake, onPresent: () => void): Promise<void> {
  let others: Promise<void> | undefined;
  await intake.open({
    ...optional(intake, resources.gatewayClass, intake.terms.inputs.gatewayClasses, gatewayClassSpec),
    keyOf: bareName,
    hasStatus: true,
    namespaces: [],
    selection: {
      onAccess: (access) => {
        if (access !== "readable" || others) return;
        others = feedOthers(intake);
        onPresent();
      },
    },
  });
  await others;
}

async function feedOthers(intake: Intake): Promise<void> {
  const { inputs, namespaces, ownNamespace } = intake.terms;
  const hasStatus = true;
  // These come first, so that no route is served for a moment without the policy that protects it.
  await Promise.all([
    feedReleases(intake),
    intake.open(optional(intake, resources.referenceGrant, inputs.referenceGrants, referenceGrantSpec)),
    intake.open({
      ...optional(intake, resources.backendTlsPolicy, inputs.backendTlsPolicies, backendTlsPolicySpec),
      secretsOf: secretsOfPolicy,
      hasStatus,
    }),
    intake.open({
      ...optional(intake, resources.gatewayParameters, inputs.gatewayParameters, gatewayParametersSpec),
      namespaces: namespaces.length > 0 ? [...new Set([...namespaces, ownNamespace])] : [],
    }),
  ]);
  await intake.secrets.idle();
  await Promise.all([
    intake.open({
      ...optional(intake, resources.gateway, inputs.gateways, gatewaySpec),
      secretsOf: secretsOfGateway,
      hasStatus,
    }),
    intake.open({
      ...optional(intake, resources.listenerSet, inputs.listenerSets, listenerSetSpec),
      secretsOf: secretsOfListenerSet,
      hasStatus,
    }),
    ...ROUTE_TYPES.map((type) =>
      intake.open({
        ...optional(intake, type, inputs.gatewayRoutes, gatewayRouteSpec),
        keyOf: (key) => `${type.kind}/${key}`,
        hasStatus,
      }),
    ),
  ]);
}

function optional<Spec>(
  intake: Intake,
  type: ResourceType,
  input: Input<Specified<Spec>>,
  schema: z.ZodType<Spec>,
): Channel<Specified<Spec>> {
  return {
    type,
    input,
    read: (raw) => readSpecified(schema, raw),
    selection: { onAccess: intake.noteAccess(type.kind) },
  };
}

function feedReleases(intake: Intake): Promise<void> {
  const selection = {
    type: resources.crd,
    metadataOnly: true,
    onAccess: intake.noteAccess(resources.crd.kind),
  };
  return inform(intake.context, selection, (key, raw) => {
    if (!OUR_CRDS.includes(bareName(key))) return;
    const release = fieldsOf(fieldsOf(fieldsOf(raw).metadata).annotations)[`${GATEWAY_GROUP}/bundle-version`];
    intake.set(
      intake.terms.inputs.gatewayReleases,
      key,
      raw === undefined ? undefined : (textOf(release) ?? "unknown"),
    );
  });
}
