/* A Gateway's own Envoys call the administrator's rate limit service and collector only if the configuration says so. */
import type { GlobalRateLimit, PolicyUpstream, Problem, Route } from "../../model/index.ts";
import { warning } from "../../model/index.ts";
import type { ClusterContext } from "../context.ts";
import { Invalid } from "./layer.ts";
import type { Stacked } from "./stack.ts";

export interface OwnEnvoys {
  readonly coversRateLimit: boolean;
  readonly coversTracing: boolean;
  /** Absent while its ExtensionService is not valid. */
  readonly collector: PolicyUpstream | undefined;
  /** The Gateway's client certificate. */
  readonly keyPair: string | undefined;
}

export function ownEnvoysWith(
  keyPair: string | undefined,
  { settings, read, extensions }: ClusterContext,
): OwnEnvoys {
  const { rateLimit, tracing } = settings.envoy.extensionServices;
  const upstream = tracing?.coverGateways ? read(extensions, tracing.service)?.upstream : undefined;
  return {
    coversRateLimit: rateLimit?.coverGateways ?? false,
    coversTracing: tracing?.coverGateways ?? false,
    collector: upstream && withGatewaysKeyPair({ upstream, isRequired: false }, keyPair),
    keyPair,
  };
}

/** The Gateway's namespace can read all that its Envoys get, so the administrator's client certificate never goes there. */
export function withGatewaysKeyPair(
  server: PolicyUpstream,
  clientKeyPair: string | undefined,
): PolicyUpstream {
  const { upstream } = server;
  return upstream.tls
    ? { ...server, upstream: { ...upstream, tls: { ...upstream.tls, clientKeyPair } } }
    : server;
}

const NOT_COUNTED = new Invalid(
  "answers 5xx, because a Gateway's own Envoys count a global rate limit only under the administrator's rateLimitService.coverGateways",
  "VirtualHostError/RateLimitServiceNotFound",
);

/** A merged policy as these Envoys can enforce it. Nothing if it is left out. */
export function onOwnEnvoys(merged: Stacked, envoys: OwnEnvoys): Stacked[] {
  const { key, setting } = merged;
  if (setting instanceof Invalid) return [merged];
  if (key === "tracing") return envoys.coversTracing ? [merged] : [];
  if (key !== "globalRateLimit") return [merged];
  const limit = setting as GlobalRateLimit;
  const counted = { ...limit, service: withGatewaysKeyPair(limit.service, envoys.keyPair) };
  return [{ ...merged, setting: envoys.coversRateLimit ? counted : NOT_COUNTED }];
}

export function warningsOfOwnEnvoys(merged: readonly Stacked[], envoys: OwnEnvoys, { at }: Route): Problem[] {
  if (envoys.coversTracing || !merged.some(({ key }) => key === "tracing")) return [];
  const message =
    "is not traced, because a Gateway's own Envoys trace only under the administrator's tracing.coverGateways";
  return [warning("RouteError/RoutePolicyIgnored", at, message)];
}
