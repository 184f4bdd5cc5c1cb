import type { KeyPair, Route, Termination, UpstreamTls, UpstreamValidation } from "../model/index.ts";
import { secretsOfSession } from "../model/index.ts";
import { encode } from "../proto/index.ts";
import { createResource, type Resource, type ResourceName, resourceMessages } from "../proto/resource.ts";

// A key pair's name does not depend on its content, so a renewal changes no listener or cluster and drains nothing.

// Envoy blames an invalid CA on whichever secret arrived last. So a key pair gets a separate name for each CA that it is used
// with.
export function keyPairName(secret: string, ca: string | undefined): string {
  return ca ? `${secret}/beside/${ca}/tls` : `${secret}/tls`;
}

export function caName(secret: string): string {
  return `${secret}/ca`;
}

/**
 * An upstream's CA is named after its content. The cluster then changes with it, which drains its connection pools,
 * and the new cluster cannot connect before it has the new CA.
 */
export function versionedCa({ ca, caVersion }: UpstreamValidation): string {
  return caVersion ? `${ca}@${caVersion}` : ca;
}

/** An SDS secret, with its key in the model. */
export interface SecretUse extends ResourceName {
  readonly key: string;
  readonly kind: "keyPair" | "ca" | "generic";
}

export function secretsOfTermination(termination: Termination | undefined): SecretUse[] {
  return termination ? uses(termination.keyPairs, termination.clientValidation?.ca) : [];
}

export function secretsOfUpstream(tls: UpstreamTls | undefined): SecretUse[] {
  const { clientKeyPair, validation } = tls ?? {};
  return uses(clientKeyPair ? [clientKeyPair] : [], validation?.ca, validation && versionedCa(validation));
}

export function secretsOfRoute({ policy: { oidcSession } }: Route): readonly SecretUse[] {
  const keys = oidcSession ? Object.values(secretsOfSession(oidcSession)) : [];
  return keys.map((key) => ({ type: "secret", name: key, key, kind: "generic" }));
}

function uses(keyPairs: readonly string[], ca: string | undefined, caAs = ca): SecretUse[] {
  const type = "secret";
  const own = keyPairs.map(
    (key): SecretUse => ({ type, name: keyPairName(key, caAs), key, kind: "keyPair" }),
  );
  return ca && caAs ? [...own, { type, name: caName(caAs), key: ca, kind: "ca" }] : own;
}

export function keyPairSecret(name: string, { chain, key }: KeyPair): Resource {
  const tls_certificate = {
    certificate_chain: { inline_string: chain },
    private_key: { inline_string: key },
  };
  return createResource("secret", name, encode(resourceMessages.secret, { name, tls_certificate }));
}

export function genericSecret(name: string, value: string): Resource {
  const generic_secret = { secret: { inline_string: value } };
  return createResource("secret", name, encode(resourceMessages.secret, { name, generic_secret }));
}

/** Where Envoy's images keep the public CAs. */
const SYSTEM_BUNDLE = "/etc/ssl/certs/ca-certificates.crt";

/** Without a bundle, Envoy trusts the CAs of its machine. */
export function caSecret(name: string, bundle: string | undefined): Resource {
  const validation_context = {
    trusted_ca: bundle === undefined ? { filename: SYSTEM_BUNDLE } : { inline_string: bundle },
  };
  return createResource("secret", name, encode(resourceMessages.secret, { name, validation_context }));
}
