/* The Pod of a Gateway's Envoy. It meets Pod Security's restricted level, and knows nothing of the listeners. */
import { posix } from "node:path";
import type { Fields, GatewayParametersSpec } from "../api/index.ts";
import { parseQuantity } from "../api/quantity.ts";
import {
  type DnsLookupFamily,
  defaultBootstrapOptions,
  type Endpoint,
  type GatewaySettings,
} from "../config/index.ts";
import { type BootstrapFiles, bootstrapFiles } from "../envoy/bootstrap.ts";
import { type DataPlane, OWN_PORTS } from "../model/index.ts";
import type { Identity } from "../pki/identity.ts";
import { envoyUri } from "../pki/names.ts";

/** The settings that are the same for every Gateway. */
export interface PodSettings
  extends Pick<
    GatewaySettings,
    "controllerName" | "envoyImage" | "helperImage" | "podSecurityContext" | "logFormat"
  > {
  readonly xds: Endpoint;
  readonly dnsLookupFamily: DnsLookupFamily;
  /** What the Pod's own servers listen on. */
  readonly anyAddress: string;
}

interface PodOptions {
  /** Of the ServiceAccount, and of the Secret. */
  readonly name: string;
  readonly selector: Fields;
  readonly hasIdentity: boolean;
}

const USER = 65_532;
const POD_SECURITY_CONTEXT = {
  runAsNonRoot: true,
  runAsUser: USER,
  runAsGroup: USER,
  fsGroup: USER,
  seccompProfile: { type: "RuntimeDefault" },
};
const DEFAULT_DRAIN_SECONDS = 15;
/** How long open connections may last after the drain time. */
const CLOSING_SECONDS = 285;
const DEFAULT_RESOURCES = { requests: { cpu: "100m", memory: "128Mi" }, limits: { memory: "1Gi" } };
const SIDECAR_RESOURCES = { requests: { cpu: "50m", memory: "96Mi" }, limits: { memory: "256Mi" } };
const MEMORY_PER_WORKER = parseQuantity("128Mi");
const DEFAULT_SPREAD = [
  { topologyKey: "kubernetes.io/hostname" },
  { topologyKey: "topology.kubernetes.io/zone" },
];
const CERTS = "/certs";
const ADMIN_MOUNT = { name: "admin", mountPath: "/admin" };
const SECURITY_CONTEXT = {
  allowPrivilegeEscalation: false,
  readOnlyRootFilesystem: true,
  capabilities: { drop: ["ALL"] },
};

export function envoyPod(
  plan: DataPlane,
  podSettings: PodSettings,
  { name, selector, hasIdentity }: PodOptions,
): Fields {
  const { nodeSelector, tolerations, imagePullSecrets, priorityClassName } = plan.parameters;
  const drainSeconds = plan.parameters.drainSeconds ?? DEFAULT_DRAIN_SECONDS;
  const files = Object.keys(identityFiles({ ca: "", cert: "", key: "" }, podSettings));
  const items = files.map((key) => ({ key, path: key.endsWith(".json") ? `sds/${key}` : key }));
  return {
    serviceAccountName: name,
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    terminationGracePeriodSeconds: drainSeconds + CLOSING_SECONDS,
    securityContext: podSettings.podSecurityContext ?? POD_SECURITY_CONTEXT,
    nodeSelector: { "kubernetes.io/os": "linux", ...nodeSelector },
    priorityClassName,
    tolerations,
    imagePullSecrets: imagePullSecrets?.map((secret) => ({ name: secret })),
    topologySpreadConstraints: (plan.parameters.topologySpreadConstraints ?? DEFAULT_SPREAD).map(
      (constraint) => ({
        maxSkew: 1,
        whenUnsatisfiable: "ScheduleAnyway",
        ...constraint,
        labelSelector: { matchLabels: selector },
      }),
    ),
    containers: [
      envoyContainer(plan, podSettings, hasIdentity),
      ...(podSettings.helperImage ? [sidecar(plan.parameters, podSettings, drainSeconds)] : []),
    ],
    volumes: [
      { name: "admin", emptyDir: {} },
      ...(hasIdentity ? [{ name: "certs", secret: { secretName: name, items } }] : []),
    ],
  };
}

/** The entries of the Secret: the certificates, and the files through which Envoy notices their renewal. */
export function identityFiles({ ca, cert, key }: Identity, podSettings: PodSettings): Record<string, string> {
  const sds = [...bootstrapOf(podSettings, "", true).secrets].map(([path, content]) => [
    posix.basename(path),
    JSON.stringify(content),
  ]);
  return { "ca.crt": ca, "tls.crt": cert, "tls.key": key, ...Object.fromEntries(sds) };
}

function bootstrapOf(
  { xds, dnsLookupFamily, helperImage }: PodSettings,
  namespace: string,
  hasIdentity: boolean,
  memoryLimitBytes?: number,
): BootstrapFiles {
  const tls = { caFile: `${CERTS}/ca.crt`, certFile: `${CERTS}/tls.crt`, keyFile: `${CERTS}/tls.key` };
  return bootstrapFiles({
    ...defaultBootstrapOptions,
    xds,
    dnsLookupFamily,
    namespace,
    memoryLimitBytes,
    lacksSidecar: !helperImage,
    ...(hasIdentity && { tls, resourcesDir: CERTS }),
  });
}

function envoyContainer(
  { parameters, fleet, owner }: DataPlane,
  podSettings: PodSettings,
  hasIdentity: boolean,
): Fields {
  const {
    image = podSettings.envoyImage,
    logLevel = "warn",
    imagePullPolicy,
    resources = DEFAULT_RESOURCES,
  } = parameters;
  const concurrency = parameters.concurrency || workersWithin(resources.limits);
  const memoryLimit = parseQuantity(resources.limits?.memory) || undefined;
  const { bootstrap } = bootstrapOf(podSettings, owner.namespace, hasIdentity, memoryLimit);
  const drainSeconds = parameters.drainSeconds ?? DEFAULT_DRAIN_SECONDS;
  const preStop = podSettings.helperImage
    ? { httpGet: { path: "/shutdown", port: OWN_PORTS.shutdown } }
    : { sleep: { seconds: Math.max(drainSeconds, 1) } };
  return {
    name: "envoy",
    image,
    imagePullPolicy,
    command: ["envoy"],
    args: [
      ...["--config-yaml", JSON.stringify(bootstrap)],
      ...["--service-cluster", envoyUri(fleet), "--service-node", "$(POD_NAME)"],
      ...["--log-level", logLevel, "--disable-hot-restart"],
      ...(concurrency ? ["--concurrency", String(concurrency)] : []),
    ],
    env: [{ name: "POD_NAME", valueFrom: { fieldRef: { apiVersion: "v1", fieldPath: "metadata.name" } } }],
    ports: [{ name: "metrics", containerPort: OWN_PORTS.stats, protocol: "TCP" }],
    readinessProbe: probe("/ready", OWN_PORTS.stats),
    lifecycle: { preStop },
    resources,
    securityContext: SECURITY_CONTEXT,
    volumeMounts: [
      ADMIN_MOUNT,
      ...(hasIdentity ? [{ name: "certs", mountPath: CERTS, readOnly: true }] : []),
    ],
  };
}

/** Left to itself, Envoy starts a worker for each core of the node, and 96 of them do not fit in 1Gi. */
function workersWithin({ cpu, memory }: Readonly<Record<string, string | number>> = {}): number | undefined {
  const bounds = [Math.ceil(parseQuantity(cpu)), parseQuantity(memory) / MEMORY_PER_WORKER].filter(
    (bound) => bound > 0,
  );
  return bounds.length > 0 ? Math.max(Math.floor(Math.min(...bounds)), 1) : undefined;
}

/** The container keeps the name that administrators' patches refer to. */
function sidecar(
  { sidecarResources = SIDECAR_RESOURCES, sidecarImagePullPolicy }: GatewayParametersSpec,
  { helperImage, anyAddress, logFormat = "text" }: PodSettings,
  drainSeconds: number,
): Fields {
  const serving = [`--serve-address=${anyAddress}`, `--serve-port=${OWN_PORTS.shutdown}`];
  const drain = ["bulkhead", "envoy", "shutdown", `--drain-delay=${drainSeconds}s`, "--check-interval=1s"];
  return {
    name: "shutdown-manager",
    image: helperImage,
    imagePullPolicy: sidecarImagePullPolicy,
    command: ["bulkhead"],
    args: ["envoy", "sidecar", ...serving, `--log-format=${logFormat}`],
    // With a readiness probe, a busy sidecar would take a healthy Envoy out of its Service.
    startupProbe: { ...probe("/healthz", OWN_PORTS.shutdown), periodSeconds: 1, failureThreshold: 120 },
    lifecycle: { preStop: { exec: { command: drain } } },
    resources: sidecarResources,
    securityContext: SECURITY_CONTEXT,
    volumeMounts: [ADMIN_MOUNT],
  };
}

function probe(path: string, port: number): Fields {
  return { httpGet: { path, port }, periodSeconds: 2, timeoutSeconds: 5 };
}
