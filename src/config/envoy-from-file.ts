import { defaultSettings } from "./defaults.ts";
import type { ExtensionServiceSettings } from "./extension-services.ts";
import type { ConfigFile } from "./schema/index.ts";
import type { MetricsKeys } from "./schema/observability.ts";
import type { ProtocolKeys } from "./schema/tls.ts";
import type {
  ClusterSettings,
  ConnectionSettings,
  Endpoint,
  EnvoySettings,
  MetricsEndpoint,
  TimeoutSettings,
  TlsSettings,
} from "./settings.ts";

const defaults = defaultSettings.envoy;

export function envoySettings(file: ConfigFile): EnvoySettings {
  const { network, metrics, omEnforcedHealthListener: probe } = file;
  const versions =
    file["default-http-versions"]?.map((version) => (version.endsWith("2") ? "h2" : "http/1.1")) ?? [];
  return {
    ...defaults,
    accessLogFormat: file["accesslog-format-string"] || undefined,
    accessLogFields: file["json-fields"]?.length ? file["json-fields"] : undefined,
    accessLogLevel: file["accesslog-level"],
    logsJson: file["accesslog-format"] === "json",
    adminPort: network["admin-port"],
    metrics: Object.values(metrics.envoy).some(Boolean)
      ? metricsEndpoint(metrics.envoy, defaults.stats)
      : undefined,
    overloadProbe: probe.port
      ? { address: probe.address || defaults.stats.address, port: probe.port }
      : undefined,
    allowChunkedLength: !file.disableAllowChunkedLength,
    mergeSlashes: !file.disableMergeSlashes,
    trustedHops: network["num-trusted-hops"],
    stripTrailingHostDot: network["strip-trailing-host-dot"],
    headersWithUnderscores: network["headers-with-underscores"],
    headerCase: network["header-case"],
    http1Trailers: network["http1-trailers"],
    forwardsInformational: network["forward-1xx"],
    allowsLua: [file.limits, ...Object.values(file.limits.namespaces)].some(
      ({ features }) => features.lua === "allow",
    ),
    compression: file.compression.algorithm,
    serverHeader: file.serverHeaderTransformation,
    httpVersions: versions.length > 0 ? [...new Set(versions)].sort() : defaults.httpVersions,
    tls: tlsSettings(file.tls, defaults.tls),
    timeouts: timeoutSettings(file),
    connections: connectionSettings(file),
    tlsShards: roundUpToPowerOfTwo(file.listener["tls-shards"]),
    clusters: clusterSettings(file),
    extensionServices: {
      authorization: authorization(file),
      rateLimit: rateLimit(file),
      tracing: tracing(file),
      accessLog: accessLog(file),
    },
  };
}

export function metricsEndpoint(keys: MetricsKeys, base: Endpoint): MetricsEndpoint {
  const { "server-certificate-path": certFile, "server-key-path": keyFile } = keys;
  const caFile = keys["ca-certificate-path"] || undefined;
  return {
    address: keys.address || base.address,
    port: keys.port || base.port,
    tls: certFile && keyFile ? { certFile, keyFile, caFile } : undefined,
  };
}

function tlsSettings(keys: ProtocolKeys, base: TlsSettings): TlsSettings {
  return {
    minimumVersion: keys["minimum-protocol-version"],
    maximumVersion: keys["maximum-protocol-version"],
    cipherSuites: keys["cipher-suites"]?.length ? keys["cipher-suites"] : base.cipherSuites,
  };
}

function timeoutSettings({ timeouts }: ConfigFile): TimeoutSettings {
  return {
    request: timeouts["request-timeout"],
    requestHeaders: timeouts["request-headers-timeout"],
    tlsHandshake: timeouts["tls-handshake-timeout"],
    connectionIdle: timeouts["connection-idle-timeout"],
    streamIdle: timeouts["stream-idle-timeout"],
    response: timeouts["response-timeout"],
    tcpIdle: timeouts["tcp-idle-timeout"],
    udpIdle: timeouts["udp-idle-timeout"],
    maxConnectionDuration: timeouts["max-connection-duration"],
    delayedClose: timeouts["delayed-close-timeout"],
    shutdownGracePeriod: timeouts["connection-shutdown-grace-period"],
    connect: timeouts["connect-timeout"],
  };
}

function roundUpToPowerOfTwo(count: number): number {
  return count && 2 ** Math.ceil(Math.log2(count));
}

function connectionSettings({ listener }: ConfigFile): ConnectionSettings {
  const buffer = listener["per-connection-buffer-limit-bytes"];
  return {
    exactBalance: listener["connection-balancer"] === "exact",
    requestsPerConnection: listener["max-requests-per-connection"],
    requestsPerIoCycle: listener["max-requests-per-io-cycle"],
    concurrentStreams: listener["http2-max-concurrent-streams"],
    streamWindowBytes: listener["http2-stream-window-bytes"] ?? defaults.connections.streamWindowBytes,
    connectionWindowBytes:
      listener["http2-connection-window-bytes"] ?? defaults.connections.connectionWindowBytes,
    connectionsPerListener: listener["max-connections-per-listener"],
    udpSessions: listener["max-udp-sessions"],
    headerCount: listener["max-request-headers"],
    headersKb: listener["max-request-headers-kb"],
    bufferBytes: buffer ?? defaults.connections.bufferBytes,
    bodyBufferBytes: listener["body-buffer-limit-bytes"] ?? buffer ?? defaults.connections.bodyBufferBytes,
    typeOfService: listener["socket-options"].tos || undefined,
    trafficClass: listener["socket-options"]["traffic-class"] || undefined,
  };
}

function clusterSettings({ cluster }: ConfigFile): ClusterSettings {
  const breakers = cluster["circuit-breakers"];
  return {
    dnsLookupFamily: cluster["dns-lookup-family"],
    requestsPerConnection: cluster["max-requests-per-connection"],
    bufferBytes: cluster["per-connection-buffer-limit-bytes"] ?? defaults.clusters.bufferBytes,
    streamWindowBytes: cluster["http2-stream-window-bytes"],
    headerCount: cluster["max-response-headers"],
    headersKb: cluster["max-response-headers-kb"],
    limits: {
      connections: breakers["max-connections"],
      connectionsPerEndpoint: breakers["per-host-max-connections"],
      pendingRequests: breakers["max-pending-requests"],
      requests: breakers["max-requests"],
      retries: breakers["max-retries"],
    },
    tls: tlsSettings(cluster["upstream-tls"], defaults.clusters.tls),
  };
}

function authorization({ globalExtAuth }: ConfigFile): ExtensionServiceSettings["authorization"] {
  const { extensionService: service, responseTimeout: timeout, ...rest } = globalExtAuth;
  return service ? { ...rest, service, timeout } : undefined;
}

function rateLimit({ rateLimitService: keys }: ConfigFile): ExtensionServiceSettings["rateLimit"] {
  const { extensionService: service, defaultGlobalRateLimitPolicy: defaultPolicy, ...rest } = keys;
  return service ? { ...rest, service, defaultPolicy, domain: rest.domain || "contour" } : undefined;
}

function tracing({ tracing: keys }: ConfigFile): ExtensionServiceSettings["tracing"] {
  if (!keys.extensionService) return undefined;
  return {
    service: keys.extensionService,
    serviceName: keys.serviceName,
    coverGateways: keys.coverGateways,
    includePodDetail: keys.includePodDetail,
    sampling: Number(keys.overallSampling || 100),
    maxPathTagLength: keys.maxPathTagLength ?? 256,
    tags: keys.customTags ?? [],
  };
}

function accessLog({ accessLogService }: ConfigFile): ExtensionServiceSettings["accessLog"] {
  const { extensionService: service, logName } = accessLogService;
  return service ? { service, logName: logName || "bulkhead" } : undefined;
}
