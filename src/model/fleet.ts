/* A fleet is the Envoys that get one configuration: the shared ones, or those of one Gateway. */

export const DEFAULT_FLEET = "default";

/** The ports that are reserved in the Pods of a Gateway's own fleet. */
export const OWN_PORTS = { stats: 19001, admin: 19002, shutdown: 19003 } as const;

/** Qualifies a key with its fleet. */
export function inFleet(fleet: string, key: string): string {
  return `${fleet} ${key}`;
}

/** The `namespace/name` of the Gateway whose own Envoys this fleet is. */
export function gatewayOf(fleet: string): string | undefined {
  return fleet.includes("/") ? fleet.split("/", 2).join("/") : undefined;
}

export function splitFleetKey(fleetKey: string): { fleet: string; key: string } {
  const space = fleetKey.indexOf(" ");
  return { fleet: fleetKey.slice(0, space), key: fleetKey.slice(space + 1) };
}
