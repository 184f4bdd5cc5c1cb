/* The administrator's authorization server, on the Envoys of a Gateway. */
import { DEFAULT_FLEET, type PolicyUpstream } from "../../model/index.ts";
import type { ClusterContext } from "../context.ts";
import type { Findings } from "../findings.ts";
import { administratorsPolicy } from "../policy/administrator.ts";
import { administratorsExtAuth, extAuthLayer } from "../policy/ext-auth.ts";
import { ifValid } from "../policy/layer.ts";
import type { HostPolicy } from "../policy/merge.ts";
import type { ActiveListener } from "./active-listeners.ts";

export function policyOfListener(listener: ActiveListener, context: ClusterContext): HostPolicy {
  const client = { keyPair: listener.clientKeyPair };
  if (listener.envoyListener.fleet === DEFAULT_FLEET)
    return { ...administratorsPolicy(context), ...(client.keyPair && { client }) };
  if (!context.settings.envoy.extensionServices.authorization?.coverGateways) return { layers: [], client };
  const extAuth = administratorsExtAuth(context);
  const server = ifValid(extAuth.global);
  const global = server ? withGatewaysKeyPair(server, listener) : extAuth.global;
  return { layers: [extAuthLayer({ ...extAuth, global }, undefined, false)], client };
}

/** The Gateway's namespace can read all that its Envoys get, so the administrator's client certificate never goes there. */
function withGatewaysKeyPair(server: PolicyUpstream, { clientKeyPair }: ActiveListener): PolicyUpstream {
  const { upstream } = server;
  return upstream.tls
    ? { ...server, upstream: { ...upstream, tls: { ...upstream.tls, clientKeyPair } } }
    : server;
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
