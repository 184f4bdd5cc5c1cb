import {
  type Authorization,
  type ExtAuthServer,
  type ExtAuthSettings,
  extAuthSettingsOf,
  extensionCluster,
  type HeaderNameMatch,
  SHARD_HEADER,
  type Timeout,
} from "../../model/index.ts";
import { any, type Message } from "../../proto/index.ts";
import { clusterName } from "../clusters/cluster.ts";
import { asUint32, type EnvoySettings, grpcService, LEFT_TO_THE_CLUSTER, timeout } from "../common.ts";
import type { HttpFilter, PerRoute, Side } from "./index.ts";

const OWN = "envoy.filters.http.ext_authz";
const GLOBAL = "bulkhead.global_ext_authz";

export function authorizationFilters(
  own: ExtAuthServer | undefined,
  { extensionServices: { authorization: global } }: EnvoySettings,
): HttpFilter[] {
  return [
    ...(global
      ? [
          filter(
            GLOBAL,
            extAuthSettingsOf(global),
            extensionCluster(global.service, "authorization"),
            LEFT_TO_THE_CLUSTER,
          ),
        ]
      : []),
    ...(own ? [filter(OWN, own, clusterName(own.upstream), own.timeout, own.upstream.tls?.sni)] : []),
  ];
}

export function authorizationPerRoute(authorization: Authorization | undefined, side: Side): PerRoute {
  if (!authorization) return {};
  const { byHost, byGlobal, context } = authorization;
  const config = any("envoy.extensions.filters.http.ext_authz.v3.ExtAuthzPerRoute", {
    check_settings: { context_extensions: Object.fromEntries(context) },
  });
  return {
    ...((byGlobal === "always" || byGlobal === side) && { [GLOBAL]: config }),
    ...(byHost && side === "secure" && { [OWN]: config }),
  };
}

function filter(
  name: string,
  { failsOpen, body, http }: ExtAuthSettings,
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
      failure_mode_allow: failsOpen,
      status_on_error: { code: "Forbidden" },
      include_peer_certificate: true,
      with_request_body: body && {
        max_request_bytes: asUint32(body.maxRequestBytes || 1024),
        allow_partial_message: body.allowPartialMessage,
        pack_as_bytes: body.packAsBytes,
      },
      // The server's headers may choose another route, but not another table.
      clear_route_cache: true,
      disallowed_headers: { patterns: [{ exact: SHARD_HEADER }] },
      decoder_header_mutation_rules: {
        allow_all_routing: { value: false },
        allow_envoy: { value: true },
        disallow_expression: { regex: SHARD_HEADER },
      },
    }),
  };
}

function overHttp(
  { pathPrefix, shownHeaders, passedHeaders }: NonNullable<ExtAuthSettings["http"]>,
  cluster: string,
  limit: Timeout,
): Message<"envoy.extensions.filters.http.ext_authz.v3.ExtAuthz"> {
  return {
    allowed_headers: names(shownHeaders),
    http_service: {
      // Envoy goes by the cluster alone, but wants a URI.
      server_uri: { uri: "http://authorization.invalid", cluster, timeout: timeout(limit ?? 200) },
      path_prefix: pathPrefix,
      authorization_response: { allowed_upstream_headers: names(passedHeaders) },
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
