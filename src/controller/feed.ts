import {
  readDelegation,
  readEndpointSlice,
  readHTTPProxy,
  readLabels,
  readService,
  resources,
} from "../api/index.ts";
import { NOW, secretsNamedBy } from "../dag/index.ts";
import { bareName, type Intake } from "./intake.ts";

/** The time only decides whether a certificate is called expired. */
const CLOCK_PERIOD = 60_000;

/** Keeps the inputs that every API reads in step with the cluster, and those of HTTPProxy. Resolves once all are listed. */
export function feedCore(intake: Intake): Promise<unknown> {
  const { inputs } = intake.terms;
  const tick = (): void => intake.set(inputs.clock, NOW, Date.now());
  tick();
  setInterval(tick, CLOCK_PERIOD).unref();

  return Promise.all([
    intake.secrets.watch(),
    intake.open({ type: resources.delegation, input: inputs.delegations, read: readDelegation }),
    intake.open({ type: resources.service, input: inputs.services, read: readService }),
    intake.open({ type: resources.endpointSlice, input: inputs.endpointSlices, read: readEndpointSlice }),
    intake.open({
      type: resources.httpProxy,
      input: inputs.httpProxies,
      read: readHTTPProxy,
      secretsOf: ({ spec, metadata }) => secretsNamedBy(spec, metadata.namespace),
      hasStatus: true,
    }),
    intake.open({
      type: resources.namespace,
      input: inputs.namespaces,
      read: readLabels,
      keyOf: bareName,
      namespaces: [],
      selection: { metadataOnly: true, onAccess: intake.noteAccess("Namespace") },
    }),
  ]);
}
