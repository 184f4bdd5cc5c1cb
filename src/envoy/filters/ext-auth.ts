import type { LimitSettings } from "../../config/index.ts";
import type { ExtAuth } from "../../model/index.ts";
import {
  type ExtAuthSettings,
  extAuthSettingsOf,
  extensionCluster,
  type HeaderNameMatch,
  SHARD_HEADER,
  type Timeout,
  UNSETTABLE_REQUEST_HEADERS,
} from "../../model/index.ts";
import { any, type Message, wrap } from "../../proto/index.ts";
import type { AnyMessage } from "../../proto/values.ts";
import { clusterName } from "../clusters/cluster.ts";
import { asUint32, grpcService, LEFT_TO_THE_CLUSTER, timeout } from "../common.ts";
import type { Filter, HttpFilter } from "./filter.ts";
import { perRoute } from "./filter.ts";

const OWN = "envoy.filters.http.ext_authz";
const GLOBAL = "bulkhead.global_ext_authz";

export const extAuth: Filter<"extAuth"> = {
  policy: "extAuth",
  isAvailable: ({ extAuthServer }) => Boolean(extAuthServer),
  httpFilters: ({ extAuthServer: own, settings }) => {
    if (!own) return [];
    const config = extAuthz(own, clusterName(own.upstream), own.timeout, own.upstream.tls?.sni);
    // The router takes timeouts and retries from `x-envoy-*` headers.
    const rules = { ...config.decoder_header_mutation_rules, allow_envoy: wrap(!hasBounds(settings.limits)) };
    return [filter(OWN, { ...config, decoder_header_mutation_rules: rules, validate_mutations: true })];
  },
  routeFields: (policy) => policy.extAuth && perRoute(OWN, checkSettings(policy.extAuth)),
};

export const globalExtAuth: Filter<"globalExtAuth"> = {
  policy: "globalExtAuth",
  isAvailable: ({ settings }) => Boolean(settings.extensionServices.authorization),
  httpFilters({ settings }) {
    const global = settings.extensionServices.authorization;
    if (!global) return [];
    const cluster = extensionCluster(global.service, "authorization");
    return [filter(GLOBAL, extAuthz(extAuthSettingsOf(global), cluster, LEFT_TO_THE_CLUSTER))];
  },
  routeFields: (policy) => policy.globalExtAuth && perRoute(GLOBAL, checkSettings(policy.globalExtAuth)),
};

function checkSettings({ context }: ExtAuth): AnyMessage {
  return any("envoy.extensions.filters.http.ext_authz.v3.ExtAuthzPerRoute", {
    check_settings: { context_extensions: Object.fromEntries(context) },
  });
}

function hasBounds({ everywhere, byNamespace }: LimitSettings): boolean {
  return [everywhere, ...byNamespace.values()].some(({ bounds }) => Object.keys(bounds).length > 0);
}

export const EXT_AUTHZ = "envoy.extensions.filters.http.ext_authz.v3.ExtAuthz";
export type ExtAuthz = Message<typeof EXT_AUTHZ>;

function filter(name: string, config: ExtAuthz): HttpFilter {
  return { name, disabled: true, typed_config: any(EXT_AUTHZ, config) };
}

function extAuthz(
  { failOpen, body, http }: ExtAuthSettings,
  cluster: string,
  limit: Timeout,
  authority?: string,
): ExtAuthz {
  return {
    ...(http
      ? overHttp(http, cluster, limit)
      : { grpc_service: { ...grpcService(cluster, authority), timeout: timeout(limit) } }),
    transport_api_version: "V3",
    failure_mode_allow: failOpen,
    status_on_error: { code: "Forbidden" },
    include_peer_certificate: true,
    with_request_body: bodySettings(body),
    // The server's headers may select another route, but not another route table.
    clear_route_cache: true,
    disallowed_headers: { patterns: [{ exact: SHARD_HEADER }] },
    decoder_header_mutation_rules: {
      allow_all_routing: { value: false },
      allow_envoy: { value: true },
      disallow_expression: { regex: [SHARD_HEADER, ...UNSETTABLE_REQUEST_HEADERS].join("|") },
    },
  };
}

export function bodySettings(
  body: ExtAuthSettings["body"],
): Message<"envoy.extensions.filters.http.ext_authz.v3.BufferSettings"> | undefined {
  return (
    body && {
      max_request_bytes: asUint32(body.maxRequestBytes || 1024),
      allow_partial_message: body.allowPartialMessage,
      pack_as_bytes: body.packAsBytes,
    }
  );
}

function overHttp(
  { pathPrefix, allowedHeaders, allowedUpstreamHeaders }: NonNullable<ExtAuthSettings["http"]>,
  cluster: string,
  limit: Timeout,
): ExtAuthz {
  const headers_to_add = withoutGrpcContentType(allowedHeaders);
  return {
    allowed_headers: names(allowedHeaders),
    http_service: {
      // Envoy uses only the cluster, but requires a URI.
      server_uri: { uri: "http://authorization.invalid", cluster, timeout: timeout(limit ?? 200) },
      path_prefix: pathPrefix,
      authorization_request: headers_to_add.length > 0 ? { headers_to_add } : undefined,
      authorization_response: { allowed_upstream_headers: names(allowedUpstreamHeaders) },
    },
  };
}

const IS_GRPC = "request.headers['content-type'].startsWith('application/grpc')";

/**
 * Whoever fails a request of that type answers 200, with the error in `grpc-status`: a proxy before the server, or Envoy
 * itself when the server is down. That would admit the client. `shown` are the headers that the server sees, or all.
 */
export function withoutGrpcContentType(
  shown: readonly HeaderNameMatch[] | undefined,
): Message<"envoy.config.core.v3.HeaderValue">[] {
  const mayBeSent = shown?.some(({ value }) => "content-type".includes(value.toLowerCase())) ?? true;
  return mayBeSent ? [{ key: "content-type", value: `%CEL(${IS_GRPC}?'application/octet-stream':'')%` }] : [];
}

export function names(
  tests: readonly HeaderNameMatch[],
): Message<"envoy.type.matcher.v3.ListStringMatcher"> | undefined {
  return tests.length > 0
    ? { patterns: tests.map(({ kind, value }) => ({ [kind]: value, ignore_case: true })) }
    : undefined;
}
