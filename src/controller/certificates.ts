import { X509Certificate } from "node:crypto";
import type { Settings } from "../config/index.ts";
import { isWorthLogging, type KubeContext, pause, retryDelay } from "../kube/index.ts";
import { type Identity, readIdentity } from "../pki/identity.ts";
import { errorMessage, UserError } from "../telemetry/index.ts";
import { Keyring } from "../xds/index.ts";

interface Source {
  fetch(): Promise<Identity>;
  /** In milliseconds. */
  readonly period: number;
}

const FILE_PERIOD = 2000;
const SECRET_PERIOD = 60_000;
const CHECKS_PER_LIFETIME = 20;

/** Loads this replica's certificates, and keeps reloading them. Returns undefined with `--insecure`. */
export async function openKeyring(
  settings: Settings,
  context: KubeContext,
  namespace: string,
): Promise<Keyring | undefined> {
  const source = await sourceOf(settings, context, namespace);
  if (!source) return undefined;
  const identity = await fetchFirst(source, context);
  const keyring = new Keyring(identity);
  noteExpiry(identity, context);
  void keepFresh(keyring, source, context);
  return keyring;
}

async function sourceOf(
  { xds: { tls, certgen }, isShadow }: Settings,
  { client }: KubeContext,
  namespace: string,
): Promise<Source | undefined> {
  if (tls) return { fetch: async () => readIdentity(tls), period: FILE_PERIOD };
  if (!certgen) return undefined;
  // Loaded late: it is large, and only this source needs it.
  const { ensureCertificates, readCertificates } = await import("../fleet/certificate-secrets.ts");
  return {
    fetch: () => (isShadow ? readCertificates : ensureCertificates)(client, { ...certgen, namespace }),
    period: Math.min(SECRET_PERIOD, certgen.lifetime / CHECKS_PER_LIFETIME),
  };
}

/** Retries while the API server is unavailable. A UserError is thrown at once. */
async function fetchFirst(source: Source, { logger, signal }: KubeContext): Promise<Identity> {
  for (let failures = 0; ; failures++) {
    try {
      return await source.fetch();
    } catch (cause) {
      if (cause instanceof UserError) throw cause;
      if (isWorthLogging(failures))
        logger.warn({ error: errorMessage(cause) }, "cannot get the xDS certificates; trying again");
      // Once stopping, nobody waits for the result any more.
      await (signal.aborted ? new Promise(() => undefined) : pause(retryDelay(failures), signal));
    }
  }
}

async function keepFresh(keyring: Keyring, source: Source, context: KubeContext): Promise<void> {
  const { logger, signal } = context;
  let failures = 0;
  for (await pause(source.period, signal); !signal.aborted; await pause(source.period, signal)) {
    try {
      const identity = await source.fetch();
      if (keyring.renew(identity)) logger.info("loaded new xDS certificates");
      noteExpiry(identity, context);
      failures = 0;
    } catch (cause) {
      if (isWorthLogging(failures++))
        logger.warn(
          { error: errorMessage(cause) },
          "cannot refresh the xDS certificates; keeping those in use",
        );
    }
  }
}

function noteExpiry({ cert }: Identity, { metrics }: KubeContext): void {
  metrics.certificateExpiry.set(Date.parse(new X509Certificate(cert).validTo) / 1000);
}
