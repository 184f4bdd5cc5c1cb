import {
  type RecordContent,
  type RecordOwner,
  type ResourceType,
  readMeta,
  recordAsConfigMap,
  recordName,
  resources,
} from "../api/index.ts";
import { hasStatus, type KubeContext, pathOf, resourceVersionOf } from "../kube/index.ts";
import { digest } from "../proto/resource.ts";

export interface KnownRecord {
  readonly owner: RecordOwner;
  readonly resourceVersion: string;
  /** A hash of what this replica stored, until the watch shows the record again. */
  readonly stored?: string;
}

/** The Fall Back records in our own namespace, for objects of any kind. */
export class Records {
  /** By the owner's UID. */
  readonly known = new Map<string, KnownRecord>();

  constructor(
    readonly namespace: string,
    /** The namespaces whose objects we see, or none for all. Records from others are another installation's. */
    private readonly watched: readonly string[],
  ) {}

  /** Takes a record's ConfigMap, or undefined once it is deleted. */
  observe(owner: RecordOwner, configMap: unknown): void {
    const resourceVersion = resourceVersionOf(configMap);
    if (configMap === undefined) this.known.delete(owner.uid);
    else if (this.known.get(owner.uid)?.resourceVersion !== resourceVersion)
      this.known.set(owner.uid, { owner, resourceVersion });
  }

  /** Replaces only the resource version that we have seen, so nothing is overwritten unread. */
  async store(
    { client, signal }: KubeContext,
    owner: RecordOwner,
    content: RecordContent<unknown>,
  ): Promise<void> {
    const known = this.known.get(owner.uid);
    const stored = digest(JSON.stringify(content));
    if (known?.stored === stored) return;
    const { metadata, data } = recordAsConfigMap(owner, content);
    const written = await client.call({
      method: known ? "PUT" : "POST",
      path: pathOf(resources.configMap, this.namespace, known && recordName(owner.uid)),
      body: { metadata: { ...metadata, resourceVersion: known?.resourceVersion }, data },
      signal,
    });
    this.known.set(owner.uid, {
      owner,
      resourceVersion: resourceVersionOf(written),
      stored,
    });
  }

  async remove({ client, signal }: KubeContext, uid: string): Promise<void> {
    const known = this.known.get(uid);
    if (!known) return;
    const path = pathOf(resources.configMap, this.namespace, recordName(uid));
    try {
      await client.call({
        method: "DELETE",
        path,
        body: { preconditions: { resourceVersion: known.resourceVersion } },
        signal,
      });
    } catch (cause) {
      if (!hasStatus(cause, 404)) throw cause;
    }
    this.known.delete(uid);
  }

  /** Asks the API server first: our watch of the owners may be behind that of the records. */
  async removeIfOwnerIsGone(
    context: KubeContext,
    type: ResourceType,
    { namespace, name, uid }: RecordOwner,
  ): Promise<void> {
    const isOurs = namespace
      ? this.watched.length === 0 || this.watched.includes(namespace)
      : type === resources.gatewayClass;
    if (!isOurs || !name) return;
    for (const version of [type.version, ...(type.olderVersions ?? [])]) {
      if (readMeta(await context.client.get(pathOf({ ...type, version }, namespace, name))).uid === uid)
        return;
    }
    await this.remove(context, uid);
  }
}
