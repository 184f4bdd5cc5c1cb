import { setImmediate as nextTurn } from "node:timers/promises";
import {
  configMapKey,
  type RoutePolicy,
  readAffectedSections,
  resources,
  type Secret,
} from "../api/index.ts";
import type { Settings } from "../config/index.ts";
import { CA_CONFIG_MAPS, headerConfigMapsOf, type Inputs, type Kind } from "../dag/index.ts";
import { EVERY_LANE, type Input, type Steps } from "../incremental/index.ts";
import {
  type Access,
  informIn,
  type KubeContext,
  namespaceOfKey,
  type ObjectHandler,
  SecretStore,
} from "../kube/index.ts";
import type { ObjectId } from "../model/index.ts";
import { LoadingPolicies } from "./loading-policies.ts";
import type { Rebuilder } from "./rebuilder.ts";

export interface WatchesOptions {
  readonly inputs: Inputs;
  readonly settings: Settings;
  readonly ownNamespace: string;
  readonly rebuilder: Pick<Rebuilder, "set" | "committed">;
  /** Called with each raw object whose status we may write. */
  observe(id: ObjectId, raw: unknown): void;
}

/** Carries objects from their informers to the inputs. */
export class Watches {
  readonly secrets: SecretStore;
  private readonly loadingPolicies = new LoadingPolicies();

  constructor(
    readonly context: KubeContext,
    readonly options: WatchesOptions,
  ) {
    this.secrets = new SecretStore(
      context,
      options.settings.kubernetes.watchNamespaces,
      {
        set: (namespace, key, secret) => this.setSecret(namespace, key, secret),
        committed: () => options.rebuilder.committed(),
      },
      this.noteAccess(CA_CONFIG_MAPS),
    );
  }

  /** Resolves once the kind is listed, or an optional kind is found absent or forbidden. */
  async watch(
    kind: Kind,
    onAccess = kind.isRequired ? undefined : this.noteAccess(kind.type.kind),
  ): Promise<void> {
    const { type, metadataOnly, readInSteps } = kind;
    const { inputs, settings, observe } = this.options;
    if (settings.kubernetes.disabledKinds.includes(type.plural) || kind.isUnused?.(settings)) return;

    const take: ObjectHandler = (key, raw, prepared) => {
      const id = `${type.kind}/${key}`;
      const value = raw === undefined ? undefined : (prepared ?? kind.read(raw));
      const namespace = namespaceOfKey(key);
      const enter = (): void => this.set(kind.input(inputs), kind.keyOf(key), value, namespace);
      if (kind.hasStatus) this.noteAffectedSections(id, raw, namespace);
      const secrets = value === undefined ? [] : (kind.secretsOf?.(value) ?? []);
      if (type === resources.routePolicy) this.admitPolicy(key, value as RoutePolicy | undefined, secrets);
      else if (kind.secretsOf) this.secrets.admit(id, secrets, enter);
      else enter();
      if (kind.hasStatus) observe(id, raw);
    };
    const prepare = readInSteps && ((raw: unknown): Promise<unknown> => inTurns(readInSteps(raw)));
    await informIn(this.context, this.namespacesOf(kind), { type, metadataOnly, onAccess, prepare }, take);
  }

  private admitPolicy(key: string, policy: RoutePolicy | undefined, secrets: readonly string[]): void {
    const id = `${resources.routePolicy.kind}/${key}`;
    const set = (value: RoutePolicy | undefined): void =>
      this.set(this.options.inputs.routePolicies, key, value, namespaceOfKey(key));
    let hasEntered = false;
    this.secrets.admit(id, secrets, () => {
      hasEntered = true;
      this.loadingPolicies.entered(id, policy);
      set(policy);
    });
    const loading = policy && !hasEntered && this.loadingPolicies.whileLoading(id, policy);
    if (loading) set(loading);
  }

  /** For an optional kind: records in the inputs whether we are forbidden to read it. */
  noteAccess(kind: string): (access: Access) => void {
    const { unreadableKinds } = this.options.inputs;
    let isForbidden = false;
    const note = (): void => this.set(unreadableKinds, kind, isForbidden || undefined);
    return (access) => {
      isForbidden = access === "forbidden";
      // What failed closed without the kind stays closed until its objects have their Secrets, and so are in the inputs.
      if (isForbidden) note();
      else void this.entered().then(note);
    };
  }

  /** Resolves once every object so far has its Secrets and is in the inputs. */
  async entered(): Promise<void> {
    await this.secrets.idle();
    await this.options.rebuilder.committed();
  }

  /** Namespaces take turns. What belongs to none is the administrator's, and no later change overtakes it. */
  set<Value>(input: Input<Value>, key: string, value: Value | undefined, namespace = ""): void {
    this.options.rebuilder.set(namespace || EVERY_LANE, input, key, value);
  }

  private noteAffectedSections(id: ObjectId, raw: unknown, namespace: string): void {
    const { inputs, settings } = this.options;
    this.set(
      inputs.affectedSections,
      id,
      readAffectedSections(raw, settings.gateway.controllerName),
      namespace,
    );
  }

  private setSecret(namespace: string, key: string, secret: Secret | undefined): void {
    const { inputs, settings } = this.options;
    const { configMap } = settings.routing.ingressNginx;
    this.set(inputs.secrets, key, secret, namespace);
    if (configMap && key === configMapKey(configMap))
      this.secrets.admit("ingress-nginx's ConfigMap", headerConfigMapsOf(secret), () => undefined);
  }

  /** Empty for the whole cluster. */
  private namespacesOf({ isClusterWide, inOwnNamespace }: Kind): readonly string[] {
    const { watchNamespaces } = this.options.settings.kubernetes;
    if (isClusterWide || watchNamespaces.length === 0) return [];
    return inOwnNamespace ? [...new Set([...watchNamespaces, this.options.ownNamespace])] : watchNamespaces;
  }
}

async function inTurns<Result>(steps: Steps<Result>): Promise<Result> {
  for (; ; await nextTurn()) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}
