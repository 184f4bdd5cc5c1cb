/* Compiles Ingresses as `serve` would. The new objects are written from that, so they follow whatever an annotation does. */
import { configMapKey, readIngress, type Service } from "../../../api/index.ts";
import { type Fields, fieldsOf } from "../../../api/lenient.ts";
import type { Settings } from "../../../config/index.ts";
import { NGINX_PREFIX } from "../../../dag/ingress/nginx/family.ts";
import { DIFFERS } from "../../../dag/ingress/nginx/reader.ts";
import { ANNOTATIONS } from "../../../dag/inputs/options.ts";
import { isError, type ObjectId, type Problem } from "../../../model/index.ts";
import type { DryRun } from "../../dry-run/dry-run.ts";
import { loadFiles, withPlaceholders } from "../../dry-run/index.ts";
import type { Manifest } from "../../manifests/index.ts";
import { statusesIn } from "../../view.ts";
import { annotationsOf, asManifest, type Original, warnOfCertManager } from "../converted.ts";
import { rowAt, wasForIngressNginx } from "../ingress-nginx.ts";
import { DEFAULTS_NOT_CARRIED } from "./nginx-defaults.ts";

/** Every Ingress gets one of these in place of its own class. */
const [PLAIN, NGINX] = ["bulkhead", "nginx"];

/** It shows in the routes only while a Service has no Pods. */
const DEFAULT_BACKEND = `${NGINX_PREFIX}default-backend`;

/** Whatever is missing from the files is assumed to exist, but for a ConfigMap: its content would be lost. */
export function compile(manifests: readonly Manifest[], settings: Settings): DryRun {
  const loaded = loadFiles({ manifests: [...manifests], findings: [] }, { settings, namespace: undefined });
  const { dryRun } = loaded;
  for (const key of dryRun.namedSecrets)
    if (!key.startsWith(configMapKey("")) && !dryRun.inputs.secrets.get(key)) dryRun.assumeSecret(key);
  withPlaceholders(loaded);
  for (const [key, service] of [...dryRun.inputs.services.entries()]) dryRun.put(sliceFor(key, service));
  return dryRun.settle();
}

/** The routes must be those for Services that have Pods: a canary without any would be left out. */
function sliceFor(key: string, { ports }: Service): Fields {
  const [namespace, name] = key.split("/");
  return {
    kind: "EndpointSlice",
    metadata: { namespace, name, labels: { "kubernetes.io/service-name": name } },
    addressType: "IPv4",
    ports: ports.map((port) => ({ name: port.name, port: 80 })),
    endpoints: [{ addresses: ["192.0.2.1"], conditions: { ready: true } }],
  };
}

/** `others` are the objects that the Ingresses may refer to. */
export function compileIngresses(
  originals: ReadonlyMap<ObjectId, Original>,
  others: readonly Manifest[],
  settings: Settings,
): DryRun {
  const { routing, envoy } = settings;
  const ingressNginx = { ...routing.ingressNginx, classes: [NGINX], allowSnippets: true };
  const dryRun = compile([...others, ...[...originals.values()].map((one) => inOurClass(one, settings))], {
    ...settings,
    routing: { ...routing, ingressClasses: [PLAIN], ingressNginx },
    envoy: { ...envoy, servesIngressNginx: true },
  });
  for (const { id, problems } of statusesIn(dryRun)) {
    const original = originals.get(id);
    if (original) for (const problem of problems) report(problem, original);
  }
  for (const original of originals.values()) {
    warnOfCertManager(original, "HTTPRoutes");
    if (annotationsOf(original)[DEFAULT_BACKEND] && wasForIngressNginx(readIngress(original.raw), settings))
      original.fail(
        [...ANNOTATIONS, DEFAULT_BACKEND],
        "cannot be carried over for a Service that has no Pods, whose requests get 503",
      );
  }
  const ofNginx = [...originals.values()].find(({ raw }) => wasForIngressNginx(readIngress(raw), settings));
  if (ofNginx) reportClass(ofNginx, dryRun);
  return dryRun;
}

/** What holds for the whole class is reported once, on one of its Ingresses. */
function reportClass(original: Original, { settings, inputs }: DryRun): void {
  const { configMap } = settings.routing.ingressNginx;
  original.warn(
    [],
    `on a Gateway, it and the others of its class differ from ingress-nginx: ${DEFAULTS_NOT_CARRIED}`,
  );
  if (!configMap)
    original.warn(
      [],
      "ingress-nginx's ConfigMap is not read, so any source ranges, global-auth-url or defaults in it are not carried over",
      "give it, and a --config-path with ingressNginx.configMap",
    );
  else if (!inputs.secrets.get(configMapKey(configMap)))
    original.fail(
      [],
      `ingress-nginx's ConfigMap ${configMap} is not among the files, and may control access`,
    );
}

function inOurClass(original: Original, settings: Settings): Manifest {
  const { raw } = original;
  const annotations = Object.entries(annotationsOf(original)).filter(
    ([key]) => !key.endsWith("/ingress.class"),
  );
  const ingressClassName = wasForIngressNginx(readIngress(raw), settings) ? NGINX : PLAIN;
  const metadata = { ...fieldsOf(raw.metadata), annotations: Object.fromEntries(annotations) };
  return asManifest({
    ...raw,
    apiVersion: "networking.k8s.io/v1",
    metadata,
    spec: { ...fieldsOf(raw.spec), ingressClassName },
  });
}

/** What Bulkhead does not do for the Ingress is not in the new objects either. */
function report(problem: Problem, original: Original): void {
  const { at, code, message } = problem;
  const isLost = isError(problem) || (rowAt(at)?.support === "notServed" && code !== DIFFERS);
  if (isLost) original.fail(at, message);
  else original.warn(at, message);
}
