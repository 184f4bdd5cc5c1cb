import {
  type ResourceType,
  readDelegation,
  readEndpointSlice,
  readHTTPProxy,
  readService,
  resources,
} from "../api/index.ts";
import { type Inputs, NOW, secretsNamedBy } from "../dag/index.ts";
import type { Input } from "../incremental/index.ts";
import { inform, type KubeContext, type ObjectHandler, SecretStore } from "../kube/index.ts";

export interface Feed {
  readonly inputs: Inputs;
  /** Empty for all of them. */
  readonly namespaces: readonly string[];
  /** Some input was set. */
  changed(): void;
  /** Hears of each HTTPProxy as it came, status and all. */
  readonly observe: ObjectHandler;
}

/** The time only decides whether a certificate is called expired. */
const CLOCK_PERIOD = 60_000;

/** Keeps the inputs in step with the cluster. Resolves once they hold all of it. */
export async function feedInputs(context: KubeContext, feed: Feed): Promise<void> {
  const { inputs, namespaces } = feed;
  const setter =
    <Value>(input: Input<Value>) =>
    (key: string, value: Value | undefined): void => {
      input.set(key, value);
      feed.changed();
    };
  const watch = (type: ResourceType, handler: ObjectHandler): Promise<unknown> => {
    const scopes = namespaces.length > 0 ? namespaces : [undefined];
    return Promise.all(scopes.map((namespace) => inform(context, { type, namespace }, handler)));
  };
  const mirror = <Value>(
    type: ResourceType,
    input: Input<Value>,
    read: (raw: unknown) => Value,
  ): Promise<unknown> =>
    watch(type, (key, raw) => setter(input)(key, raw === undefined ? undefined : read(raw)));

  const secrets = new SecretStore(context, namespaces, setter(inputs.secrets));
  const tick = (): void => setter(inputs.clock)(NOW, Date.now());
  tick();
  setInterval(tick, CLOCK_PERIOD).unref();

  await Promise.all([
    secrets.watch(),
    mirror(resources.delegation, inputs.delegations, readDelegation),
    mirror(resources.service, inputs.services, readService),
    mirror(resources.endpointSlice, inputs.endpointSlices, readEndpointSlice),
    watch(resources.httpProxy, (key, raw) => {
      const proxy = raw === undefined ? undefined : readHTTPProxy(raw);
      secrets.admit(key, proxy ? secretsNamedBy(proxy) : [], () => setter(inputs.httpProxies)(key, proxy));
      feed.observe(key, raw);
    }),
  ]);
  await secrets.idle();
}
