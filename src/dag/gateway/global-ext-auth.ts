/* The administrator's authorization server, on the Envoys of a Gateway. */

import { DEFAULT_FLEET } from "../../model/index.ts";
import type { ClusterContext } from "../context.ts";
import type { Findings } from "../findings.ts";
import { administratorsPolicy } from "../policy/administrator.ts";
import { administratorsExtAuth, extAuthLayer } from "../policy/ext-auth.ts";
import { ifValid } from "../policy/layer.ts";
import type { HostPolicy } from "../policy/merge.ts";
import { ownEnvoysWith, withGatewaysKeyPair } from "../policy/own-envoys.ts";
import type { ActiveListener } from "./active-listeners.ts";

export function policyOfListener(listener: ActiveListener, context: ClusterContext): HostPolicy {
  const client = { keyPair: listener.clientKeyPair };
  if (listener.envoyListener.fleet === DEFAULT_FLEET)
    return { ...administratorsPolicy(context), ...(client.keyPair && { client }) };
  const ownEnvoys = ownEnvoysWith(client.keyPair, context);
  if (!context.settings.envoy.extensionServices.authorization?.coverGateways)
    return { layers: [], client, ownEnvoys };
  const extAuth = administratorsExtAuth(context);
  const server = ifValid(extAuth.global);
  const global = server ? withGatewaysKeyPair(server, client.keyPair) : extAuth.global;
  return { layers: [extAuthLayer({ ...extAuth, global }, undefined, false)], client, ownEnvoys };
}

/** For a Gateway that has its own Envoys. */
export function warnIfNotCovered({ settings }: ClusterContext, findings: Findings): void {
  const { authorization } = settings.envoy.extensionServices;
  if (!authorization || authorization.coverGateways || authorization.authPolicy?.disabled) return;
  findings.warn(
    "GatewayError/NotCoveredByGlobalExtAuth",
    "is not covered by the administrator's globalExtAuth, so its routes serve with no check; " +
      "globalExtAuth.coverGateways extends that to Gateways with their own Envoys",
  );
}
