/* The Pod of a Gateway's Envoy. It meets Pod Security's restricted level, and knows nothing of the listeners. */
import { posix } from "node:path";
import type { Fields } from "../api/lenient.ts";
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
export interface PodSettings extends Pick<GatewaySettings, "controllerName" | "envoyImage" | "helperImage"> {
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
const DEFAULT_DRAIN_SECONDS = 15;
/** How long open connections may last after the drain time. */
const CLOSING_SECONDS = 285;
const DEFAULT_RESOURCES = { requests: { cpu: "100m", memory: "128Mi" }, limits: { memory: "1Gi" } };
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
  const { nodeSelector, tolerations, imagePullSecrets } = plan.parameters;
  const drainSeconds = plan.parameters.drainSeconds ?? DEFAULT_DRAIN_SECONDS;
  const files = Object.keys(identityFiles({ ca: "", cert: "", key: "" }, podSettings));
  const items = files.map((key) => ({ key, path: key.endsWith(".json") ? `sds/${key}` : key }));
  return {
    serviceAccountName: name,
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    terminationGracePeriodSeconds: drainSeconds + CLOSING_SECONDS,
    securityContext: {
      runAsNonRoot: true,
      runAsUser: USER,
      runAsGroup: USER,
      fsGroup: USER,
      seccompProfile: { type: "RuntimeDefault" },
    },
    nodeSelector,
    tolerations,
    imagePullSecrets: imagePullSecrets?.map((secret) => ({ name: secret })),
    topologySpreadConstraints: ["kubernetes.io/hostname", "topology.kubernetes.io/zone"].map(
      (topologyKey) => ({
        topologyKey,
        maxSkew: 1,
        whenUnsatisfiable: "ScheduleAnyway",
        labelSelector: { matchLabels: selector },
      }),
    ),
    containers: [
      envoyContainer(plan, podSettings, hasIdentity),
      ...(podSettings.helperImage ? [sidecar(podSettings, drainSeconds)] : []),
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
    concurrency,
    resources = DEFAULT_RESOURCES,
  } = parameters;
  const memoryLimit = parseQuantity(resources.limits?.memory) || undefined;
  const { bootstrap } = bootstrapOf(podSettings, owner.namespace, hasIdentity, memoryLimit);
  const drainSeconds = parameters.drainSeconds ?? DEFAULT_DRAIN_SECONDS;
  const preStop = podSettings.helperImage
    ? { httpGet: { path: "/shutdown", port: OWN_PORTS.shutdown } }
    : { sleep: { seconds: Math.max(drainSeconds, 1) } };
  return {
    name: "envoy",
    image,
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

/** The container keeps the name that administrators' patches refer to. */
function sidecar({ helperImage, anyAddress }: PodSettings, drainSeconds: number): Fields {
  const serving = [`--serve-address=${anyAddress}`, `--serve-port=${OWN_PORTS.shutdown}`];
  const drain = ["bulkhead", "envoy", "shutdown", `--drain-delay=${drainSeconds}s`, "--check-interval=1s"];
  return {
    name: "shutdown-manager",
    image: helperImage,
    command: ["bulkhead"],
    args: ["envoy", "sidecar", ...serving],
    // With a readiness probe, a busy sidecar would take a healthy Envoy out of its Service.
    startupProbe: { ...probe("/healthz", OWN_PORTS.shutdown), periodSeconds: 1, failureThreshold: 120 },
    lifecycle: { preStop: { exec: { command: drain } } },
    resources: { requests: { cpu: "50m", memory: "96Mi" }, limits: { memory: "256Mi" } },
    securityContext: SECURITY_CONTEXT,
    volumeMounts: [ADMIN_MOUNT],
  };
}

function probe(path: string, port: number): Fields {
  return { httpGet: { path, port }, periodSeconds: 2, timeoutSeconds: 5 };
}
