import type { Settings } from "../config/index.ts";
import { kinds, NOW, secretsOfSettings } from "../dag/index.ts";
import type { Intake } from "./intake.ts";

/** The time only decides whether a certificate is called expired. */
const CLOCK_PERIOD = 60_000;

/** Keeps the inputs that every API reads in step with the cluster, and those of HTTPProxy and Ingress. Resolves once all are listed. */
export function feedCore(intake: Intake, settings: Settings): Promise<unknown> {
  const { inputs } = intake.terms;
  const tick = (): void => intake.set(inputs.clock, NOW, Date.now());
  tick();
  setInterval(tick, CLOCK_PERIOD).unref();

  const secretsListed = intake.secrets.watch();
  intake.secrets.admit("the configuration", secretsOfSettings(settings), () => undefined);
  return Promise.all([
    secretsListed,
    intake.openOptional(kinds.extensionService),
    intake.openOptional(kinds.ingress),
    settings.routing.ingressClasses.length === 0 && intake.openOptional(kinds.ingressClass),
    intake.open(kinds.delegation),
    intake.open(kinds.service),
    intake.open(kinds.endpointSlice),
    intake.open(kinds.httpProxy),
    intake.openOptional(kinds.namespace, { metadataOnly: true }),
  ]);
}
