/* The self-signed certificate for the hosts of ingress-nginx's classes that have none. */
import { SELF_SIGNED } from "../dag/index.ts";
import { errorMessage } from "../telemetry/index.ts";
import type { Watches } from "./watches.ts";

const TEN_YEARS = 10 * 365 * 24 * 3_600_000;

/** It is kept in a Secret of our own namespace, so that every replica serves the same one. */
export async function loadSelfSigned(watches: Watches): Promise<void> {
  const { inputs, settings, ownNamespace: namespace } = watches.options;
  if (!settings.envoy.servesIngressNginx) return;
  const { client, logger } = watches.context;
  // Loaded late: they are large, and most installations do not need them.
  const [{ ensureSecret, retryOnConflict }, { createSelfSigned }] = await Promise.all([
    import("../fleet/certificate-secrets.ts"),
    import("../pki/issue.ts"),
  ]);
  const { certificate, key } = await createSelfSigned("Bulkhead default certificate", {
    dnsNames: ["ingress.local"],
    notAfter: new Date(Date.now() + TEN_YEARS),
  });
  const own = { "tls.crt": certificate, "tls.key": key };
  const name = `${settings.leaderElection.name}-default-certificate`;
  const store = (): Promise<Readonly<Record<string, string>>> =>
    ensureSecret(client, { namespace }, name, async (current) => current ?? own);
  const data = settings.isShadow
    ? own
    : await retryOnConflict(store).catch((cause) => {
        const details = { secret: `${namespace}/${name}`, error: errorMessage(cause) };
        logger.warn(details, "cannot store the default certificate, so this replica serves one of its own");
        return own;
      });
  watches.set(inputs.secrets, SELF_SIGNED, { type: "kubernetes.io/tls", data });
}
