/* The keys of the Secrets that compiling an object may read. */
import type { ExtensionServiceSpec, HTTPProxySpec, Ingress, Specified } from "../../api/index.ts";
import type { Settings } from "../../config/index.ts";
import { secretReference } from "../ingress/tls.ts";
import { secretsOfPolicies } from "../policy/index.ts";
import { secretKey } from "../refs/secrets.ts";

function keysOf(references: readonly (string | undefined)[], namespace: string): string[] {
  return [...new Set(references.flatMap((reference) => (reference ? secretKey(reference, namespace) : [])))];
}

export function secretsNamedBy(
  { virtualhost = {}, routes = [], tcpproxy }: HTTPProxySpec,
  namespace: string,
): string[] {
  const { tls } = virtualhost;
  const services = [...routes, tcpproxy].flatMap((owner) => owner?.services ?? []);
  const references = [
    tls?.secretName,
    tls?.clientValidation?.caSecret,
    tls?.clientValidation?.crlSecret,
    ...[virtualhost, ...routes].flatMap((spec) => secretsOfPolicies(spec, namespace)),
    ...services.map(({ validation }) => validation?.caSecret),
  ];
  return keysOf(references, namespace);
}

export function secretsOfIngress({ metadata, tls }: Ingress): string[] {
  return keysOf(
    tls.map(({ secretName }) => secretName && secretReference(secretName, metadata)),
    metadata.namespace,
  );
}

export function secretsOfExtension({ metadata, spec }: Specified<ExtensionServiceSpec>): string[] {
  return keysOf([spec.validation?.caSecret], metadata.namespace);
}

export function secretsOfSettings({ routing }: Settings): string[] {
  return keysOf([routing.fallbackCertificate, routing.clientCertificate], "");
}
