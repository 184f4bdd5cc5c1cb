import { GATEWAY_GROUP, resources } from "../api/index.ts";
import { fieldsOf, textOf } from "../api/lenient.ts";
import { bareName, kinds, routeKinds } from "../dag/index.ts";
import { inform } from "../kube/index.ts";
import type { Intake } from "./intake.ts";

const OUR_CRDS = Object.values(resources).flatMap(({ group, plural }) =>
  group === GATEWAY_GROUP ? `${plural}.${group}` : [],
);

/**
 * Keeps the inputs of Gateway API in step. Only GatewayClasses are looked for until that kind can be read.
 * Then `onPresent` is called. Resolves once all that can be read is listed.
 */
export async function feedGateways(intake: Intake, onPresent: () => void): Promise<void> {
  let others: Promise<void> | undefined;
  await intake.open(kinds.gatewayClass, {
    onAccess: (access) => {
      if (access !== "readable" || others) return;
      others = feedOthers(intake);
      onPresent();
    },
  });
  await others;
}

async function feedOthers(intake: Intake): Promise<void> {
  const { namespaces, ownNamespace } = intake.terms;
  // These come first, so that no route is served for a moment without the policy that protects it.
  await Promise.all([
    feedReleases(intake),
    intake.openOptional(kinds.referenceGrant),
    intake.openOptional(kinds.backendTlsPolicy),
    intake.openOptional(kinds.gatewayParameters, {
      namespaces: namespaces.length > 0 ? [...new Set([...namespaces, ownNamespace])] : [],
    }),
  ]);
  await intake.secrets.idle();
  await Promise.all([
    intake.openOptional(kinds.gateway),
    intake.openOptional(kinds.listenerSet),
    ...routeKinds.map((kind) => intake.openOptional(kind)),
  ]);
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
