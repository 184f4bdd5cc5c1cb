/*
 * The bootstrap is JSON, while the rest of this folder encodes protobuf. So its well-known types are written as in
 * protobuf's JSON mapping ("5s", a bare number), and it is tested by Envoy's own validation.
 */
import { isIP } from "node:net";
import { posix } from "node:path";
import { type BootstrapOptions, sidecarSocket } from "../config/bootstrap-options.ts";
import type { CertificateFiles } from "../config/settings.ts";
import { CONTROLLER_NAMES } from "../pki/names.ts";
import { INTERNAL_LISTENERS_KEY, SIDECAR_KEY } from "../proto/resource.ts";
import { type Json, typed } from "./json.ts";
import { overloadManager } from "./overload.ts";

export interface BootstrapFiles {
  readonly bootstrap: Json;
  /** The SDS files that it refers to, by their paths. */
  readonly secrets: ReadonlyMap<string, Json>;
}

/** Existing dashboards refer to these cluster names. */
const XDS_CLUSTER = "contour";
export const ADMIN_CLUSTER = "envoy-admin";
export const SIDECAR_CLUSTER = "bulkhead-sidecar";
export const RUNTIME_LAYER = "dynamic";
const TLS_TYPES = "envoy.extensions.transport_sockets.tls.v3";
const PROTOCOL_OPTIONS = "envoy.extensions.upstreams.http.v3.HttpProtocolOptions";
export const lookupFamilies = { auto: "AUTO", v4: "V4_ONLY", v6: "V6_ONLY", all: "ALL" } as const;

export function bootstrapFiles(options: BootstrapOptions): BootstrapFiles {
  const tls = options.tls && tlsContext(options.tls, options.resourcesDir);
  // With no fetch timeout, an Envoy that cannot reach us stays unready, and never goes live with an empty configuration.
  const awaited = { ads: {}, resource_api_version: "V3", initial_fetch_timeout: "0s" };
  const bootstrap = {
    // Envoy reports neither its bootstrap extensions nor its static clusters, so the node says that it has these.
    node: { metadata: { [INTERNAL_LISTENERS_KEY]: true, [SIDECAR_KEY]: !options.lacksSidecar } },
    bootstrap_extensions: [internalListeners()],
    admin: { address: { pipe: { path: options.adminSocket, mode: 0o600 } } },
    dynamic_resources: { ads_config: adsConfig(), cds_config: awaited, lds_config: awaited },
    static_resources: {
      clusters: [
        xdsCluster(options, tls?.context),
        socketCluster(ADMIN_CLUSTER, options.adminSocket),
        sidecarCluster(options),
      ],
    },
    // Most clusters of a large fleet are idle on any one Envoy, and these two options save their memory.
    cluster_manager: { enable_deferred_cluster_creation: true },
    deferred_stat_options: { enable_deferred_creation_stats: true },
    // A histogram starts with room for 100 bins, and grows when it needs more.
    stats_config: { histogram_bucket_settings: [{ match: { prefix: "cluster." }, bins: 4 }] },
    layered_runtime: {
      layers: [
        runtimeLayer(),
        { name: RUNTIME_LAYER, rtds_layer: { name: RUNTIME_LAYER, rtds_config: awaited } },
        { name: "admin", admin_layer: {} },
      ],
    },
    overload_manager: overloadManager(options),
    typed_dns_resolver_config: options.hasOwnResolver ? undefined : dnsResolver(),
  };
  return { bootstrap, secrets: tls?.secrets ?? new Map() };
}

/** For `listener.tls-shards`. A client that does not read fills the buffer, which by default has 1 MiB. */
function internalListeners(): Json {
  return {
    name: "envoy.bootstrap.internal_listener",
    typed_config: typed("envoy.extensions.bootstrap.internal_listener.v3.InternalListener", {
      buffer_size_kb: 64,
    }),
  };
}

/** With Envoy's four tries, a name whose server is silent would keep its cluster warming for over two minutes. */
function dnsResolver(): Json {
  return {
    name: "envoy.network.dns_resolver.cares",
    typed_config: typed("envoy.extensions.network.dns_resolver.cares.v3.CaresDnsResolverConfig", {
      query_tries: 2,
    }),
  };
}

function adsConfig(): Json {
  const retry_policy = { retry_back_off: { base_interval: "0.25s", max_interval: "3s" } };
  return {
    api_type: "DELTA_GRPC",
    transport_api_version: "V3",
    set_node_on_first_message_only: true,
    grpc_services: [{ envoy_grpc: { cluster_name: XDS_CLUSTER, authority: XDS_CLUSTER, retry_policy } }],
  };
}

function xdsCluster({ xds, namespace, dnsLookupFamily }: BootstrapOptions, tls: Json | undefined): Json {
  const address = { socket_address: { address: xds.address, port_value: xds.port } };
  const byName = { type: "STRICT_DNS", dns_lookup_family: lookupFamilies[dnsLookupFamily] };
  // An Envoy must leave a silent replica before Ready stops waiting for that replica.
  const http2_protocol_options = { connection_keepalive: { interval: "4s", timeout: "8s" } };
  return {
    name: XDS_CLUSTER,
    alt_stat_name: `${namespace}_${XDS_CLUSTER}_${xds.port}`,
    ...(isIP(xds.address) ? { type: "STATIC" } : byName),
    connect_timeout: "3s",
    load_assignment: {
      cluster_name: XDS_CLUSTER,
      endpoints: [{ lb_endpoints: [{ endpoint: { address } }] }],
    },
    typed_extension_protocol_options: {
      [PROTOCOL_OPTIONS]: typed(PROTOCOL_OPTIONS, {
        explicit_http_config: { http2_protocol_options },
        // Each stream gets a new connection, so an Envoy that we disconnect can reach another replica.
        common_http_protocol_options: { max_requests_per_connection: 1 },
      }),
    },
    transport_socket: tls && {
      name: "envoy.transport_sockets.tls",
      typed_config: typed(`${TLS_TYPES}.UpstreamTlsContext`, {
        common_tls_context: {
          alpn_protocols: ["h2"],
          tls_params: { tls_maximum_protocol_version: "TLSv1_3" },
          ...tls,
        },
      }),
    },
  };
}

function socketCluster(name: string, path: string): Json {
  const endpoints = [{ lb_endpoints: [{ endpoint: { address: { pipe: { path } } } }] }];
  return {
    name,
    type: "STATIC",
    connect_timeout: "1s",
    load_assignment: { cluster_name: name, endpoints },
  };
}

/** All teams share this cluster, so one team's requests must not trip its circuit breakers. The sidecar limits each namespace. */
function sidecarCluster({ adminSocket }: BootstrapOptions): Json {
  const none = 2 ** 32 - 1;
  return {
    ...socketCluster(SIDECAR_CLUSTER, sidecarSocket(adminSocket)),
    circuit_breakers: {
      thresholds: [{ max_connections: none, max_pending_requests: none, max_requests: none }],
    },
    typed_extension_protocol_options: {
      [PROTOCOL_OPTIONS]: typed(PROTOCOL_OPTIONS, { explicit_http_config: { http2_protocol_options: {} } }),
    },
  };
}

/** Envoy reads certificate files once. If an SDS file names them, it reloads them when they are replaced. */
function tlsContext(
  { caFile, certFile, keyFile }: CertificateFiles,
  resourcesDir: string | undefined,
): { context: Json; secrets: Map<string, Json> } {
  const tls_certificate = { certificate_chain: { filename: certFile }, private_key: { filename: keyFile } };
  const validation_context = {
    trusted_ca: { filename: caFile },
    match_typed_subject_alt_names: CONTROLLER_NAMES.map((exact) => ({ san_type: "DNS", matcher: { exact } })),
  };
  const secrets = new Map<string, Json>();
  if (!resourcesDir) return { context: { tls_certificates: [tls_certificate], validation_context }, secrets };

  const fromFile = (name: string, content: Json): Json => {
    const path = posix.join(resourcesDir, "sds", `${name}.json`);
    secrets.set(path, { resources: [typed(`${TLS_TYPES}.Secret`, { name, ...content })] });
    return { name, sds_config: { resource_api_version: "V3", path_config_source: { path } } };
  };
  const context = {
    tls_certificate_sds_secret_configs: [fromFile("xds-tls-certificate", { tls_certificate })],
    validation_context_sds_secret_config: fromFile("xds-validation-context", { validation_context }),
  };
  return { context, secrets };
}

/** Envoy's default limit of 100 rejects ordinary regexes. The DAG has its own limit, which it reports to the author. */
function runtimeLayer(): Json {
  const limits = { "re2.max_program_size.error_level": 2 ** 20, "re2.max_program_size.warn_level": 2 ** 20 };
  return { name: "bulkhead", static_layer: limits };
}
