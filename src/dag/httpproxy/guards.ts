import type { RouteSpec, ServiceSpec } from "../../api/index.ts";
import type { Requirement } from "../../model/index.ts";

/** The fields, of a route or of a host, that decide which clients get in. */
export const ROUTE_GUARDS = [
  "authPolicy",
  "jwtVerificationPolicy",
  "ipAllowPolicy",
  "ipDenyPolicy",
  "rateLimitPolicy",
  "luaPolicy",
] as const;
export const HOST_GUARDS = [
  "authorization",
  "jwtProviders",
  "ipAllowPolicy",
  "ipDenyPolicy",
  "rateLimitPolicy",
  "luaPolicy",
] as const;

export function isSet(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : Boolean(value);
}

/** Those on its backends, as written, whether or not they work. */
export function upstreamGuardsOf(route: RouteSpec): Requirement[] {
  const isValidated = route.services?.length && route.services.every(asksForValidation);
  return isValidated ? [{ name: "upstream validation", key: "validation", limitsClients: false }] : [];
}

function asksForValidation({ validation, protocol }: ServiceSpec): boolean {
  return validation !== undefined && protocol !== "h2c";
}
