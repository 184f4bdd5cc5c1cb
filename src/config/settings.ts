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

export const ACCESS_LOG_LEVELS = ["info", "error", "critical", "disabled"] as const;

export interface EnvoySettings {
  readonly http: ListenerSettings;
  readonly https: ListenerSettings;
  /** Where the readiness probe and the stats are. */
  readonly stats: Endpoint;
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
}

export interface KubernetesSettings {
  readonly incluster: boolean;
  readonly kubeconfig?: string;
  /** Absent for no throttle. */
  readonly qps?: number;
  readonly burst?: number;
  /** Empty watches every namespace. */
  readonly watchNamespaces: readonly string[];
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
  readonly kubernetes: KubernetesSettings;
  readonly xds: XdsSettings;
  /** Our own HTTP servers: `--http-*`, `--health-*` and `--debug-http-*`. */
  readonly servers: { readonly metrics: Endpoint; readonly health: Endpoint; readonly debug: Endpoint };
  readonly leaderElection: LeaderElectionSettings;
  readonly status: StatusSettings;
  readonly ready: ReadySettings;
  readonly routing: RoutingSettings;
  readonly gateway: GatewaySettings;
  readonly envoy: EnvoySettings;
}

export const defaultSettings: Settings = {
  debug: false,
  kubernetes: { incluster: false, watchNamespaces: [] },
  xds: { address: "127.0.0.1", port: 8001 },
  servers: {
    metrics: { address: "0.0.0.0", port: 8000 },
    health: { address: "0.0.0.0", port: 8000 },
    debug: { address: "127.0.0.1", port: 6060 },
  },
  leaderElection: {
    enabled: true,
    name: "leader-elect",
    leaseDuration: 15_000,
    renewDeadline: 10_000,
    retryPeriod: 2_000,
  },
  status: { addresses: [], envoyService: { name: "envoy" } },
  ready: { mode: "Full", unconfirmedAfter: 5_000, vanishedWait: 15_000, warmingTimeout: 5_000 },
  routing: { onInvalid: "Drop", rootNamespaces: [], ingressClasses: [], disablePermitInsecure: false },
  gateway: {
    controllerName: "bulkhead.dev/gateway-controller",
    envoyImage: "envoyproxy/envoy:distroless-v1.40.2",
  },
  envoy: {
    http: { address: "0.0.0.0", port: 8080, accessLog: "/dev/stdout" },
    https: { address: "0.0.0.0", port: 8443, accessLog: "/dev/stdout" },
    stats: { address: "0.0.0.0", port: 8002 },
    adminPort: 9001,
    useProxyProtocol: false,
    logsJson: false,
    accessLogLevel: "info",
    allowChunkedLength: true,
    mergeSlashes: true,
    trustedHops: 0,
    stripTrailingHostDot: false,
    tls: {
      minimumVersion: "1.2",
      maximumVersion: "1.3",
      cipherSuites: [
        "[ECDHE-ECDSA-AES128-GCM-SHA256|ECDHE-ECDSA-CHACHA20-POLY1305]",
        "[ECDHE-RSA-AES128-GCM-SHA256|ECDHE-RSA-CHACHA20-POLY1305]",
        "ECDHE-ECDSA-AES256-GCM-SHA384",
        "ECDHE-RSA-AES256-GCM-SHA384",
      ],
    },
    timeouts: {
      request: undefined,
      connectionIdle: 60_000,
      streamIdle: undefined,
      maxConnectionDuration: undefined,
      delayedClose: undefined,
      shutdownGracePeriod: undefined,
      connect: 2_000,
    },
  },
};
