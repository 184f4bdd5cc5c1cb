import type { HeadersPolicy } from "../api/index.ts";
import { parseAllowedUrl } from "./allowed-urls.ts";
import { defaultSettings } from "./defaults.ts";
import { envoySettings, metricsEndpoint } from "./envoy-from-file.ts";
import { FEATURES, LIMITED_COUNTS, LIMITED_TIMEOUTS, type LimitSettings, type Limits } from "./limits.ts";
import type { ConfigFile } from "./schema/index.ts";
import type { LimitKeys } from "./schema/limits.ts";
import type { RoutingSettings, Settings } from "./settings.ts";

/** The defaults, overridden by the file. */
export function settingsFromFile(file: ConfigFile): Settings {
  return {
    ...defaultSettings,
    debug: file.debug,
    kubernetes: {
      ...defaultSettings.kubernetes,
      incluster: file.incluster,
      kubeconfig: file.kubeconfig || undefined,
      qps: file.kubernetesClientQPS || undefined,
      burst: file.kubernetesClientBurst || undefined,
    },
    status: {
      addresses: splitList(file["ingress-status-address"] ?? ""),
      envoyService: {
        name: file["envoy-service-name"],
        namespace: file["envoy-service-namespace"] || undefined,
      },
    },
    ready: {
      mode: file.ready.default,
      unconfirmedAfter: file.ready["unconfirmed-after"],
      vanishedWait: file.ready["vanished-wait"],
      warmingTimeout: file.ready["warming-timeout"],
      kubeProxyWait: file.ready["kube-proxy-wait"],
    },
    servers: {
      ...defaultSettings.servers,
      metrics: metricsEndpoint(file.metrics.contour, defaultSettings.servers.metrics),
    },
    routing: routingSettings(file),
    gateway: {
      ...defaultSettings.gateway,
      controllerName: file.gateway.controllerName,
      bound: file.gateway.gatewayRef,
      parameters: file.gateway.parameters,
      podSecurityContext: file.gateway.podSecurityContext,
    },
    envoy: {
      ...envoySettings(file),
      limits: limitSettings(file),
      servesIngressNginx: file.ingressNginx.classes.length > 0,
    },
  };
}

export function splitList(text: string): string[] {
  return [...new Set(text.split(",").map((item) => item.trim()))].filter((item) => item !== "");
}

function routingSettings(file: ConfigFile): RoutingSettings {
  const { policy, tls } = file;
  return {
    ...defaultSettings.routing,
    ingressNginx: file.ingressNginx,
    ungrantedHosts: file.hosts.ungranted,
    onInvalid: file["on-invalid"],
    disablePermitInsecure: file.disablePermitInsecure,
    checksPathSpellings: !file.disablePathSpellingCheck,
    limits: limitSettings(file),
    fallbackCertificate: tls["fallback-certificate"],
    clientCertificate: tls["envoy-client-certificate"],
    headers: {
      request: headersPolicy(policy["request-headers"]),
      response: headersPolicy(policy["response-headers"]),
      onIngress: policy.applyToIngress,
      onGateways: policy.applyToGatewayAPI,
    },
  };
}

function headersPolicy({
  set = {},
  remove = [],
}: ConfigFile["policy"]["request-headers"]): HeadersPolicy | undefined {
  const entries = Object.entries(set).map(([name, value]) => ({ name, value }));
  return entries.length + remove.length > 0 ? { set: entries, remove } : undefined;
}

function limitSettings({ limits, enableExternalNameService: externalName }: ConfigFile): LimitSettings {
  const { features } = defaultSettings.routing.limits.everywhere;
  const everywhere = overrideLimits(
    { bounds: {}, allowedUrls: [], features: { ...features, externalName } },
    limits,
  );
  return {
    everywhere,
    byNamespace: new Map(
      Object.entries(limits.namespaces).map(([name, keys]) => [name, overrideLimits(everywhere, keys)]),
    ),
  };
}

function overrideLimits(base: Limits, keys: LimitKeys): Limits {
  const [bounds, features] = [{ ...base.bounds }, { ...base.features }];
  for (const name of [...LIMITED_TIMEOUTS, "retries"] as const) {
    const { min, max } = name === "retries" ? keys.retries : keys.timeouts[name];
    if (min !== undefined || max !== undefined) bounds[name] = { min: min ?? 0, max: max ?? Infinity };
  }
  for (const name of LIMITED_COUNTS) {
    const { max } = keys[name];
    if (max !== undefined) bounds[name] = { min: 0, max };
  }
  for (const name of FEATURES) {
    if (keys.features[name]) features[name] = keys.features[name] === "allow";
  }
  const allowedUrls = [...base.allowedUrls, ...keys.allowedURLs.flatMap((url) => parseAllowedUrl(url) ?? [])];
  return { bounds, features, allowedUrls };
}
