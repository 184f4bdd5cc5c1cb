/* The configuration with which Bulkhead does what one installation of ingress-nginx does. */
import { type Fields, fieldsOf, objectKey, readMeta } from "../../../api/index.ts";
import { parseAllowedUrl } from "../../../config/allowed-urls.ts";
import { streamServiceKeys } from "../../../dag/index.ts";
import type { Problem } from "../../../model/index.ts";
import type { DryRun } from "../../dry-run/dry-run.ts";
import { referencesOf } from "../../dry-run/references.ts";
import { type Finding, findingOn } from "../../finding.ts";
import { type Installation, isOn } from "./installations.ts";

/** Each of these flags and keys names an object as `namespace/name`. */
const KEYS_BY_FLAG = {
  configmap: "configMap",
  "tcp-services-configmap": "tcpServices",
  "udp-services-configmap": "udpServices",
  "default-backend-service": "defaultBackend",
  "default-ssl-certificate": "defaultCertificate",
};
const REFERENCE = /^([a-z0-9][-a-z0-9]*)\/([a-z0-9][-.a-z0-9]*)$/;
const ANNOTATION_PREFIX = "nginx.ingress.kubernetes.io";

/** The part that follows from the installation's flags, and from what its Ingresses have. */
export function configurationOf(
  { workload, classes, flags }: Installation,
  ingresses: readonly Fields[],
  dryRun: DryRun,
): Fields {
  const references = Object.entries(KEYS_BY_FLAG).flatMap(([flag, key]) => {
    const [, namespace, name] = REFERENCE.exec(flags.get(flag) ?? "") ?? [];
    return name ? [[key, { namespace, name }]] : [];
  });
  return {
    ingressNginx: {
      classes,
      mode: "beside",
      ...Object.fromEntries(references),
      ...(ingresses.some(hasSnippet) && { allowSnippets: true }),
      ...(workload && !isOn(flags, "enable-ssl-passthrough") && { sslPassthrough: false }),
    },
    ...(ingresses.some((ingress) => leadsToExternalName(ingress, dryRun)) && {
      enableExternalNameService: true,
    }),
  };
}

/** The part that follows from the problems which the Ingresses have without it. */
export function limitsFor(problems: readonly Problem[]): Fields {
  const urls = [...new Set(problems.flatMap(({ urlToAllow }) => urlToAllow ?? []))].filter(parseAllowedUrl);
  return urls.length > 0 ? { limits: { allowedURLs: urls.sort() } } : {};
}

/** The ports that Envoy's Service needs for tcp-services and udp-services. */
export function servicePortsIn(dryRun: DryRun): Record<"tcpPorts" | "udpPorts", number[]> {
  return { tcpPorts: streamServiceKeys("TCP", dryRun), udpPorts: streamServiceKeys("UDP", dryRun) };
}

function hasSnippet(ingress: Fields): boolean {
  return Object.keys(readMeta(ingress).annotations).some((name) =>
    /\/(configuration|server|auth)-snippet$/.test(name),
  );
}

function leadsToExternalName(ingress: Fields, { objects }: DryRun): boolean {
  const { namespace, name } = readMeta(ingress);
  const from = { id: `Ingress/${objectKey(namespace, name)}`, kind: "Ingress", stored: ingress };
  return referencesOf(from).some(({ target }) => fieldsOf(objects.get(target)?.spec).type === "ExternalName");
}

/** The prefix of its annotations, if that is not the one that we read. */
export function otherPrefixOf({ flags }: Installation): string | undefined {
  const prefix = flags.get("annotations-prefix");
  return prefix === ANNOTATION_PREFIX ? undefined : prefix;
}

/** Flags that change what a request gets, and have no key. Each with what to do instead. */
const UNSERVED_FLAGS = {
  "watch-namespace": "give Bulkhead --watch-namespaces, or it serves this class in every namespace",
  "watch-namespace-selector": "give Bulkhead --watch-namespaces, or it serves this class in every namespace",
  "disable-catch-all": "Bulkhead serves rules with no host; hosts.ungranted can deny them",
  "disable-svc-external-name": "leave enableExternalNameService out",
};

export function findingsOnFlags(installation: Installation): Finding[] {
  const { workload, flags } = installation;
  if (!workload) return [];
  const finding = (
    flag: string,
    message: string,
    suggestion: string,
    severity: Finding["severity"] = "warning",
  ): Finding =>
    findingOn({ id: workload }, [], {
      severity,
      code: "Migration/Flag",
      message: `--${flag} ${message}`,
      suggestion,
    });
  const prefix = otherPrefixOf(installation);
  return [
    ...Object.entries(UNSERVED_FLAGS).flatMap(([flag, advice]) =>
      flags.get(flag) && flags.get(flag) !== "false"
        ? finding(flag, "has no key in the configuration", advice)
        : [],
    ),
    ...Object.entries(KEYS_BY_FLAG).flatMap(([flag, key]) =>
      flags.get(flag) && !REFERENCE.test(flags.get(flag) ?? "")
        ? finding(flag, "cannot be read as namespace/name", `set ingressNginx.${key} yourself`)
        : [],
    ),
    ...(prefix
      ? [
          finding(
            "annotations-prefix",
            `is ${prefix}, and Bulkhead reads no annotation under that, not even one that controls access`,
            `write each annotation under ${ANNOTATION_PREFIX} too`,
            "error",
          ),
        ]
      : []),
  ];
}
