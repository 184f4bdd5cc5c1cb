import {
  type ConfigFile,
  DEFAULT_CLASSES,
  type EnvoySettings,
  type KubernetesSettings,
  type LeaderElectionSettings,
  type Settings,
  settingsFromFile,
  type XdsSettings,
} from "../config/index.ts";
import { UserError } from "../telemetry/errors.ts";
import { certgenSettings, certificateFiles } from "./flags.ts";
import type { ServeFlags } from "./serve-flags.ts";
import { webhookSettings } from "./webhook-flags.ts";

/** Flags override the configuration file, which overrides the defaults. */
export function resolveSettings(flags: ServeFlags, content: ConfigFile): Settings {
  const file = settingsFromFile(content);
  const metrics = {
    ...file.servers.metrics,
    ...(flags.httpAddress && { address: flags.httpAddress }),
    ...(flags.httpPort && { port: flags.httpPort }),
  };
  if (metrics.tls && metrics.port === flags.healthPort)
    throw new UserError(
      "metrics.contour has TLS and the probes have none, so it needs a port other than --health-port",
    );
  return {
    ...file,
    isShadow: flags.shadow ?? false,
    debug: flags.debug ?? file.debug,
    kubernetes: kubernetesSettings(flags, file.kubernetes),
    xds: xdsSettings(flags),
    servers: {
      metrics,
      health: { address: flags.healthAddress, port: flags.healthPort },
      debug: { address: flags.debugHttpAddress, port: flags.debugHttpPort },
    },
    webhook: webhookSettings(flags, flags.shadow ?? false),
    leaderElection: electionSettings(flags),
    status: {
      addresses: flags.ingressStatusAddress ?? file.status.addresses,
      envoyService: {
        name: flags.envoyServiceName ?? file.status.envoyService.name,
        namespace: flags.envoyServiceNamespace ?? file.status.envoyService.namespace,
      },
    },
    routing: {
      ...file.routing,
      rootNamespaces: flags.rootNamespaces ?? [],
      ingressClasses: [...(flags.ingressClassName ?? []), ...(flags.defaultClasses ? DEFAULT_CLASSES : [])],
      namedClasses: flags.ingressClassName ?? [],
      unclassedIngresses: flags.unclassedIngresses,
    },
    gateway: {
      ...file.gateway,
      controllerName: flags.gatewayControllerName ?? file.gateway.controllerName,
      envoyImage: flags.gatewayEnvoyImage,
      helperImage: flags.gatewayHelperImage,
      xdsAddress: flags.gatewayXdsAddress,
    },
    envoy: envoySettings(flags, file.envoy),
  };
}

function kubernetesSettings(flags: ServeFlags, file: KubernetesSettings): KubernetesSettings {
  const { watchNamespaces = [], rootNamespaces = [] } = flags;
  const unseen =
    watchNamespaces.length > 0 ? rootNamespaces.filter((name) => !watchNamespaces.includes(name)) : [];
  if (unseen.length > 0)
    throw new UserError(`--root-namespaces has ${unseen.join(", ")}, which --watch-namespaces lacks`);
  return {
    incluster: flags.incluster ?? (file.incluster && !flags.kubeconfig),
    kubeconfig: flags.kubeconfig ?? file.kubeconfig,
    qps: flags.kubernetesClientQps ?? file.qps,
    burst: (flags.kubernetesClientBurst ?? file.burst) || undefined,
    watchNamespaces,
    disabledKinds: flags.disableFeature ?? [],
    logsCalls: Boolean(flags.kubernetesDebug),
  };
}

function xdsSettings(flags: ServeFlags): XdsSettings {
  const endpoint = { address: flags.xdsAddress, port: flags.xdsPort };
  if (flags.insecure) return endpoint;
  const names = "--contour-cafile, --contour-cert-file and --contour-key-file";
  const files = {
    caFile: flags.contourCafile,
    certFile: flags.contourCertFile,
    keyFile: flags.contourKeyFile,
  };
  const tls = certificateFiles(files, names);
  if (tls && flags.certgen)
    throw new UserError(`--certgen makes its own certificates, so it cannot go with ${names}`);
  if (flags.certgen) return { ...endpoint, certgen: certgenSettings(flags) };
  if (!tls)
    throw new UserError(
      `xDS carries private keys, so it needs mTLS: give --certgen, or ${names}, or else --insecure`,
    );
  return { ...endpoint, tls };
}

function electionSettings(flags: ServeFlags): LeaderElectionSettings {
  const leaseDuration = flags.leaderElectionLeaseDuration;
  const renewDeadline = flags.leaderElectionRenewDeadline;
  const retryPeriod = flags.leaderElectionRetryPeriod;
  if (leaseDuration <= renewDeadline || renewDeadline <= retryPeriod) {
    throw new UserError(
      "--leader-election-lease-duration must be longer than --leader-election-renew-deadline, " +
        "and that longer than --leader-election-retry-period",
    );
  }
  return {
    enabled: !flags.disableLeaderElection,
    name: flags.leaderElectionResourceName,
    namespace: flags.leaderElectionResourceNamespace,
    leaseDuration,
    renewDeadline,
    retryPeriod,
  };
}

function envoySettings(flags: ServeFlags, file: EnvoySettings): EnvoySettings {
  const http = {
    address: flags.envoyServiceHttpAddress,
    port: flags.envoyServiceHttpPort,
    accessLog: flags.envoyHttpAccessLog,
  };
  const https = {
    address: flags.envoyServiceHttpsAddress,
    port: flags.envoyServiceHttpsPort,
    accessLog: flags.envoyHttpsAccessLog,
  };
  const sharesPort = file.metrics?.port === flags.statsPort;
  if (sharesPort && file.metrics?.tls)
    throw new UserError(
      "metrics.envoy has TLS and the probe has none, so it needs a port other than --stats-port",
    );
  const stats = {
    address: flags.statsAddress ?? ((sharesPort && file.metrics?.address) || file.stats.address),
    port: flags.statsPort,
  };
  const others = [sharesPort ? undefined : file.metrics, file.overloadProbe].flatMap(
    (endpoint) => endpoint?.port ?? [],
  );
  const taken = [http.port, https.port, stats.port];
  if (others.some((port, index) => [...taken, ...others.slice(0, index)].includes(port))) {
    throw new UserError(
      "metrics.envoy.port and omEnforcedHealthListener.port each need a port that no other listener has",
    );
  }
  if (new Set([http, https, stats].map(({ address, port }) => `${address} ${port}`)).size < 3) {
    throw new UserError("--envoy-service-http-port, --envoy-service-https-port and --stats-port must differ");
  }
  const logsJson = flags.accesslogFormat ? flags.accesslogFormat === "json" : file.logsJson;
  return { ...file, http, https, stats, logsJson, useProxyProtocol: flags.useProxyProtocol ?? false };
}
