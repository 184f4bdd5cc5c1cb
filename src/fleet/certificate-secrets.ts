/* The xDS certificates as Secrets, under Contour's names. */
import { readSecret, resources } from "../api/index.ts";
import { fieldsOf } from "../api/lenient.ts";
import type { CertgenSettings } from "../config/index.ts";
import { hasStatus, type KubeClient, pathOf } from "../kube/index.ts";
import type { Identity } from "../pki/identity.ts";
import { checkKeyPair } from "../pki/inspect.ts";
import type { KeyPair } from "../pki/issue.ts";
import { UserError } from "../telemetry/index.ts";
import { envoySubject, type Role, subjects, upToDateAuthority, upToDateIdentity } from "./certificates.ts";

export interface SecretTerms extends CertgenSettings {
  readonly namespace: string;
  /** Replaces a Secret of the same name that somebody else made. */
  readonly overwrite?: boolean;
}

type Entries = Readonly<Record<string, string>>;

const MARK = "bulkhead.dev/xds-certificate";
const ATTEMPTS = 5;

export function secretManifest(name: string, namespace: string, entries: Entries): Record<string, unknown> {
  const data = Object.fromEntries(
    Object.entries(entries).map(([entry, pem]) => [entry, Buffer.from(pem).toString("base64")]),
  );
  const type = "tls.key" in entries ? "kubernetes.io/tls" : "Opaque";
  return {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name, namespace, labels: { [MARK]: "true" } },
    type,
    data,
  };
}

export function identityEntries({ ca, cert, key }: Identity): Entries {
  return { "ca.crt": ca, "tls.crt": cert, "tls.key": key };
}

/** Makes or renews whatever needs it, and gives the controller's identity. Any number may run at once. */
export async function keepCertificates(client: KubeClient, terms: SecretTerms): Promise<Identity> {
  for (let attempt = 1; ; attempt++) {
    try {
      const authority = await keepAuthority(client, terms, `bulkhead-ca${terms.nameSuffix}`);
      await keepIdentity(client, terms, "envoy", authority);
      return await keepIdentity(client, terms, "contour", authority);
    } catch (cause) {
      // Someone else wrote first, and what they wrote will do.
      if (!hasStatus(cause, 409) || attempt === ATTEMPTS) throw cause;
    }
  }
}

/** Gives the controller's identity as `certgen --kube` last stored it. */
export async function readCertificates(
  client: KubeClient,
  { namespace, nameSuffix }: SecretTerms,
): Promise<Identity> {
  const name = `contourcert${nameSuffix}`;
  const stored = await client.get(pathOf(resources.secret, namespace, name));
  if (stored) return identityIn(readSecret(stored).data);
  throw new UserError(
    `a shadow cannot make Secret ${namespace}/${name}; run: bulkhead certgen --kube --namespace ${namespace}`,
  );
}

/** Gives the certificate of a Gateway's Envoys: the current one, or a new one from the authority in the named Secret. */
export async function keepFleetIdentity(
  client: KubeClient,
  terms: Omit<SecretTerms, "nameSuffix"> & { readonly name: string },
  current: Entries | undefined,
  fleet: string,
): Promise<Identity> {
  const authority = await keepAuthority(client, terms, terms.name);
  return upToDateIdentity(current && identityIn(current), envoySubject(fleet), authority, terms.lifetime);
}

export async function keepSecret(
  client: KubeClient,
  { namespace, overwrite }: Pick<SecretTerms, "namespace" | "overwrite">,
  name: string,
  upToDate: (current: Entries | undefined) => Promise<Entries>,
): Promise<Entries> {
  const path = pathOf(resources.secret, namespace, name);
  const stored = await client.get(path);
  const metadata = fieldsOf(fieldsOf(stored).metadata);
  const labels = fieldsOf(metadata.labels);
  if (stored && !labels[MARK] && !overwrite) {
    throw new UserError(
      `Secret ${namespace}/${name} was not made by Bulkhead; delete it, or run certgen with --overwrite`,
    );
  }
  const current = stored && labels[MARK] ? readSecret(stored).data : undefined;
  const entries = await upToDate(current);
  if (Object.entries(entries).every(([entry, pem]) => current?.[entry] === pem)) return entries;

  const body = secretManifest(name, namespace, entries);
  if (stored) body.metadata = { ...metadata, labels: { ...labels, [MARK]: "true" } };
  await client.call({
    method: stored ? "PUT" : "POST",
    path: stored ? path : pathOf(resources.secret, namespace),
    body,
  });
  return entries;
}

async function keepAuthority(
  client: KubeClient,
  terms: Omit<SecretTerms, "nameSuffix">,
  name: string,
): Promise<KeyPair> {
  const entries = await keepSecret(client, terms, name, async (current) => {
    const pair = current && keyPairIn(current);
    // A new authority would cut off every Envoy until its Secret arrives, so that is left to a person.
    if (pair && !checkKeyPair(pair.certificate, pair.key).ok) {
      throw new UserError(
        `Secret ${terms.namespace}/${name} is damaged; restore it, or delete it to get a new authority`,
      );
    }
    const { certificate, key } = await upToDateAuthority(pair, terms.lifetime);
    return { "tls.crt": certificate, "tls.key": key };
  });
  return keyPairIn(entries);
}

async function keepIdentity(
  client: KubeClient,
  terms: SecretTerms,
  role: Role,
  authority: KeyPair,
): Promise<Identity> {
  const entries = await keepSecret(client, terms, `${role}cert${terms.nameSuffix}`, async (current) =>
    identityEntries(
      await upToDateIdentity(current && identityIn(current), subjects[role], authority, terms.lifetime),
    ),
  );
  return identityIn(entries);
}

function keyPairIn(entries: Entries): KeyPair {
  return { certificate: entries["tls.crt"] ?? "", key: entries["tls.key"] ?? "" };
}

function identityIn(entries: Entries): Identity {
  const { certificate: cert, key } = keyPairIn(entries);
  return { ca: entries["ca.crt"] ?? "", cert, key };
}
