import { InvalidArgumentError } from "commander";
import { defaultSettings, splitList } from "../config/index.ts";
import { UNCLASSED_INGRESS_CHOICES } from "../config/settings.ts";
import {
  accessOptions,
  amount,
  certgenOptions,
  choice,
  count,
  duration,
  type FlagsOf,
  flag,
  host,
  ipAddress,
  objectName,
  objectNames,
  port,
  text,
} from "./flags.ts";
import { webhookOptions } from "./webhook-flags.ts";

const OPTIONAL_KINDS = [
  "extensionservices",
  "tlsroutes",
  "grpcroutes",
  "tcproutes",
  "udproutes",
  "backendtlspolicies",
  "ingresses",
];

function addKind(kind: string, earlier: readonly string[] = []): string[] {
  if (!OPTIONAL_KINDS.includes(kind))
    throw new InvalidArgumentError(`It must be one of ${OPTIONAL_KINDS.join(", ")}.`);
  return [...earlier, kind];
}

const { xds, servers, leaderElection: election } = defaultSettings;
const { http, https, stats } = defaultSettings.envoy;

const clusterOptions = [
  ...accessOptions,
  flag(
    "--kubernetes-client-qps <rate>",
    "Limits API requests a second. There is no limit without it.",
    amount,
  ),
  flag("--kubernetes-client-burst <count>", "How many API requests may go at once under that limit.", count),
  flag("--kubernetes-debug <level>", "Above 0, logs each call to the API server.", count),
  flag(
    "--disable-feature <kind>",
    `Does not watch a kind: ${OPTIONAL_KINDS.join(", ")}. May be repeated.`,
    addKind,
  ),
  flag("--watch-namespaces <names>", "Sees only these namespaces, with commas between.", objectNames),
  flag("--root-namespaces <names>", "Allows roots only in these namespaces.", objectNames),
  flag(
    "--ingress-class-name <names>",
    "Takes only these classes. Without it: no class, `contour` or `bulkhead`.",
    splitList,
  ),
  flag("--default-classes", "Takes no class, `contour` and `bulkhead` as well as those."),
  choice(
    "--unclassed-ingresses <mode>",
    "For Ingresses with no class, if those are taken: `takeOver`, `serve` (another controller's address stays), `ignore`, or `auto` (chosen at the install's first start, by the IngressClasses).",
    UNCLASSED_INGRESS_CHOICES,
    defaultSettings.routing.unclassedIngresses,
  ),
];

const serverOptions = [
  flag("--xds-address <host>", "Where Envoys and other replicas connect.", host, xds.address),
  flag("--xds-port <port>", "The port for them.", port, xds.port),
  flag("--insecure", "Serves xDS, and so private keys, without TLS to whoever connects."),
  flag("--contour-cafile <path>", "The CA that signed the Envoys' certificates.").env("CONTOUR_CAFILE"),
  flag("--contour-cert-file <path>", "Our certificate, with the DNS name `contour` or `bulkhead`.").env(
    "CONTOUR_CERT_FILE",
  ),
  flag("--contour-key-file <path>", "That certificate's key.").env("CONTOUR_KEY_FILE"),
  flag(
    "--certgen",
    "In place of those files: does what `certgen --kube` does, in the controller's namespace, as long as it runs.",
  ),
  ...certgenOptions,
  flag(
    "--http-address <host>",
    `Where \`/metrics\` is served. Without it \`metrics.contour\`, or ${servers.metrics.address}.`,
    host,
  ),
  flag(
    "--http-port <port>",
    `The port for it. Without it \`metrics.contour\`, or ${servers.metrics.port}.`,
    port,
  ),
  flag(
    "--health-address <host>",
    "Where `/healthz` (alive) and `/readyz` (loaded) are served.",
    host,
    servers.health.address,
  ),
  flag("--health-port <port>", "The port for them.", port, servers.health.port),
  flag(
    "--debug-http-address <host>",
    "Where `/debug/tree`, `/debug/dag` and `/debug/fleet` are served.",
    host,
    servers.debug.address,
  ),
  flag("--debug-http-port <port>", "The port for it.", port, servers.debug.port),
];

const envoyOptions = [
  flag("--envoy-service-http-address <ip>", "Where Envoy listens for HTTP.", ipAddress, http.address),
  flag("--envoy-service-http-port <port>", "Its port for HTTP.", port, http.port),
  flag("--envoy-service-https-address <ip>", "Where Envoy listens for HTTPS.", ipAddress, https.address),
  flag("--envoy-service-https-port <port>", "Its port for HTTPS.", port, https.port),
  flag("--envoy-http-access-log <path>", "Envoy's access log for HTTP.", text, http.accessLog),
  flag("--envoy-https-access-log <path>", "Envoy's access log for HTTPS.", text, https.accessLog),
  flag("--accesslog-format <format>", "`envoy`, which is lines of text, or `json`.").choices([
    "envoy",
    "json",
  ]),
  flag(
    "--stats-address <ip>",
    "Where Envoy serves `/ready`, and `/stats/prometheus` unless `metrics.envoy` moves that. Without it every address.",
    ipAddress,
  ),
  flag("--stats-port <port>", "Its port for them.", port, stats.port),
  flag("--use-proxy-protocol", "Envoy expects the PROXY protocol on both listeners."),
  flag(
    "--ingress-status-address <addresses>",
    "Addresses for `status.loadBalancer`, with commas between.",
    splitList,
  ),
  flag("--envoy-service-name <name>", "The Service whose addresses are used without that.", objectName),
  flag("--envoy-service-namespace <name>", "That Service's namespace.", objectName),
];

const gatewayOptions = [
  flag("--gateway-controller-name <name>", "As `gateway.controllerName` in the file.", text),
  flag(
    "--gateway-envoy-image <image>",
    "For the Envoys of Gateways, unless their class names another.",
    text,
    defaultSettings.gateway.envoyImage,
  ),
  flag(
    "--gateway-helper-image <image>",
    "Bulkhead's own image. With it, those Envoys get the sidecar, which checks passwords and waits for their connections to end before they stop.",
    text,
  ),
  flag(
    "--gateway-xds-address <host>",
    "Where they find Bulkhead. Without it: `--xds-address`, or for a wildcard the Service `bulkhead-controller` in our namespace.",
    host,
  ),
];

const electionOptions = [
  flag(
    "--disable-leader-election",
    "Runs as the only replica: writes status, and knows only its own Envoys.",
  ),
  flag(
    "--leader-election-resource-name <name>",
    "The leader's Lease. Replicas that share it share a fleet.",
    objectName,
    election.name,
  ),
  flag(
    "--leader-election-resource-namespace <name>",
    "The Leases' namespace, if it is not our own.",
    objectName,
  ),
  flag(
    "--leader-election-lease-duration <duration>",
    "How long a silent leader keeps the Lease.",
    duration,
    election.leaseDuration,
  ),
  flag(
    "--leader-election-renew-deadline <duration>",
    "When a leader that cannot renew stops writing.",
    duration,
    election.renewDeadline,
  ),
  flag(
    "--leader-election-retry-period <duration>",
    "How often the Lease is tried or renewed.",
    duration,
    election.retryPeriod,
  ),
];

export const serveOptions = [
  flag("-c, --config-path <path>", "The configuration file."),
  flag(
    "--contour-config-name <name>",
    "A ContourConfiguration in the controller's namespace, in place of the file.",
    objectName,
  ).conflicts("configPath"),
  flag(
    "--shadow",
    "Serves its own Envoys and writes nothing to the cluster: no status, Event, Lease or Pod.",
  ),
  flag("-d, --debug", "Logs in detail."),
  ...clusterOptions,
  ...serverOptions,
  ...webhookOptions,
  ...envoyOptions,
  ...gatewayOptions,
  ...electionOptions,
];

/** Flags without a default are absent unless given, so that the configuration file applies. */
export type ServeFlags = FlagsOf<typeof serveOptions>;
