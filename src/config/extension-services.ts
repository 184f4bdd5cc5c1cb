/* The extension services that the administrator has Envoy call. Each `service` is an ExtensionService's `namespace/name`. */
import type { Authorization, GlobalRateLimit } from "../api/index.ts";

export interface GlobalAuthorization
  extends Pick<
    Authorization,
    "authPolicy" | "failOpen" | "withRequestBody" | "serviceType" | "httpSettings"
  > {
  readonly service: string;
  /** In milliseconds. If absent, the ExtensionService's timeout is used. */
  readonly timeout: number | undefined;
  /** It applies to the Gateways that have their own Envoys too. */
  readonly coverGateways: boolean;
}

export interface RateLimitService {
  readonly service: string;
  readonly domain: string;
  readonly failOpen: boolean;
  readonly enableXRateLimitHeaders: boolean;
  readonly enableResourceExhaustedCode: boolean;
  readonly coverGateways: boolean;
  readonly defaultPolicy: GlobalRateLimit | undefined;
}

export interface Tracing {
  readonly service: string;
  readonly serviceName: string;
  readonly coverGateways: boolean;
  readonly includePodDetail: boolean;
  /** A percentage. */
  readonly sampling: number;
  readonly maxPathTagLength: number;
  readonly tags: readonly {
    readonly tagName: string;
    readonly literal?: string;
    readonly requestHeaderName?: string;
  }[];
}

export interface AccessLogService {
  readonly service: string;
  readonly logName: string;
}

export interface ExtensionServiceSettings {
  readonly authorization?: GlobalAuthorization;
  readonly rateLimit?: RateLimitService;
  readonly tracing?: Tracing;
  readonly accessLog?: AccessLogService;
}
