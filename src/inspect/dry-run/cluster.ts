/* Reads a live cluster into a dry run, and writes nothing. */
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
import type { Settings } from "../../config/index.ts";
import {
  headerConfigMapsOf,
  INSTALLATION,
  type Kind,
  type LeftToOthers,
  listedKinds,
  recordEntry,
} from "../../dag/index.ts";
import { UserError } from "../../telemetry/errors.ts";
import type { Finding } from "../finding.ts";
import { FORBIDDEN, type KubeAccess, ObjectReader } from "../object-reader.ts";
import { DryRun } from "./dry-run.ts";

export interface ClusterAccess extends KubeAccess {
  /** Where the Fall Back records are. */
  readonly controllerNamespace: string;
  /** What the controller's `--unclassed-ingresses=auto` chose. */
  readonly leftToOthers?: LeftToOthers | undefined;
}

/** Without these kinds, every answer would be wrong. */
const REQUIRED: readonly ResourceType[] = [resources.httpProxy, resources.service, resources.endpointSlice];

export class ClusterReader {
  private readonly fetched = new Set<string>();

  private constructor(
    private readonly source: ObjectReader,
    readonly dryRun: DryRun,
    private readonly access: ClusterAccess,
    /** What RBAC keeps this user from reading, as parts of messages. */
    private readonly forbidden = new Set<string>(),
  ) {
    dryRun.inputs.leftToOthers.set(INSTALLATION, access.leftToOthers);
  }

  /** Loads the cluster, then calls `use` with a reader that can fetch more Secrets. */
  static async with<Result>(
    dryRun: DryRun,
    access: ClusterAccess,
    use: (reader: ClusterReader) => Promise<Result>,
  ): Promise<Result> {
    return ObjectReader.with(access, async (source) => {
      const reader = new ClusterReader(source, dryRun, access);
      await Promise.all([
        ...listedKinds.map((kind) => reader.readKind(kind)),
        reader.readRecords(access.controllerNamespace),
      ]);
      await reader.readSecrets();
      return use(reader);
    });
  }

  /** The namespace of the kubeconfig's context. */
  get namespace(): string | undefined {
    return this.source.namespace;
  }

  /** Fetches the referenced Secrets that are not loaded yet. One that we may not read is assumed to be valid. */
  async readSecrets(): Promise<void> {
    const { namedSecrets, inputs, settings } = this.dryRun;
    const wanted = [...namedSecrets].filter((key) => !this.fetched.has(key) && !inputs.secrets.get(key));
    const limit = pLimit(16);
    await Promise.all(wanted.map((key) => limit(() => this.readSecret(key))));
    const ofNginx = inputs.secrets.get(configMapKey(settings.routing.ingressNginx.configMap ?? ""));
    await Promise.all(headerConfigMapsOf(ofNginx).map((key) => this.readSecret(key)));
    this.dryRun.settle();
  }

  /** The same objects under other settings, which may name further Secrets and ConfigMaps. */
  async under(settings: Settings): Promise<DryRun> {
    const dryRun = new DryRun(settings);
    for (const raw of this.dryRun.objects.values()) dryRun.put(raw);
    const reader = new ClusterReader(this.source, dryRun, this.access, this.forbidden);
    await reader.readRecords(this.access.controllerNamespace);
    await reader.readSecrets();
    return dryRun;
  }

  /** Lists a kind that the controller does not read, in all namespaces. Empty if that is forbidden. */
  async listOthers(type: ResourceType): Promise<Fields[]> {
    const items: Fields[] = [];
    await this.list(type, undefined, undefined, (raw) => items.push(raw));
    return items;
  }

  get findings(): Finding[] {
    return [...this.forbidden].sort().map((what) => ({
      severity: "warning",
      code: "Outside/NotReadable",
      message: `you may not read ${what}`,
    }));
  }

  private async readKind(kind: Kind): Promise<void> {
    const { watchNamespaces } = this.dryRun.settings.kubernetes;
    const scopes = kind.isClusterWide || watchNamespaces.length === 0 ? [undefined] : watchNamespaces;
    for (const namespace of scopes) {
      const isAllowed = await this.list(kind.type, namespace, undefined, (raw) => this.dryRun.put(raw));
      if (isAllowed) continue;
      if (REQUIRED.includes(kind.type))
        throw new UserError(
          `you may not list ${kind.type.plural} in ${namespace ?? "all namespaces"}; --watch-namespaces narrows what is read`,
        );
      this.dryRun.unreadKinds.add(kind.type.kind);
      this.forbidden.add(`${kind.type.plural}, so none are assumed to exist`);
    }
  }

  private async readRecords(namespace: string): Promise<void> {
    const isAllowed = await this.list(resources.configMap, namespace, RECORD_LABEL, (raw) => {
      const owner = readRecordOwner(raw);
      const entry = owner && recordEntry(this.dryRun.inputs, owner, raw);
      entry?.input.set(owner?.uid ?? "", entry.record);
      for (const key of entry?.secrets ?? []) this.dryRun.namedSecrets.add(key);
    });
    if (!isAllowed)
      this.forbidden.add(`the Fall Back records in namespace ${namespace}, so none are assumed to exist`);
  }

  /** Returns false if listing is forbidden. A kind whose CRD is not installed has no objects. */
  private list(
    type: ResourceType,
    namespace: string | undefined,
    labelSelector: string | undefined,
    onItem: (raw: Fields) => void,
  ): Promise<boolean> {
    return this.source.each(type, namespace, labelSelector, (raw) => onItem(trimmed(raw)));
  }

  private async readSecret(key: string): Promise<void> {
    this.fetched.add(key);
    const isConfigMap = key.startsWith(configMapKey(""));
    const [namespace, name, ...rest] = key.slice(isConfigMap ? configMapKey("").length : 0).split("/");
    if (!namespace || !name || rest.length > 0) return;
    const raw = await this.source.get(isConfigMap ? resources.configMap : resources.secret, namespace, name);
    if (raw === FORBIDDEN) {
      this.dryRun.assumeSecret(key);
      this.forbidden.add(`some ${isConfigMap ? CONFIG_MAP : "Secret"}s, so they are assumed to be valid`);
    } else if (raw) this.dryRun.put(trimmed(raw));
  }
}

/** Drops `managedFields`. */
function trimmed(raw: Fields): Fields {
  const { managedFields: _unread, ...metadata } = fieldsOf(raw.metadata);
  return { ...raw, metadata };
}
