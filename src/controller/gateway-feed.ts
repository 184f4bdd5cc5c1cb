import { GATEWAY_GROUP, resources } from "../api/index.ts";
import { fieldsOf, textOf } from "../api/lenient.ts";
import { bareName, kinds, routeKinds } from "../dag/index.ts";
import { inform } from "../kube/index.ts";
import type { Watches } from "./watches.ts";

const OUR_CRDS = Object.values(resources).flatMap(({ group, plural }) =>
  group === GATEWAY_GROUP ? `${plural}.${group}` : [],
);

/**
 * Keeps the inputs of Gateway API in step. Only GatewayClasses are looked for until that kind can be read.
 * Then `onPresent` is called. Resolves once all that can be read is listed.
 */
export async function feedGateways(watches: Watches, onPresent: () => void): Promise<void> {
  let others: Promise<void> | undefined;
  await watches.open(kinds.gatewayClass, {
    onAccess: (access) => {
      if (access !== "readable" || others) return;
      others = feedOthers(watches);
      onPresent();
    },
  });
  await others;
}

async function feedOthers(watches: Watches): Promise<void> {
  const { namespaces, ownNamespace } = watches.options;
  // These come first, so that no route is served for a moment without the policy that protects it.
  await Promise.all([
    feedReleases(watches),
    watches.openOptional(kinds.referenceGrant),
    watches.openOptional(kinds.backendTlsPolicy),
    watches.openOptional(kinds.gatewayParameters, {
      namespaces: namespaces.length > 0 ? [...new Set([...namespaces, ownNamespace])] : [],
    }),
  ]);
  await watches.secrets.idle();
  await Promise.all([
    watches.openOptional(kinds.gateway),
    watches.openOptional(kinds.listenerSet),
    ...routeKinds.map((kind) => watches.openOptional(kind)),
  ]);
}

function feedReleases(watches: Watches): Promise<void> {
  const selection = {
    type: resources.crd,
    metadataOnly: true,
    onAccess: watches.noteAccess(resources.crd.kind),
  };
  return inform(watches.context, selection, (key, raw) => {
    if (!OUR_CRDS.includes(bareName(key))) return;
    const release = fieldsOf(fieldsOf(fieldsOf(raw).metadata).annotations)[`${GATEWAY_GROUP}/bundle-version`];
    watches.set(
      watches.options.inputs.gatewayReleases,
      key,
      raw === undefined ? undefined : (textOf(release) ?? "unknown"),
    );
  });
}
