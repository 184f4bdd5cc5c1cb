import type { Fields, GatewayParametersSpec, HeadersPolicy } from "../api/index.ts";
import type { CircuitBreakers, ReadyMode, Timeout, TlsVersion } from "../model/index.ts";
import type { LogFormat } from "../telemetry/index.ts";
import type { ExtensionServiceSettings } from "./extension-services.ts";
import type { LimitSettings } from "./limits.ts";
import type { Published } from "./published.ts";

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
  readonly requestHeaders: Timeout;
  readonly tlsHandshake: Timeout;
  readonly connectionIdle: Timeout;
  readonly streamIdle: Timeout;
  /** For routes that set none. */
  readonly response: Timeout;
  readonly tcpIdle: Timeout;
  readonly udpIdle: Timeout;
  readonly maxConnectionDuration: Timeout;
  readonly delayedClose: Timeout;
  readonly shutdownGracePeriod: Timeout;
  /** Never disabled, because Envoy requires a connect timeout. */
  readonly connect: Timeout;
}

export interface TlsSettings {
  readonly minimumVersion: TlsVersion;
  readonly maximumVersion: TlsVersion;
  readonly cipherSuites: readonly string[];
}

export const DNS_LOOKUP_FAMILIES = ["auto", "v4", "v6", "all"] as const;
export type DnsLookupFamily = (typeof DNS_LOOKUP_FAMILIES)[number];

/** For downstream connections. An absent number means Envoy's default. */
export interface ConnectionSettings {
  readonly exactBalance: boolean;
  readonly requestsPerConnection?: number;
  readonly requestsPerIoCycle?: number;
  readonly concurrentStreams?: number;
  /** Envoy also buffers this much of a response that the client does not read. */
  readonly streamWindowBytes: number;
  readonly connectionWindowBytes: number;
  readonly connectionsPerListener?: number;
  readonly udpSessions: number;
  /** The most headers that a request may have, and their size together. */
  readonly headerCount: number;
  readonly headersKb: number;
  readonly bufferBytes: number;
  /** The largest body that Envoy keeps whole, to retry a request or for a filter. */
  readonly bodyBufferBytes: number;
  readonly typeOfService?: number;
  readonly trafficClass?: number;
}

/** For upstream connections. */
export interface ClusterSettings {
  readonly dnsLookupFamily: DnsLookupFamily;
  readonly requestsPerConnection?: number;
  readonly bufferBytes: number;
  /** If absent, it depends on how far away the backend may be. */
  readonly streamWindowBytes?: number;
  /** The most headers that a response may have, and their size together. */
  readonly headerCount: number;
  readonly headersKb: number;
  /** Circuit breakers. A Service's annotations override them. */
  readonly limits: CircuitBreakers;
  readonly tls: TlsSettings;
}

export interface MetricsEndpoint extends Endpoint {
  /** With `caFile`, a scraper must present a certificate from that CA. */
  readonly tls?: { readonly certFile: string; readonly keyFile: string; readonly caFile?: string };
}

export const COMPRESSIONS = ["gzip", "brotli", "zstd", "disabled"] as const;
export const SERVER_HEADER_CHOICES = ["overwrite", "append_if_absent", "pass_through"] as const;

export const UNDERSCORE_CHOICES = ["allow", "drop", "reject"] as const;

export const HEADER_CASES = ["preserve", "lower"] as const;

export const ACCESS_LOG_LEVELS = ["info", "error", "critical", "disabled"] as const;

export interface EnvoySettings {
  readonly http: ListenerSettings;
  readonly https: ListenerSettings;
  /** Where the readiness probe and the stats are. */
  readonly stats: Endpoint;
  /** Serves the stats here instead. */
  readonly metrics?: MetricsEndpoint;
  /** A readiness probe that fails while Envoy is overloaded. */
  readonly overloadProbe?: Endpoint;
  /** Whether any namespace may use Lua. If none may, the Lua filters are left out. */
  readonly allowsLua: boolean;
  /** Whether any class gets ingress-nginx's behaviour. If none does, what only those need is left out. */
  readonly servesIngressNginx: boolean;
  /** They bound the default retries. */
  readonly limits: LimitSettings;
  readonly compression: (typeof COMPRESSIONS)[number];
  readonly serverHeader: (typeof SERVER_HEADER_CHOICES)[number];
  /** By their names in ALPN. */
  readonly httpVersions: readonly string[];
  readonly connections: ConnectionSettings;
  /** Over how many internal listeners the filter chains of a TLS listener are spread: 0, or a power of two. */
  readonly tlsShards: number;
  readonly clusters: ClusterSettings;
  /** For the default fleet only. */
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
  readonly headersWithUnderscores: (typeof UNDERSCORE_CHOICES)[number];
  readonly headerCase: (typeof HEADER_CASES)[number];
  readonly http1Trailers: boolean;
  /** Whether the backend answers `Expect: 100-continue`, and its 1xx responses reach the client. */
  readonly forwardsInformational: boolean;
  readonly tls: TlsSettings;
  readonly timeouts: TimeoutSettings;
}

/** The empty string matches objects with no class. */
export const DEFAULT_CLASSES: readonly string[] = ["", "contour", "bulkhead"];

export const UNCLASSED_INGRESS_CHOICES = ["takeOver", "serve", "ignore", "auto"] as const;
export type UnclassedIngresses = (typeof UNCLASSED_INGRESS_CHOICES)[number];

export const ON_INVALID_CHOICES = ["Drop", "FallBack"] as const;
export type OnInvalid = (typeof ON_INVALID_CHOICES)[number];

export const UNGRANTED_HOST_CHOICES = ["Shared", "FirstNamespace", "Denied"] as const;

export const INGRESS_NGINX_MODES = ["beside", "takeOver"] as const;

export interface IngressNginxSettings {
  /** The Ingress classes that get ingress-nginx's behaviour. The empty string stands for no class. */
  readonly classes: readonly string[];
  /** With `beside`, the status of those Ingresses is left to ingress-nginx. */
  readonly mode: (typeof INGRESS_NGINX_MODES)[number];
  readonly allowSnippets: boolean;
  readonly sslPassthrough: boolean;
  /** A Secret's `namespace/name`. */
  readonly defaultCertificate?: string;
  /** These are `namespace/name` too: of three ConfigMaps, and of a Service. */
  readonly configMap?: string;
  readonly tcpServices?: string;
  readonly udpServices?: string;
  readonly defaultBackend?: string;
  /** Keys of `configMap`. */
  readonly ignoredKeys: readonly string[];
}

export interface RoutingSettings {
  readonly ingressNginx: IngressNginxSettings;
  /** Who may use a host name that no HostGrant covers. */
  readonly ungrantedHosts: (typeof UNGRANTED_HOST_CHOICES)[number];
  /** For objects without the annotation. */
  readonly onInvalid: OnInvalid;
  /** Empty allows roots in every namespace. */
  readonly rootNamespaces: readonly string[];
  /** Empty means `DEFAULT_CLASSES`. */
  readonly ingressClasses: readonly string[];
  /** Those of them that were given by name. The others may be left to another controller. */
  readonly namedClasses: readonly string[];
  readonly unclassedIngresses: UnclassedIngresses;
  readonly disablePermitInsecure: boolean;
  /** A route refuses the other spellings of a stricter route's paths. */
  readonly checksPathSpellings: boolean;
  readonly limits: LimitSettings;
  /** Each is a Secret's `namespace/name`. */
  readonly fallbackCertificate?: string;
  readonly clientCertificate?: string;
  /** Defaults, which a backend's own header policy overrides. */
  readonly headers: {
    readonly request?: HeadersPolicy;
    readonly response?: HeadersPolicy;
    readonly onIngress: boolean;
    readonly onGateways: boolean;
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

/** With `--insecure`, both `tls` and `certgen` are absent. */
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

/** Durations are in milliseconds. */
export interface ReadySettings {
  /** For objects without the annotation. */
  readonly mode: ReadyMode;
  readonly unconfirmedAfter: number;
  readonly vanishedWait: number;
  readonly warmingTimeout: number;
  /** Zero does not wait for Envoy's Service at all. */
  readonly kubeProxyWait: number;
}

export interface GatewaySettings {
  readonly controllerName: string;
  /** The Gateway that the default fleet serves, as `namespace/name`. */
  readonly bound?: string;
  /** The defaults, under those of a GatewayClass and of a Gateway. */
  readonly parameters?: GatewayParametersSpec;
  readonly podSecurityContext?: Fields;
  readonly envoyImage: string;
  /** Bulkhead's own image, for the shutdown manager. Without it the Pod has no such container. */
  readonly helperImage?: string;
  /** Our own, which their sidecars follow. */
  readonly logFormat?: LogFormat;
  /** The address at which the Envoys of Gateways reach us. If absent, it is derived from the xDS address. */
  readonly xdsAddress?: string;
}

export const WEBHOOK_MODES = ["warn", "refuse"] as const;

export interface WebhookSettings extends Endpoint {
  readonly mode: (typeof WEBHOOK_MODES)[number];
  /** The API server calls `url` if there is one, and otherwise this Service in our own namespace. */
  readonly service: string;
  readonly url: string | undefined;
  /** The folder of the administrator's certificate. Without it we make one, which lasts `lifetime` milliseconds. */
  readonly certDir: string | undefined;
  readonly lifetime: number;
}

/** The settings of `serve`. Flags override the configuration file, which overrides the defaults. */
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
  /** Absent while the admission webhook is off. */
  readonly webhook?: WebhookSettings | undefined;
  readonly leaderElection: LeaderElectionSettings;
  readonly status: StatusSettings;
  readonly ready: ReadySettings;
  readonly routing: RoutingSettings;
  readonly gateway: GatewaySettings;
  readonly envoy: EnvoySettings;
  /** What the leader publishes of them. */
  readonly published?: Omit<Published, "leftToOthers">;
}
