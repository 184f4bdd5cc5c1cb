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
import { any, type Message } from "../../proto/index.ts";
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
  httpFilters: ({ extAuthServer: own }) =>
    own ? [filter(OWN, own, clusterName(own.upstream), own.timeout, own.upstream.tls?.sni)] : [],
  routeFields: (policy) => policy.extAuth && perRoute(OWN, checkSettings(policy.extAuth)),
};

export const globalExtAuth: Filter<"globalExtAuth"> = {
  policy: "globalExtAuth",
  isAvailable: ({ settings }) => Boolean(settings.extensionServices.authorization),
  httpFilters({ settings }) {
    const global = settings.extensionServices.authorization;
    if (!global) return [];
    const cluster = extensionCluster(global.service, "authorization");
    return [filter(GLOBAL, extAuthSettingsOf(global), cluster, LEFT_TO_THE_CLUSTER)];
  },
  routeFields: (policy) => policy.globalExtAuth && perRoute(GLOBAL, checkSettings(policy.globalExtAuth)),
};

function checkSettings({ context }: ExtAuth): AnyMessage {
  return any("envoy.extensions.filters.http.ext_authz.v3.ExtAuthzPerRoute", {
    check_settings: { context_extensions: Object.fromEntries(context) },
  });
}

function filter(
  name: string,
  { failOpen, body, http }: ExtAuthSettings,
  cluster: string,
  limit: Timeout,
  authority?: string,
): HttpFilter {
  return {
    name,
    disabled: true,
    typed_config: any("envoy.extensions.filters.http.ext_authz.v3.ExtAuthz", {
      ...(http
        ? overHttp(http, cluster, limit)
        : { grpc_service: { ...grpcService(cluster, authority), timeout: timeout(limit) } }),
      transport_api_version: "V3",
      failure_mode_allow: failOpen,
      status_on_error: { code: "Forbidden" },
      include_peer_certificate: true,
      with_request_body: body && {
        max_request_bytes: asUint32(body.maxRequestBytes || 1024),
        allow_partial_message: body.allowPartialMessage,
        pack_as_bytes: body.packAsBytes,
      },
      // The server's headers may select another route, but not another route table.
      clear_route_cache: true,
      disallowed_headers: { patterns: [{ exact: SHARD_HEADER }] },
      decoder_header_mutation_rules: {
        allow_all_routing: { value: false },
        allow_envoy: { value: true },
        disallow_expression: { regex: [SHARD_HEADER, ...UNSETTABLE_REQUEST_HEADERS].join("|") },
      },
    }),
  };
}

function overHttp(
  { pathPrefix, allowedHeaders, allowedUpstreamHeaders }: NonNullable<ExtAuthSettings["http"]>,
  cluster: string,
  limit: Timeout,
): Message<"envoy.extensions.filters.http.ext_authz.v3.ExtAuthz"> {
  return {
    allowed_headers: names(allowedHeaders),
    http_service: {
      // Envoy uses only the cluster, but requires a URI.
      server_uri: { uri: "http://authorization.invalid", cluster, timeout: timeout(limit ?? 200) },
      path_prefix: pathPrefix,
      authorization_response: { allowed_upstream_headers: names(allowedUpstreamHeaders) },
    },
  };
}

function names(
  tests: readonly HeaderNameMatch[],
): Message<"envoy.type.matcher.v3.ListStringMatcher"> | undefined {
  return tests.length > 0
    ? { patterns: tests.map(({ kind, value }) => ({ [kind]: value, ignore_case: true })) }
    : undefined;
}
