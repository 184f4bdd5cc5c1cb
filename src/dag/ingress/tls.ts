import type { Ingress, ObjectMeta } from "../../api/index.ts";
import {
  broaderNames,
  type FieldPath,
  isWildcard,
  type Problem,
  type Termination,
  warning,
} from "../../model/index.ts";
import type { Context } from "../context.ts";
import { Findings } from "../findings.ts";
import { readVersions } from "../hosts/tls-versions.ts";
import { ANNOTATIONS } from "../inputs/options.ts";
import { SERVER_CERTIFICATE_REASONS, secretKeys } from "../refs/secrets.ts";
import { CONTOUR } from "./parser.ts";

/** One entry of an Ingress's `spec.tls`. */
export interface IngressTls {
  readonly at: FieldPath;
  readonly hosts: readonly string[];
  readonly termination: Termination | undefined;
  readonly problems: readonly Problem[];
  /** It lists no hosts, so `hosts` are the names in its certificate. */
  readonly isImplied: boolean;
}

export const TLS_ANNOTATIONS = {
  minimum: `${CONTOUR}tls-minimum-protocol-version`,
  maximum: `${CONTOUR}tls-maximum-protocol-version`,
  namespace: `${CONTOUR}tls-cert-namespace`,
};

export function secretReference(secretName: string, { annotations }: ObjectMeta): string {
  const namespace = annotations[TLS_ANNOTATIONS.namespace];
  return namespace && !secretName.includes("/") ? `${namespace}/${secretName}` : secretName;
}

export function secretsOfIngress({ metadata, tls }: Ingress): string[] {
  return secretKeys(
    tls.map(({ secretName }) => secretName && secretReference(secretName, metadata)),
    metadata.namespace,
  );
}

export function readTlsEntries({ metadata, tls }: Ingress, context: Context): IngressTls[] {
  return tls.map(({ hosts, secretName }, index) => {
    const findings = new Findings(["spec", "tls", index]);
    const entry = { at: findings.path, problems: findings.problems };
    const reference = secretName ? secretReference(secretName, metadata) : fallbackCertificate(context);
    if (!reference) {
      findings.warn(
        "TLSError/IgnoredField",
        "needs a secretName, since no fallback certificate is delegated to this namespace",
      );
      return { ...entry, hosts: [], termination: undefined, isImplied: false };
    }
    const version = (bound: "minimum" | "maximum"): [string | undefined, Findings] => {
      const name = TLS_ANNOTATIONS[bound];
      return [metadata.annotations[name], new Findings([...ANNOTATIONS, name], findings.problems)];
    };
    const versions = readVersions(version("minimum"), version("maximum"), context);
    const keyPair = resolveKeyPair(reference, context, findings.at("secretName"));
    const isImplied = hosts.length === 0;
    return {
      ...entry,
      hosts: (isImplied && keyPair && context.read(context.secrets.dnsNames, keyPair)) || hosts,
      termination: keyPair && !findings.hasError ? { keyPairs: [keyPair], ...versions } : undefined,
      isImplied,
    };
  });
}

export function resolveKeyPair(reference: string, context: Context, findings: Findings): string | undefined {
  return context.secrets.resolve("keyPair", reference, context, findings, SERVER_CERTIFICATE_REASONS);
}

function fallbackCertificate(context: Context): string | undefined {
  const reference = context.settings.routing.fallbackCertificate;
  return reference && resolveKeyPair(reference, context, new Findings([]));
}

export interface TlsOfHosts {
  readonly byHost: ReadonlyMap<string, IngressTls>;
  /** The wildcards that give a certificate to a narrower host of the rules. */
  readonly usedWildcards: ReadonlySet<string>;
}

/** A rule's host gets the entry that lists it, else one whose wildcard covers it, else one that lists no hosts. */
export function assignTls(entries: readonly IngressTls[], ruleHosts: readonly string[]): TlsOfHosts {
  const listed = byName(entries.filter(({ isImplied }) => !isImplied));
  const implied = entries.filter(({ isImplied }) => isImplied);
  const certified = byName(implied);
  const forAnyHost = implied.find(({ termination }) => termination) ?? implied[0];
  // A filter chain for every SNI would be offered for other namespaces' names, so the certificate's names stand in.
  const byHost = new Map(ruleHosts.length > 0 ? listed : [...certified, ...listed]);
  const usedWildcards = new Set<string>();
  for (const host of ruleHosts) {
    const [wildcard = ""] = isWildcard(host) ? [] : broaderNames(host);
    if (listed.has(wildcard)) usedWildcards.add(wildcard);
    const entry = listed.get(wildcard) ?? certified.get(host) ?? certified.get(wildcard) ?? forAnyHost;
    if (entry && !listed.has(host)) byHost.set(host, { ...entry, isImplied: true });
  }
  return { byHost, usedWildcards };
}

/** Warns of the working entries that list no hosts and found none. */
export function unusedEntries(entries: readonly IngressTls[], { byHost }: TlsOfHosts): Problem[] {
  const used = new Set([...byHost.values()].map(({ at }) => at));
  return entries
    .filter(({ isImplied, termination, at }) => isImplied && termination && !used.has(at))
    .map(({ at }) =>
      warning("TLSError/IgnoredField", at, "serves no host; list the certificate's names in hosts"),
    );
}

/** For each host, the last valid entry, or else the first. */
function byName(entries: readonly IngressTls[]): Map<string, IngressTls> {
  const best = new Map<string, IngressTls>();
  for (const entry of entries)
    for (const host of entry.hosts) if (entry.termination || !best.has(host)) best.set(host, entry);
  return best;
}
