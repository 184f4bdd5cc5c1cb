import {
  httpProxySpec,
  RECORD_LABEL,
  type RecordOwner,
  type ResourceType,
  readDelegation,
  readEndpointSlice,
  readHTTPProxy,
  readLabels,
  readRecord,
  readRecordOwner,
  readService,
  resources,
} from "../api/index.ts";
import { type Inputs, NOW, secretsNamedBy } from "../dag/index.ts";
import type { Input } from "../incremental/index.ts";
import {
  inform,
  informIn,
  type KubeContext,
  type ObjectHandler,
  SecretStore,
  type Selection,
} from "../kube/index.ts";

export interface FeedTerms {
  readonly inputs: Inputs;
  /** Empty for all of them. */
  readonly namespaces: readonly string[];
  readonly ownNamespace: string;
  /** Some input was set. */
  changed(): void;
  /** Hears of each HTTPProxy as it came, status and all. */
  readonly observeProxy: ObjectHandler;
  /** Hears of each record's ConfigMap as it enters the inputs, or that it is gone. */
  observeRecord(owner: RecordOwner, configMap: unknown): void;
}

/** The time only decides whether a certificate is called expired. */
const CLOCK_PERIOD = 60_000;

/** Keeps the inputs in step with the cluster. */
export class Feed {
  private readonly secrets: SecretStore;
  /** By the key of the record's ConfigMap. */
  private readonly recordOwners = new Map<string, RecordOwner>();

  constructor(
    private readonly context: KubeContext,
    private readonly terms: FeedTerms,
  ) {
    this.secrets = new SecretStore(context, terms.namespaces, (key, secret) =>
      this.set(terms.inputs.secrets, key, secret),
    );
  }

  /** Resolves once the inputs hold the whole cluster. */
  async start(): Promise<void> {
    const { inputs, ownNamespace } = this.terms;
    const tick = (): void => this.set(inputs.clock, NOW, Date.now());
    tick();
    setInterval(tick, CLOCK_PERIOD).unref();

    const records = {
      type: resources.configMap,
      namespace: ownNamespace,
      labelSelector: `${RECORD_LABEL}=${resources.httpProxy.kind}`,
    };
    await Promise.all([
      this.secrets.watch(),
      this.mirror(resources.delegation, inputs.delegations, readDelegation),
      this.mirror(resources.service, inputs.services, readService),
      this.mirror(resources.endpointSlice, inputs.endpointSlices, readEndpointSlice),
      this.watch(resources.httpProxy, (key, raw) => this.takeProxy(key, raw)),
      this.watchIfAllowed(records, (key, raw) => this.takeRecord(key, raw)),
      this.watchIfAllowed({ type: resources.namespace, metadataOnly: true }, (key, raw) =>
        this.set(inputs.namespaces, key.slice("/".length), raw === undefined ? undefined : readLabels(raw)),
      ),
    ]);
    await this.secrets.idle();
  }

  private takeProxy(key: string, raw: unknown): void {
    const proxy = raw === undefined ? undefined : readHTTPProxy(raw);
    const named = proxy ? secretsNamedBy(proxy.spec, proxy.metadata.namespace) : [];
    this.secrets.admit(key, named, () => this.set(this.terms.inputs.httpProxies, key, proxy));
    this.terms.observeProxy(key, raw);
  }

  private takeRecord(key: string, raw: unknown): void {
    const owner = raw === undefined ? this.recordOwners.get(key) : readRecordOwner(raw);
    if (!owner) return;
    if (raw === undefined) this.recordOwners.delete(key);
    else this.recordOwners.set(key, owner);

    const record = raw === undefined ? undefined : readRecord(raw, owner.uid, httpProxySpec);
    const named = record && "spec" in record ? secretsNamedBy(record.spec, owner.namespace) : [];
    this.secrets.admit(`record ${key}`, named, () => {
      this.set(this.terms.inputs.lastValidProxies, owner.uid, record);
      this.terms.observeRecord(owner, raw);
    });
  }

  private mirror<Value>(
    type: ResourceType,
    input: Input<Value>,
    read: (raw: unknown) => Value,
  ): Promise<unknown> {
    return this.watch(type, (key, raw) => this.set(input, key, raw === undefined ? undefined : read(raw)));
  }

  private watch(type: ResourceType, handler: ObjectHandler): Promise<unknown> {
    return informIn(this.context, this.terms.namespaces, { type }, handler);
  }

  private watchIfAllowed(selection: Selection, handler: ObjectHandler): Promise<void> {
    const onReadable = (isReadable: boolean): void =>
      this.set(this.terms.inputs.unreadableKinds, selection.type.kind, isReadable ? undefined : true);
    return inform(this.context, { ...selection, onReadable }, handler);
  }

  private set<Value>(input: Input<Value>, key: string, value: Value | undefined): void {
    input.set(key, value);
    this.terms.changed();
  }
}
