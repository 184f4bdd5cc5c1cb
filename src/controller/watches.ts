import type { Kind } from "../dag/index.ts";
import { AUTHORITY_CONFIG_MAPS, type Inputs } from "../dag/index.ts";
import type { Input } from "../incremental/index.ts";
import {
  type Access,
  informIn,
  type KubeContext,
  type ObjectHandler,
  SecretStore,
  type Selection,
} from "../kube/index.ts";
import type { ObjectId } from "../model/index.ts";

export interface WatchesOptions {
  readonly inputs: Inputs;
  /** Empty for all of them. */
  readonly namespaces: readonly string[];
  readonly ownNamespace: string;
  /** The plurals of the kinds that are not watched. */
  readonly disabledKinds: readonly string[];
  /** Called when an input was set. */
  changed(): void;
  /** Called with each raw object whose status we may write. */
  observe(id: ObjectId, raw: unknown): void;
}

/** How one kind is watched. */
export interface Manner extends Pick<Selection, "metadataOnly" | "onAccess"> {
  /** If not the watched ones. Empty for the whole cluster. */
  readonly namespaces?: readonly string[];
}

/** Carries objects from their watches to the inputs. */
export class Watches {
  readonly secrets: SecretStore;

  constructor(
    readonly context: KubeContext,
    readonly options: WatchesOptions,
  ) {
    this.secrets = new SecretStore(
      context,
      options.namespaces,
      (key, secret) => this.set(options.inputs.secrets, key, secret),
      this.noteAccess(AUTHORITY_CONFIG_MAPS),
    );
  }

  /** Resolves once the kind is listed. */
  open<Value>(kind: Kind<Value>, manner: Manner = {}): Promise<unknown> {
    const { type } = kind;
    const { namespaces = kind.isClusterWide ? [] : this.options.namespaces, ...selection } = manner;
    if (this.options.disabledKinds.includes(type.plural)) return Promise.resolve();

    const take: ObjectHandler = (key, raw) => {
      const id = `${type.kind}/${key}`;
      const value = raw === undefined ? undefined : kind.read(raw);
      const enter = (): void => this.set(kind.input(this.options.inputs), kind.keyOf?.(key) ?? key, value);
      if (kind.secretsOf) this.secrets.admit(id, value === undefined ? [] : kind.secretsOf(value), enter);
      else enter();
      if (kind.hasStatus) this.options.observe(id, raw);
    };
    return informIn(this.context, namespaces, { ...selection, type }, take);
  }

  /** For a kind that may be absent or forbidden. */
  openOptional<Value>(kind: Kind<Value>, manner: Manner = {}): Promise<unknown> {
    return this.open(kind, { ...manner, onAccess: this.noteAccess(kind.type.kind) });
  }

  /** For an optional kind: records in the inputs whether we are forbidden to read it. */
  noteAccess(kind: string): (access: Access) => void {
    return (access) =>
      this.set(this.options.inputs.unreadableKinds, kind, access === "forbidden" || undefined);
  }

  set<Value>(input: Input<Value>, key: string, value: Value | undefined): void {
    if (value === undefined && input.get(key) === undefined) return;
    input.set(key, value);
    this.options.changed();
  }
}
