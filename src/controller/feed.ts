import type { Settings } from "../config/index.ts";
import { kinds, NOW, secretsOfSettings } from "../dag/index.ts";
import type { Watches } from "./watches.ts";

/** The time only decides whether a certificate is reported as expired. */
const CLOCK_PERIOD = 60_000;

/** Keeps the inputs that every API reads in step with the cluster, and those of HTTPProxy and Ingress. Resolves once all are listed. */
export function feedCore(watches: Watches, settings: Settings): Promise<unknown> {
  const { inputs } = watches.options;
  const tick = (): void => watches.set(inputs.clock, NOW, Date.now());
  tick();
  setInterval(tick, CLOCK_PERIOD).unref();

  const secretsListed = watches.secrets.watch();
  watches.secrets.admit("the configuration", secretsOfSettings(settings), () => undefined);
  return Promise.all([
    secretsListed,
    watches.openOptional(kinds.extensionService),
    watches.openOptional(kinds.ingress),
    settings.routing.ingressClasses.length === 0 && watches.openOptional(kinds.ingressClass),
    watches.open(kinds.delegation),
    watches.open(kinds.service),
    watches.open(kinds.endpointSlice),
    watches.open(kinds.httpProxy),
    watches.openOptional(kinds.namespace, { metadataOnly: true }),
  ]);
}
