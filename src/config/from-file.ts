import type { ConfigFile } from "./file-schema.ts";
import { defaultSettings, type EnvoySettings, type Settings } from "./settings.ts";

/** The defaults, with what the file says laid over them. */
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
    },
    routing: {
      ...defaultSettings.routing,
      onInvalid: file["on-invalid"],
      disablePermitInsecure: file.disablePermitInsecure,
    },
    gateway: gatewaySettings(file),
    envoy: envoySettings(file),
  };
}

export function splitList(text: string): string[] {
  return [...new Set(text.split(",").map((item) => item.trim()))].filter((item) => item !== "");
}

function gatewaySettings({ gateway: { controllerName, gatewayRef } }: ConfigFile): Settings["gateway"] {
  const bound = gatewayRef.name ? `${gatewayRef.namespace}/${gatewayRef.name}` : undefined;
  return { ...defaultSettings.gateway, controllerName, bound };
}

function envoySettings(file: ConfigFile): EnvoySettings {
  const { tls, timeouts, network } = file;
  return {
    ...defaultSettings.envoy,
    accessLogFormat: file["accesslog-format-string"] || undefined,
    accessLogFields: file["json-fields"]?.length ? file["json-fields"] : undefined,
    accessLogLevel: file["accesslog-level"],
    logsJson: file["accesslog-format"] === "json",
    adminPort: network["admin-port"],
    allowChunkedLength: !file.disableAllowChunkedLength,
    mergeSlashes: !file.disableMergeSlashes,
    trustedHops: network["num-trusted-hops"],
    stripTrailingHostDot: network["strip-trailing-host-dot"],
    tls: {
      minimumVersion: tls["minimum-protocol-version"],
      maximumVersion: tls["maximum-protocol-version"],
      cipherSuites: tls["cipher-suites"]?.length
        ? tls["cipher-suites"]
        : defaultSettings.envoy.tls.cipherSuites,
    },
    timeouts: {
      request: timeouts["request-timeout"],
      connectionIdle: timeouts["connection-idle-timeout"],
      streamIdle: timeouts["stream-idle-timeout"],
      maxConnectionDuration: timeouts["max-connection-duration"],
      delayedClose: timeouts["delayed-close-timeout"],
      shutdownGracePeriod: timeouts["connection-shutdown-grace-period"],
      connect: timeouts["connect-timeout"],
    },
  };
}
