/* The keys of the Secrets that compiling an object may read. */
import {
  type ExtensionServiceSpec,
  type HTTPProxySpec,
  type Ingress,
  objectKey,
  type Specified,
} from "../../api/index.ts";
import type { Settings } from "../../config/index.ts";
import { secretReference } from "../ingress/tls.ts";
import { secretKey } from "../refs/secrets.ts";

function keysOf(references: readonly (string | undefined)[], namespace: string): string[] {
  return [...new Set(references.flatMap((reference) => (reference ? secretKey(reference, namespace) : [])))];
}

export function secretsNamedBy(
  { virtualhost: { tls, jwtProviders = [] } = {}, routes = [], tcpproxy }: HTTPProxySpec,
  namespace: string,
): string[] {
  const services = [...routes, tcpproxy].flatMap((owner) => owner?.services ?? []);
  const references = [
    tls?.secretName,
    tls?.clientValidation?.caSecret,
    tls?.clientValidation?.crlSecret,
    ...jwtProviders.flatMap(({ remoteJWKS: remote, localJWKS: local }) => [
      remote?.validation?.caSecret,
      local && objectKey(namespace, local.secretName),
    ]),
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
