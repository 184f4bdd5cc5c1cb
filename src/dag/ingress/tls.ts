import type { Ingress, ObjectMeta } from "../../api/index.ts";
import type { FieldPath, Problem, Termination } from "../../model/index.ts";
import type { Context } from "../context.ts";
import { Findings } from "../findings.ts";
import { readVersions } from "../hosts/tls-versions.ts";
import { ANNOTATIONS } from "../inputs/options.ts";
import { OF_SERVERS } from "../refs/secrets.ts";
import { CONTOUR } from "./annotations.ts";

/** A certificate that an Ingress offers for some hosts. */
export interface IngressTls {
  readonly at: FieldPath;
  readonly hosts: readonly string[];
  readonly termination: Termination | undefined;
  readonly problems: readonly Problem[];
}

export function secretReference(secretName: string, { annotations }: ObjectMeta): string {
  const namespace = annotations[`${CONTOUR}tls-cert-namespace`];
  return namespace && !secretName.includes("/") ? `${namespace}/${secretName}` : secretName;
}

export function readOffers({ metadata, tls }: Ingress, context: Context): IngressTls[] {
  return tls.map(({ hosts, secretName }, index) => {
    const findings = new Findings(["spec", "tls", index]);
    const offer = { at: findings.path, problems: findings.problems };
    if (!secretName || hosts.length === 0) {
      findings.warn(
        "TLSError/IgnoredField",
        "needs both hosts and secretName, since there is no default certificate",
      );
      return { ...offer, hosts: [], termination: undefined };
    }
    const version = (bound: string): [string | undefined, Findings] => {
      const name = `${CONTOUR}tls-${bound}-protocol-version`;
      return [metadata.annotations[name], new Findings([...ANNOTATIONS, name], findings.problems)];
    };
    const versions = readVersions(version("minimum"), version("maximum"), context);
    const keyPair = context.secrets.resolve(
      "keyPair",
      secretReference(secretName, metadata),
      context,
      findings.at("secretName"),
      OF_SERVERS,
    );
    return {
      ...offer,
      hosts,
      termination: keyPair && !findings.hasError ? { keyPairs: [keyPair], ...versions } : undefined,
    };
  });
}
