import type { Settings } from "../config/settings.ts";
import type { Timeout } from "../model/index.ts";
import { duration, type Message } from "../proto/index.ts";

export type EnvoySettings = Settings["envoy"];

/** Envoy reads zero as "no timeout", and an absent field as its default. */
export function timeout(milliseconds: Timeout): ReturnType<typeof duration> | undefined {
  if (milliseconds === undefined) return undefined;
  return duration(milliseconds === Infinity ? 0 : milliseconds);
}

export const fromAds: Message<"envoy.config.core.v3.ConfigSource"> = { ads: {}, resource_api_version: "V3" };

/** For what must never go live empty. It cannot hang, because we answer every name that is asked for. */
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
