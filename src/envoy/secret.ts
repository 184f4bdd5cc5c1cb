import type { KeyPair, Termination, UpstreamTls } from "../model/index.ts";
import { encode } from "../proto/index.ts";
import { createResource, type Resource, type ResourceName, resourceMessages } from "../proto/resource.ts";

// These names say nothing of the content, so a renewal changes no listener or cluster and drains nothing.

// Envoy blames a bad authority on whichever secret came last. So a key pair has another name beside each authority, and its other users are spared.
export function keyPairName(secret: string, beside: string | undefined): string {
  return beside ? `${secret}/beside/${beside}/tls` : `${secret}/tls`;
}

export function authorityName(secret: string): string {
  return `${secret}/ca`;
}

/** A secret that something needs, with its key in the model. */
export interface SecretUse extends ResourceName {
  readonly key: string;
  readonly isAuthority: boolean;
}

export function secretsOfTermination(termination: Termination | undefined): SecretUse[] {
  return termination ? uses(termination.keyPairs, termination.clientValidation?.ca) : [];
}

export function secretsOfUpstream(tls: UpstreamTls | undefined): SecretUse[] {
  return tls ? uses(tls.clientKeyPair ? [tls.clientKeyPair] : [], tls.validation?.ca) : [];
}

function uses(keyPairs: readonly string[], authority: string | undefined): SecretUse[] {
  const type = "secret";
  const own = keyPairs.map(
    (key): SecretUse => ({ type, name: keyPairName(key, authority), key, isAuthority: false }),
  );
  return authority
    ? [...own, { type, name: authorityName(authority), key: authority, isAuthority: true }]
    : own;
}

export function keyPairSecret(name: string, { chain, key }: KeyPair): Resource {
  const tls_certificate = {
    certificate_chain: { inline_string: chain },
    private_key: { inline_string: key },
  };
  return createResource("secret", name, encode(resourceMessages.secret, { name, tls_certificate }));
}

/** Where Envoy's images keep the public authorities. */
const SYSTEM_BUNDLE = "/etc/ssl/certs/ca-certificates.crt";

/** Without a bundle, it trusts what Envoy's machine does. */
export function authoritySecret(name: string, bundle: string | undefined): Resource {
  const validation_context = {
    trusted_ca: bundle === undefined ? { filename: SYSTEM_BUNDLE } : { inline_string: bundle },
  };
  return createResource("secret", name, encode(resourceMessages.secret, { name, validation_context }));
}
