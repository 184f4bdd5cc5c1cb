import {
  readDelegation,
  readEndpointSlice,
  readExtensionService,
  readHTTPProxy,
  readIngress,
  readIngressClass,
  readLabels,
  readService,
  resources,
} from "../api/index.ts";
import type { Settings } from "../config/index.ts";
import {
  NOW,
  secretsNamedBy,
  secretsOfExtension,
  secretsOfIngress,
  secretsOfSettings,
} from "../dag/index.ts";
import { bareName, type Intake } from "./intake.ts";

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
    intake.open({
      type: resources.extensionService,
      input: inputs.extensionServices,
      read: readExtensionService,
      secretsOf: secretsOfExtension,
      hasStatus: true,
      selection: { onAccess: intake.noteAccess(resources.extensionService.kind) },
    }),
    intake.open({
      type: resources.ingress,
      input: inputs.ingresses,
      read: readIngress,
      secretsOf: secretsOfIngress,
      hasStatus: true,
      selection: { onAccess: intake.noteAccess(resources.ingress.kind) },
    }),
    settings.routing.ingressClasses.length === 0 &&
      intake.open({
        type: resources.ingressClass,
        input: inputs.ingressClasses,
        read: readIngressClass,
        keyOf: bareName,
        namespaces: [],
        selection: { onAccess: intake.noteAccess(resources.ingressClass.kind) },
      }),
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
