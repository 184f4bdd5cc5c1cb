import type { ResourceType } from "../api/index.ts";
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

export interface IntakeTerms {
  readonly inputs: Inputs;
  /** Empty for all of them. */
  readonly namespaces: readonly string[];
  readonly ownNamespace: string;
  /** The plurals of the kinds that are taken to have no objects. */
  readonly disabledKinds: readonly string[];
  /** Some input was set. */
  changed(): void;
  /** Hears of each object whose status may be ours to write, as it came. */
  observe(id: ObjectId, raw: unknown): void;
}

/** How the objects of one kind become an input. */
export interface Channel<Value> {
  readonly type: ResourceType;
  readonly input: Input<Value>;
  read(raw: unknown): Value;
  /** Its key in the input, if that is not `namespace/name`. */
  keyOf?(key: string): string;
  /** What must be read before it enters. */
  secretsOf?(value: Value): readonly string[];
  readonly hasStatus?: boolean;
  /** If not the watched ones. Empty for the whole cluster. */
  readonly namespaces?: readonly string[];
  readonly selection?: Omit<Selection, "type" | "namespace">;
}

/** Carries objects from their watches to the inputs. */
export class Intake {
  readonly secrets: SecretStore;

  constructor(
    readonly context: KubeContext,
    readonly terms: IntakeTerms,
  ) {
    this.secrets = new SecretStore(
      context,
      terms.namespaces,
      (key, secret) => this.set(terms.inputs.secrets, key, secret),
      this.noteAccess(AUTHORITY_CONFIG_MAPS),
    );
  }

  /** Resolves once the kind is listed. */
  open<Value>(channel: Channel<Value>): Promise<unknown> {
    const { type, input, namespaces = this.terms.namespaces } = channel;
    if (this.terms.disabledKinds.includes(type.plural)) return Promise.resolve();
    const take: ObjectHandler = (key, raw) => {
      const id = `${type.kind}/${key}`;
      const value = raw === undefined ? undefined : channel.read(raw);
      const enter = (): void => this.set(input, channel.keyOf?.(key) ?? key, value);
      if (channel.secretsOf)
        this.secrets.admit(id, value === undefined ? [] : channel.secretsOf(value), enter);
      else enter();
      if (channel.hasStatus) this.terms.observe(id, raw);
    };
    return informIn(this.context, namespaces, { ...channel.selection, type }, take);
  }

  /** For an optional kind. The inputs then say whether we are forbidden to read it. */
  noteAccess(kind: string): (access: Access) => void {
    return (access) => this.set(this.terms.inputs.unreadableKinds, kind, access === "forbidden" || undefined);
  }

  set<Value>(input: Input<Value>, key: string, value: Value | undefined): void {
    if (value === undefined && input.get(key) === undefined) return;
    input.set(key, value);
    this.terms.changed();
  }
}

/** For a kind that has no namespace. */
export function bareName(key: string): string {
  return key.slice("/".length);
}
