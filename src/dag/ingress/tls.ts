import type { Ingress, ObjectMeta } from "../../api/index.ts";
import type { FieldPath, Problem, Termination } from "../../model/index.ts";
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
    if (!secretName || hosts.length === 0) {
      findings.warn(
        "TLSError/IgnoredField",
        "needs both hosts and secretName, since there is no default certificate",
      );
      return { ...entry, hosts: [], termination: undefined };
    }
    const version = (bound: "minimum" | "maximum"): [string | undefined, Findings] => {
      const name = TLS_ANNOTATIONS[bound];
      return [metadata.annotations[name], new Findings([...ANNOTATIONS, name], findings.problems)];
    };
    const versions = readVersions(version("minimum"), version("maximum"), context);
    const keyPair = context.secrets.resolve(
      "keyPair",
      secretReference(secretName, metadata),
      context,
      findings.at("secretName"),
      SERVER_CERTIFICATE_REASONS,
    );
    return {
      ...entry,
      hosts,
      termination: keyPair && !findings.hasError ? { keyPairs: [keyPair], ...versions } : undefined,
    };
  });
}
