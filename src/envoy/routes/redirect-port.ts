/* Envoy keeps the port of a request's Host in Location, unless the redirect gives a host or a port. */
import { isWildcard } from "../../model/index.ts";
import type { EnvoyRoute } from "../filters/filter.ts";

/** Envoy itself drops 80 and 443 when the scheme changes. */
const HAS_OTHER_PORT = [
  { name: ":authority", string_match: { contains: ":" } },
  ...[":80", ":443"].map((suffix) => ({ name: ":authority", string_match: { suffix }, invert_match: true })),
];

/** Makes a redirect lead to its scheme's default port. Only under a wildcard, and for a Host with a port, does Location spell that out. */
export function withoutRequestsPort(route: EnvoyRoute, defaultPort: number, hostName: string): EnvoyRoute[] {
  const { match, redirect } = route;
  if (!isWildcard(hostName)) return [{ ...route, redirect: { ...redirect, host_redirect: hostName } }];
  const withPort = {
    ...route,
    match: { ...match, headers: [...(match?.headers ?? []), ...HAS_OTHER_PORT] },
    redirect: { ...redirect, port_redirect: defaultPort },
  };
  return [withPort, route];
}
