import type { HeadersPolicy } from "../api/index.ts";
import type { ExtensionServiceSettings } from "./extension-services.ts";
import type { LimitSettings } from "./limits.ts";
/** Milliseconds; `Infinity` when disabled; undefined for Envoy's own default. */
export type Timeout = number | undefined;

export type TlsVersion = "1.2" | "1.3";

export interface Endpoint {
  readonly address: string;
  readonly port: number;
}

export interface ListenerSettings extends Endpoint {
  /** The file, on Envoy's machine, that gets the listener's access log. */
  readonly accessLog: string;
}

export interface TimeoutSettings {
  readonly request: Timeout;
  readonly connectionIdle: Timeout;
  readonly streamIdle: Timeout;
  readonly maxConnectionDuration: Timeout;
  readonly delayedClose: Timeout;
  readonly shutdownGracePeriod: Timeout;
  /** Never disabled, because Envoy cannot connect without a limit. */
  readonly connect: Timeout;
}

export interface TlsSettings {
  readonly minimumVersion: TlsVersion;
  readonly maximumVersion: TlsVersion;
  readonly cipherSuites: readonly string[];
}

export const DNS_LOOKUP_FAMILIES = ["auto", "v4", "v6", "all"] as const;
export type DnsLookupFamily = (typeof DNS_LOOKUP_FAMILIES)[number];

/** Towards clients. Each number is absent for Envoy's own default. */
export interface ConnectionSettings {
  readonly exactBalance: boolean;
  readonly requestsPerConnection?: number;
  readonly requestsPerIoCycle?: number;
  readonly concurrentStreams?: number;
  readonly connectionsPerListener?: number;
  readonly bufferBytes?: number;
  readonly typeOfService?: number;
  readonly trafficClass?: number;
}

/** Towards backends. */
export interface ClusterSettings {
  readonly dnsLookupFamily: DnsLookupFamily;
  readonly requestsPerConnection?: number;
  readonly bufferBytes?: number;
  /** For each that a Service does not set. */
  readonly limits: Readonly<
    Partial<
      Record<"connections" | "connectionsPerEndpoint" | "pendingRequests" | "requests" | "retries", number>
    >
  >;
  readonly tls: TlsSettings;
}

export interface MetricsEndpoint extends Endpoint {
  /** With an authority, a scraper must show a certificate from it. */
  readonly tls?: { readonly certFile: string; readonly keyFile: string; readonly caFile?: string };
}

export const COMPRESSIONS = ["gzip", "brotli", "zstd", "disabled"] as const;
export const SERVER_HEADER_CHOICES = ["overwrite", "append_if_absent", "pass_through"] as const;

export const ACCESS_LOG_LEVELS = ["info", "error", "critical", "disabled"] as const;

export interface EnvoySettings {
  readonly http: ListenerSettings;
  readonly https: ListenerSettings;
  /** Where the readiness probe and the stats are. */
  readonly stats: Endpoint;
  /** Takes the stats away from there. */
  readonly metrics?: MetricsEndpoint;
  /** A readiness probe that fails while Envoy is overloaded. */
  readonly overloadProbe?: Endpoint;
  /** Some namespace may use Lua. Otherwise no chain pays for its filters. */
  readonly allowsLua: boolean;
  readonly compression: (typeof COMPRESSIONS)[number];
  readonly serverHeader: (typeof SERVER_HEADER_CHOICES)[number];
  /** By their names in ALPN. */
  readonly httpVersions: readonly string[];
  readonly connections: ConnectionSettings;
  readonly clusters: ClusterSettings;
  /** For the default fleet alone. */
  readonly extensionServices: ExtensionServiceSettings;
  /** Of the read-only admin pages on loopback; 0 for none. */
  readonly adminPort: number;
  readonly useProxyProtocol: boolean;
  readonly logsJson: boolean;
  readonly accessLogLevel: (typeof ACCESS_LOG_LEVELS)[number];
  /** For JSON; absent for the default fields. */
  readonly accessLogFields?: readonly string[];
  /** For text: an Envoy format string that ends in a newline; absent for the default. */
  readonly accessLogFormat?: string;
  readonly allowChunkedLength: boolean;
  readonly mergeSlashes: boolean;
  readonly trustedHops: number;
  readonly stripTrailingHostDot: boolean;
  readonly tls: TlsSettings;
  readonly timeouts: TimeoutSettings;
}

/** The empty one stands for no class. */
export const DEFAULT_CLASSES: readonly string[] = ["", "contour", "bulkhead"];

export const ON_INVALID_CHOICES = ["Drop", "FallBack"] as const;
export type OnInvalid = (typeof ON_INVALID_CHOICES)[number];

export interface RoutingSettings {
  /** For objects without the annotation. */
  readonly onInvalid: OnInvalid;
  /** Empty allows roots in every namespace. */
  readonly rootNamespaces: readonly string[];
  /** Empty takes the `DEFAULT_CLASSES`. */
  readonly ingressClasses: readonly string[];
  readonly disablePermitInsecure: boolean;
  readonly limits: LimitSettings;
  /** Each is a Secret's `namespace/name`. */
  readonly fallbackCertificate?: string;
  readonly clientCertificate?: string;
  /** Laid under each backend's own. */
  readonly headers: {
    readonly request?: HeadersPolicy;
    readonly response?: HeadersPolicy;
    readonly onIngress: boolean;
  };
}

export interface KubernetesSettings {
  readonly incluster: boolean;
  readonly kubeconfig?: string;
  /** Absent for no throttle. */
  readonly qps?: number;
  readonly burst?: number;
  /** Empty watches every namespace. */
  readonly watchNamespaces: readonly string[];
  /** The plurals of the kinds that are not watched. */
  readonly disabledKinds: readonly string[];
  readonly logsCalls: boolean;
}

export interface CertificateFiles {
  readonly caFile: string;
  readonly certFile: string;
  readonly keyFile: string;
}

export interface CertgenSettings {
  /** In milliseconds. */
  readonly lifetime: number;
  readonly nameSuffix: string;
}

/** With `--insecure` it has neither source of certificates. */
export interface XdsSettings extends Endpoint {
  readonly tls?: CertificateFiles;
  readonly certgen?: CertgenSettings;
}

/** Durations are in milliseconds. */
export interface LeaderElectionSettings {
  readonly enabled: boolean;
  readonly name: string;
  /** Absent for our own namespace. */
  readonly namespace?: string;
  readonly leaseDuration: number;
  readonly renewDeadline: number;
  readonly retryPeriod: number;
}

/** Where `status.loadBalancer` comes from. */
export interface StatusSettings {
  /** IP addresses and host names. Empty copies those of Envoy's Service. */
  readonly addresses: readonly string[];
  /** An absent namespace is our own. */
  readonly envoyService: { readonly name: string; readonly namespace?: string };
}

export const READY_MODES = ["Full", "IgnoreEndpoints", "Off"] as const;
export type ReadyMode = (typeof READY_MODES)[number];

/** Durations are in milliseconds. */
export interface ReadySettings {
  /** For objects without the annotation. */
  readonly mode: ReadyMode;
  readonly unconfirmedAfter: number;
  readonly vanishedWait: number;
  readonly warmingTimeout: number;
}

export interface GatewaySettings {
  readonly controllerName: string;
  /** The Gateway that the default fleet serves, as `namespace/name`. */
  readonly bound?: string;
  readonly envoyImage: string;
  /** Bulkhead's own image, for the container that drains Envoy. Without it there is no such container. */
  readonly helperImage?: string;
  /** Where the Envoys of Gateways find us. Absent to work it out. */
  readonly xdsAddress?: string;
}

/** All that `serve` was told: flags over the configuration file over the defaults. */
export interface Settings {
  readonly debug: boolean;
  /** Nothing is written to the cluster. */
  readonly isShadow: boolean;
  readonly kubernetes: KubernetesSettings;
  readonly xds: XdsSettings;
  /** Our own HTTP servers: `--http-*`, `--health-*` and `--debug-http-*`. */
  readonly servers: {
    readonly metrics: MetricsEndpoint;
    readonly health: Endpoint;
    readonly debug: Endpoint;
  };
  readonly leaderElection: LeaderElectionSettings;
  readonly status: StatusSettings;
  readonly ready: ReadySettings;
  readonly routing: RoutingSettings;
  readonly gateway: GatewaySettings;
  readonly envoy: EnvoySettings;
}
