/* The Secrets and ConfigMaps that must be read before an object enters the graph. */
import type {
  BackendTlsPolicySpec,
  GatewaySpec,
  ListenerSetSpec,
  ObjectReference,
  Specified,
} from "../../api/index.ts";
import { storedKey } from "../refs/certificate-refs.ts";

export function secretsOfGateway({ metadata, spec }: Specified<GatewaySpec>): string[] {
  const { backend, frontend } = spec.tls ?? {};
  const validations = [frontend?.default, ...(frontend?.perPort.map(({ tls }) => tls) ?? [])];
  return keysOf(metadata.namespace, [
    ...certificatesOf(spec),
    ...(backend?.clientCertificateRef ? [backend.clientCertificateRef] : []),
    ...validations.flatMap((tls) => tls?.validation?.caCertificateRefs ?? []),
  ]);
}

export function secretsOfListenerSet({ metadata, spec }: Specified<ListenerSetSpec>): string[] {
  return keysOf(metadata.namespace, certificatesOf(spec));
}

export function secretsOfBackendTls({ metadata, spec }: Specified<BackendTlsPolicySpec>): string[] {
  return keysOf(metadata.namespace, spec.validation.caCertificateRefs);
}

function certificatesOf({ listeners }: Pick<GatewaySpec, "listeners">): ObjectReference[] {
  return listeners.flatMap(({ tls }) => tls?.certificateRefs ?? []);
}

function keysOf(namespace: string, targets: readonly ObjectReference[]): string[] {
  return [...new Set(targets.flatMap((target) => storedKey(target, namespace) ?? []))];
}
