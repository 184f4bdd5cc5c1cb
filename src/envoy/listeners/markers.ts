/*
 * A draining connection keeps its old filters and its TLS session, and yet uses the newest routes. So a filter chain
 * marks its connections, in filter state, with what it trusts, and a protected host's routes match on those markers.
 * Each access control has markers of its own, so that removing or loosening one refuses no connection.
 */
import type {
  ChainPolicy,
  ClientValidation,
  ExtAuthServer,
  JwtProvider,
  L4Proxy,
  Termination,
} from "../../model/index.ts";
import { extAuthSettingsOf } from "../../model/index.ts";
import { any, type Message } from "../../proto/index.ts";
import { digest } from "../../proto/resource.ts";
import { clusterName } from "../clusters/cluster.ts";
import type { EnvoySettings } from "../common.ts";
import type { EnvoyRoute, VirtualHostContext } from "../filters/filter.ts";

export interface Marker {
  readonly name: string;
  readonly value: string;
  /** The values that a route accepts, if others than `value` are as safe. */
  readonly regex?: string;
}

const PRESENT = "on";

function hashed(name: string, settings: unknown): Marker {
  return { name, value: digest(JSON.stringify(settings)) };
}

export function tlsMarkers(
  tls: Pick<Termination, "minimumVersion" | "clientValidation"> | undefined,
): Marker[] {
  return [
    ...(tls?.minimumVersion === "1.3" ? [{ name: "tls13", value: PRESENT }] : []),
    ...clientMarkers(tls?.clientValidation),
  ];
}

function clientMarkers(clients: ClientValidation | undefined): Marker[] {
  if (!clients) return [];
  const { isOptional, acceptsUntrusted, forwarded, onlyVerifyLeafCrl = false, trusted } = clients;
  const forwarding = forwarded ? [hashed("forwarded_certificate", forwarded)] : [];
  if (acceptsUntrusted || !trusted) return forwarding;
  return [
    ...forwarding,
    ...(isOptional ? [] : [{ name: "certificate", value: PRESENT }]),
    caMarker(trusted.cas),
    ...(trusted.crl ? [hashed("crl", [trusted.crl, onlyVerifyLeafCrl])] : []),
  ];
}

/** Unlike the others, only the routes that judge a client's certificate need this one. */
export function trustMarker(value: string): Marker {
  return { name: "client_trust", value };
}

/** Envoy compiles the regex for each route, so a larger bundle is compared as a whole. */
const MAX_LISTED_CAS = 8;

/** A connection is accepted while all of its CAs are still trusted, so adding a CA fails no request. */
function caMarker(cas: readonly string[]): Marker {
  const name = "client_ca";
  if (cas.length > MAX_LISTED_CAS) return hashed(name, cas);
  return { name, value: cas.join(""), ...(cas.length > 1 && { regex: `(?:${cas.join("|")})+` }) };
}

/** For a host's own authorization server and JWT providers. */
export function chainPolicyMarkers({ extAuthServer, jwtProviders }: ChainPolicy = {}): Marker[] {
  return [
    ...(extAuthServer ? [hashed("authorization", extAuthTrust(extAuthServer))] : []),
    ...(jwtProviders ? [hashed("jwt", jwtProviders.map(jwtTrust))] : []),
  ];
}

/** A timeout decides who gets in only if the check fails open. */
function extAuthTrust({ upstream, timeout, ...settings }: ExtAuthServer): unknown {
  return [clusterName(upstream), settings, settings.failOpen && String(timeout)];
}

function jwtTrust({ jwks, ...claims }: JwtProvider): unknown {
  return [
    claims,
    typeof jwks === "string" ? jwks : [jwks.uri, clusterName(jwks.upstream), jwks.cacheDuration],
  ];
}

/** For the administrator's authorization server, whose filter is in every HTTP and HTTPS chain. */
export function globalMarkers({ extensionServices: { authorization } }: EnvoySettings): Marker[] {
  return authorization
    ? [hashed("global_authorization", [authorization.service, extAuthSettingsOf(authorization)])]
    : [];
}

/** An L4 proxy has no routes to check markers. They only change its filter chain with its CAs, so that it drains. */
export function l4Markers({ backends }: L4Proxy, termination: Termination | undefined): Marker[] {
  const backendCas = backends.flatMap(({ upstream }) => upstream.tls?.validation?.caVersion ?? []);
  return [
    ...clientMarkers(termination?.clientValidation),
    ...(backendCas.length > 0 ? [hashed("backend_ca", backendCas)] : []),
  ];
}

function keyOf({ name }: Marker): string {
  return `bulkhead.guard.${name}`;
}

export const TRUST_KEY = keyOf(trustMarker(""));

export function markerFilters(markers: readonly Marker[]): Message<"envoy.config.listener.v3.Filter">[] {
  if (markers.length === 0) return [];
  const on_new_connection = markers.map((marker) => ({
    object_key: keyOf(marker),
    factory_key: "envoy.string",
    format_string: { text_format_source: { inline_string: marker.value } },
  }));
  return [
    {
      name: "envoy.filters.network.set_filter_state",
      typed_config: any("envoy.extensions.filters.network.set_filter_state.v3.Config", { on_new_connection }),
    },
  ];
}

/** The route, for only the connections that have these markers. */
export function requireMarkers(route: EnvoyRoute, markers: readonly Marker[]): EnvoyRoute {
  if (markers.length === 0) return route;
  const filter_state = markers.map((marker) => ({
    key: keyOf(marker),
    string_match: marker.regex ? { safe_regex: { regex: marker.regex } } : { exact: marker.value },
  }));
  return {
    ...route,
    match: { ...route.match, filter_state: [...(route.match?.filter_state ?? []), ...filter_state] },
  };
}

/** The last routes of a host that needs markers. An older connection gets 421, which tells a client to open a new one. */
export function routesAfterMarked(markers: readonly Marker[]): EnvoyRoute[] {
  const answering = (status: number): EnvoyRoute => ({ match: { prefix: "/" }, direct_response: { status } });
  return markers.length === 0 ? [] : [requireMarkers(answering(404), markers), answering(421)];
}

/** The markers that a host's routes need. `context.tables` says which filter chain serves them. */
export function markersNeeded(context: VirtualHostContext): Marker[] {
  const { host, scheme, tables, settings } = context;
  const global = host.routes.some(({ policy }) => policy.globalExtAuth) ? globalMarkers(settings) : [];
  if (scheme === "http") return global;
  if (!tables) return [...tlsMarkers(host.https?.termination), ...chainPolicyMarkers(context), ...global];
  // Only a Gateway's listener has a termination here. The fallback certificate's chain has the configured versions.
  return [...tlsMarkers(host.http?.termination ?? settings.tls), ...global];
}
