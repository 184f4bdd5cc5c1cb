import type { KeyPair } from "../model/index.ts";
import { encode } from "../proto/index.ts";
import { createResource, type Resource, resourceMessages } from "../proto/resource.ts";

// These names say nothing of the content, so a renewal changes no listener or cluster and drains nothing.

export function keyPairName(secret: string): string {
  return `${secret}/tls`;
}

export function authorityName(secret: string): string {
  return `${secret}/ca`;
}

export function keyPairSecret(name: string, { chain, key }: KeyPair): Resource {
  const tls_certificate = {
    certificate_chain: { inline_string: chain },
    private_key: { inline_string: key },
  };
  return createResource("secret", name, encode(resourceMessages.secret, { name, tls_certificate }));
}

export function authoritySecret(name: string, bundle: string): Resource {
  const validation_context = { trusted_ca: { inline_string: bundle } };
  return createResource("secret", name, encode(resourceMessages.secret, { name, validation_context }));
}
