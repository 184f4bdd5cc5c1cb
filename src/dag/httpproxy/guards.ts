import type { RouteSpec, ServiceSpec } from "../../api/index.ts";
import type { Guard } from "../../model/index.ts";

/** The fields, of a route or of a host, that decide which clients get in. */
export const ROUTE_GUARDS = ["authPolicy", "jwtVerificationPolicy", "ipAllowPolicy", "ipDenyPolicy"] as const;
export const HOST_GUARDS = [
  "authorization",
  "jwtProviders",
  "ipAllowPolicy",
  "ipDenyPolicy",
  "rateLimitPolicy",
] as const;

export function isSet(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : Boolean(value);
}

/** We cannot tell which of two such guards is the stricter, so only an equal one stands in for another. */
export function clientGuard(name: string, value: unknown): Guard {
  return { name, key: `${name} ${JSON.stringify(value)}`, limitsClients: true };
}

/** As written, whether or not they work. */
export function guardsOf(route: RouteSpec): Guard[] {
  const onClients = ROUTE_GUARDS.filter((field) => isSet(route[field])).map((field) =>
    clientGuard(field, route[field]),
  );
  const isValidated = route.services?.length && route.services.every(asksForValidation);
  return isValidated
    ? [...onClients, { name: "upstream validation", key: "validation", limitsClients: false }]
    : onClients;
}

function asksForValidation({ validation, protocol }: ServiceSpec): boolean {
  return validation !== undefined && protocol !== "h2c";
}
