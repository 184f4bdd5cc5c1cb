/* The xDS certificates as Secrets, under Contour's names. */
import { fieldsOf, readSecret, resources } from "../api/index.ts";
import type { CertgenSettings } from "../config/index.ts";
import { hasStatus, type KubeClient, pathOf } from "../kube/index.ts";
import type { Identity } from "../pki/identity.ts";
import { checkKeyPair } from "../pki/inspect.ts";
import type { KeyPair } from "../pki/issue.ts";
import { UserError } from "../telemetry/index.ts";
import { envoySubject, type Role, subjects, upToDateCa, upToDateIdentity } from "./certificates.ts";
import { inBase64 } from "./names.ts";

export interface SecretOptions extends CertgenSettings {
  readonly namespace: string;
  /** Replaces a Secret of the same name that somebody else made. */
  readonly overwrite?: boolean;
  /** Also keeps the CA's certificate in a Secret of its own, as `--secrets-format=legacy` asks. */
  readonly isLegacy?: boolean;
}

type Entries = Readonly<Record<string, string>>;

const MANAGED_LABEL = "bulkhead.dev/xds-certificate";
/** Enough to lose the race for each of the four Secrets. */
const ATTEMPTS = 5;

export function secretManifest(name: string, namespace: string, entries: Entries): Record<string, unknown> {
  const type = "tls.key" in entries ? "kubernetes.io/tls" : "Opaque";
  return {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name, namespace, labels: { [MANAGED_LABEL]: "true" } },
    type,
    data: inBase64(entries),
  };
}

export function identityEntries({ ca, cert, key }: Identity): Entries {
  return { "ca.crt": ca, "tls.crt": cert, "tls.key": key };
}

/** After a conflict, someone else wrote first. `ensure` then reads what they wrote, which will usually do. */
export async function retryOnConflict<Result>(ensure: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await ensure();
    } catch (cause) {
      if (!hasStatus(cause, 409) || attempt === ATTEMPTS) throw cause;
    }
  }
}

/** Creates or renews the certificates as needed, and returns the controller's identity. Safe to run concurrently. */
export function ensureCertificates(client: KubeClient, options: SecretOptions): Promise<Identity> {
  return retryOnConflict(async () => {
    const ca = await ensureCa(client, options, `bulkhead-ca${options.nameSuffix}`);
    await ensureIdentity(client, options, "envoy", ca);
    const identity = await ensureIdentity(client, options, "contour", ca);
    if (options.isLegacy)
      await ensureSecret(client, options, `cacert${options.nameSuffix}`, async () => ({
        "cacert.pem": ca.certificate,
      }));
    return identity;
  });
}

/** Reads the controller's identity as `certgen --kube` last stored it. */
export async function readCertificates(
  client: KubeClient,
  { namespace, nameSuffix }: SecretOptions,
): Promise<Identity> {
  const name = `contourcert${nameSuffix}`;
  const stored = await client.get(pathOf(resources.secret, namespace, name));
  if (stored) return identityIn(readSecret(stored).data);
  throw new UserError(
    `a shadow cannot make Secret ${namespace}/${name}; run: bulkhead certgen --kube --namespace ${namespace}`,
  );
}

/** Returns the certificate of a Gateway's Envoys: the current one, or a new one from the CA in the named Secret. */
export async function ensureFleetIdentity(
  client: KubeClient,
  options: Omit<SecretOptions, "nameSuffix"> & { readonly name: string },
  current: Entries | undefined,
  fleet: string,
): Promise<Identity> {
  const ca = await ensureCa(client, options, options.name);
  return upToDateIdentity(current && identityIn(current), envoySubject(fleet), ca, options.lifetime);
}

/** Throws the API server's 409 if someone else writes the Secret meanwhile. */
export async function ensureSecret(
  client: KubeClient,
  { namespace, overwrite }: Pick<SecretOptions, "namespace" | "overwrite">,
  name: string,
  upToDate: (current: Entries | undefined) => Promise<Entries>,
): Promise<Entries> {
  const path = pathOf(resources.secret, namespace, name);
  const stored = await client.get(path);
  const metadata = fieldsOf(fieldsOf(stored).metadata);
  const labels = fieldsOf(metadata.labels);
  if (stored && !labels[MANAGED_LABEL] && !overwrite) {
    throw new UserError(
      `Secret ${namespace}/${name} was not made by Bulkhead; delete it, or run certgen with --overwrite`,
    );
  }
  const current = stored && labels[MANAGED_LABEL] ? readSecret(stored).data : undefined;
  const entries = await upToDate(current);
  if (Object.entries(entries).every(([entry, pem]) => current?.[entry] === pem)) return entries;

  const body = secretManifest(name, namespace, entries);
  if (stored) body.metadata = { ...metadata, labels: { ...labels, [MANAGED_LABEL]: "true" } };
  await client.call({
    method: stored ? "PUT" : "POST",
    path: stored ? path : pathOf(resources.secret, namespace),
    body,
  });
  return entries;
}

async function ensureCa(
  client: KubeClient,
  options: Omit<SecretOptions, "nameSuffix">,
  name: string,
): Promise<KeyPair> {
  const entries = await ensureSecret(client, options, name, async (current) => {
    const pair = current && keyPairIn(current);
    // A new CA would cut off every Envoy until its Secret arrives, so that is left to a person.
    if (pair && !checkKeyPair(pair.certificate, pair.key).ok) {
      throw new UserError(
        `Secret ${options.namespace}/${name} is damaged; restore it, or delete it to get a new CA`,
      );
    }
    const { certificate, key } = await upToDateCa(pair, options.lifetime);
    return { "tls.crt": certificate, "tls.key": key };
  });
  return keyPairIn(entries);
}

async function ensureIdentity(
  client: KubeClient,
  options: SecretOptions,
  role: Role,
  ca: KeyPair,
): Promise<Identity> {
  const entries = await ensureSecret(client, options, `${role}cert${options.nameSuffix}`, async (current) =>
    identityEntries(
      await upToDateIdentity(current && identityIn(current), subjects[role], ca, options.lifetime),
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
