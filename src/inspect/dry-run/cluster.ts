/* Reads a live cluster into a world, and writes nothing. */
import pLimit from "p-limit";
import {
  CONFIG_MAP,
  configMapKey,
  RECORD_LABEL,
  type ResourceType,
  readRecordOwner,
  resources,
} from "../../api/index.ts";
import { type Fields, fieldsOf } from "../../api/lenient.ts";
import { type Kind, kinds, listedKinds, recordEntry } from "../../dag/index.ts";
import { Credentials, hasStatus, KubeClient, list, pathOf } from "../../kube/index.ts";
import { errorMessage, UserError } from "../../telemetry/errors.ts";
import type { Finding } from "../finding.ts";
import type { World } from "./dry-run.ts";

export interface ClusterAccess {
  readonly kubeconfig: string | undefined;
  /** Where the Fall Back records are. */
  readonly controllerNamespace: string;
}

/** Without these, every answer would be wrong. */
const VITAL: readonly Kind<unknown>[] = [kinds.httpProxy, kinds.service, kinds.endpointSlice];

export class ClusterReader {
  /** What this user may not see, in words. */
  private readonly hidden = new Set<string>();
  private readonly asked = new Set<string>();

  private constructor(
    private readonly client: KubeClient,
    private readonly world: World,
    /** That of the kubeconfig's context. */
    readonly namespace: string | undefined,
  ) {}

  /** Fills the world, and hands over a reader for what `use` adds to it. */
  static async with<Result>(
    world: World,
    access: ClusterAccess,
    use: (reader: ClusterReader) => Promise<Result>,
  ): Promise<Result> {
    const credentials = await Credentials.load({ incluster: false, kubeconfig: access.kubeconfig });
    const client = new KubeClient(credentials, { isReadOnly: true });
    try {
      const reader = new ClusterReader(client, world, credentials.contextNamespace);
      await Promise.all([
        ...listedKinds.map((kind) => reader.readKind(kind)),
        reader.readRecords(access.controllerNamespace),
      ]);
      await reader.readSecrets();
      return await use(reader);
    } finally {
      client.close();
    }
  }

  /** Those that are named and not yet there. One that we may not read is taken to be right. */
  async readSecrets(): Promise<void> {
    const { namedSecrets, inputs } = this.world;
    const wanted = [...namedSecrets].filter((key) => !this.asked.has(key) && !inputs.secrets.get(key));
    const limit = pLimit(16);
    await Promise.all(wanted.map((key) => limit(() => this.readSecret(key))));
    this.world.settle();
  }

  get findings(): Finding[] {
    return [...this.hidden].sort().map((what) => ({
      severity: "warning",
      code: "Outside/NotReadable",
      message: `you may not read ${what}`,
    }));
  }

  private async readKind(kind: Kind<unknown>): Promise<void> {
    const { watchNamespaces } = this.world.settings.kubernetes;
    const scopes = kind.isClusterWide || watchNamespaces.length === 0 ? [undefined] : watchNamespaces;
    for (const namespace of scopes) {
      const isAllowed = await this.list(kind.type, namespace, undefined, (raw) => this.world.put(raw));
      if (isAllowed) continue;
      if (VITAL.includes(kind))
        throw new UserError(
          `you may not list ${kind.type.plural} in ${namespace ?? "all namespaces"}; --watch-namespaces narrows what is read`,
        );
      this.hidden.add(`${kind.type.plural}, so there are taken to be none`);
    }
  }

  private async readRecords(namespace: string): Promise<void> {
    const isAllowed = await this.list(resources.configMap, namespace, RECORD_LABEL, (raw) => {
      const owner = readRecordOwner(raw);
      const entry = owner && recordEntry(this.world.inputs, owner, raw);
      entry?.input.set(owner?.uid ?? "", entry.record);
      for (const key of entry?.secrets ?? []) this.world.namedSecrets.add(key);
    });
    if (!isAllowed)
      this.hidden.add(`the Fall Back records in namespace ${namespace}, so there are taken to be none`);
  }

  /** Tells whether it is allowed. A kind that the cluster lacks has no objects. */
  private async list(
    type: ResourceType,
    namespace: string | undefined,
    labelSelector: string | undefined,
    take: (raw: Fields) => void,
  ): Promise<boolean> {
    for (const version of [type.version, ...(type.olderVersions ?? [])]) {
      try {
        await list(
          this.client,
          { path: pathOf({ ...type, version }, namespace), query: { labelSelector } },
          (raw) => take(trimmed(raw, type)),
        );
        return true;
      } catch (cause) {
        if (hasStatus(cause, 403)) return false;
        if (!hasStatus(cause, 404)) throw cannotRead(cause);
      }
    }
    return true;
  }

  private async readSecret(key: string): Promise<void> {
    this.asked.add(key);
    const isConfigMap = key.startsWith(configMapKey(""));
    const [namespace, name, ...rest] = key.slice(isConfigMap ? configMapKey("").length : 0).split("/");
    if (!namespace || !name || rest.length > 0 || /^\.\.?$/.test(name) || /^\.\.?$/.test(namespace)) return;
    const type = isConfigMap ? resources.configMap : resources.secret;
    try {
      const raw = await this.client.get(pathOf(type, namespace, name));
      if (raw) this.world.put(trimmed(raw, type));
    } catch (cause) {
      if (hasStatus(cause, 400)) return;
      if (!hasStatus(cause, 403)) throw cannotRead(cause);
      this.world.assumeSecret(key);
      this.hidden.add(`some ${isConfigMap ? CONFIG_MAP : "Secret"}s, so those are taken to be right`);
    }
  }
}

/** The items of a list lack their kind. */
function trimmed(raw: unknown, { kind }: ResourceType): Fields {
  const { managedFields: _unread, ...metadata } = fieldsOf(fieldsOf(raw).metadata);
  return { ...fieldsOf(raw), kind, metadata };
}

function cannotRead(cause: unknown): UserError {
  return new UserError(`cannot read the cluster: ${errorMessage(cause)}`);
}
