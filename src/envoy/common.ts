import type { Settings } from "../config/settings.ts";
import type { Listener, Timeout } from "../model/index.ts";
import { DEFAULT_FLEET } from "../model/index.ts";
import { any, duration, type Message, wrap } from "../proto/index.ts";

export type EnvoySettings = Settings["envoy"];

/** Envoy reads zero as "no timeout", and an absent field as its default. */
export function timeout(milliseconds: Timeout): ReturnType<typeof duration> | undefined {
  if (milliseconds === undefined) return undefined;
  return duration(milliseconds === Infinity ? 0 : milliseconds);
}

export const fromAds: Message<"envoy.config.core.v3.ConfigSource"> = { ads: {}, resource_api_version: "V3" };

/** For resources that must never go live empty. It cannot hang, because we answer every name that Envoy asks for. */
export const awaitedFromAds: Message<"envoy.config.core.v3.ConfigSource"> = {
  ...fromAds,
  initial_fetch_timeout: duration(0),
};

export function socketAddress(
  address: string,
  port: number,
  protocol?: "UDP",
): Message<"envoy.config.core.v3.Address"> {
  return {
    socket_address: { protocol, address, port_value: port, ipv4_compat: address === "::" || undefined },
  };
}

/** An edit of a request's headers, before Envoy selects a route or runs any filter. */
export function earlyMutation(
  ...mutations: Message<"envoy.config.common.mutation_rules.v3.HeaderMutation">[]
): Message<"envoy.config.core.v3.TypedExtensionConfig"> {
  return {
    name: "envoy.http.early_header_mutation.header_mutation",
    typed_config: any("envoy.extensions.http.early_header_mutation.header_mutation.v3.HeaderMutation", {
      mutations,
    }),
  };
}

/** A placeholder timeout, for a call whose real timeout is set on its cluster. */
export const LEFT_TO_THE_CLUSTER = 3_600_000;

/** A cluster's name is not a valid `:authority`, because of its slashes. */
export function grpcService(
  cluster_name: string,
  authority: string = cluster_name.split("/", 3).join("."),
): Message<"envoy.config.core.v3.GrpcService"> {
  return { envoy_grpc: { cluster_name, authority } };
}

/** The API server accepts larger numbers, and encoding would keep only their low bits. */
export function asUint32(value: number): number {
  return Math.min(value, 2 ** 32 - 1);
}

export function wrapIfSet(value: number | undefined): { value: number } | undefined {
  return value ? wrap(asUint32(value)) : undefined;
}

/** With what the listener overrides. */
export function settingsOn(listener: Listener | undefined, settings: EnvoySettings): EnvoySettings {
  return listener?.trustedHops === undefined ? settings : { ...settings, trustedHops: listener.trustedHops };
}

/** A Gateway's own Envoys get no ExtensionService but those that cover them, so their filters must call no other. */
export function settingsOf(fleet: string, settings: EnvoySettings): EnvoySettings {
  if (fleet === DEFAULT_FLEET) return settings;
  const { authorization, rateLimit, tracing } = settings.extensionServices;
  const extensionServices = {
    ...(authorization?.coverGateways && { authorization }),
    ...(rateLimit?.coverGateways && { rateLimit }),
    // The collector's cluster comes with a route that asks for traces, so no other route may make any.
    ...(tracing?.coverGateways && { tracing: { ...tracing, sampling: 0 } }),
  };
  return { ...settings, extensionServices, servesIngressNginx: false };
}
