import {
  configMapKey,
  type ResourceType,
  readConfigMap,
  readSecret,
  resources,
  type Secret,
} from "../api/index.ts";
import { errorMessage } from "../telemetry/index.ts";
import { hasStatus, pathOf } from "./client.ts";
import type { KubeContext } from "./context.ts";
import { type Access, informIn } from "./informer.ts";
import { resourceVersionOf } from "./list.ts";
import { Refusals } from "./refusals.ts";
import { isWorthLogging, pause, retryDelay } from "./retry.ts";
import { limitByNamespace } from "./workers.ts";

interface Wanted {
  readonly owners: Set<string>;
  /** The resource version of the last read. Empty if the Secret did not exist, and undefined before the first read. */
  version: string | undefined;
  isReading: boolean;
  /** The watch has reported a change since the read in flight began. */
  isOutdated: boolean;
}

interface Claim {
  readonly keys: readonly string[];
  readonly enter: () => void;
}

/** Where the Secrets go. */
export interface SecretSink {
  set(namespace: string, key: string, secret: Secret | undefined): void;
  /** Resolves once the owners that have entered so far have replaced their former versions. */
  committed(): Promise<void>;
}

const CONFIG_MAPS = configMapKey("");
export const SECRET_KEY = /^[a-z0-9][-a-z0-9]{0,62}\/[a-z0-9][-.a-z0-9]{0,252}$/;

/**
 * Keeps the data of only the Secrets in use: it watches metadata, and reads a Secret when an owner names it. The owner waits for
 * that read, so a Secret never looks missing while it loads. ConfigMaps are kept in the same way, under
 * `configMapKey`.
 */
export class SecretStore {
  private readonly wanted = new Map<string, Wanted>();
  /** The Secrets that each owner's current version needs, and those that its next version waits for. */
  private readonly entered = new Map<string, readonly string[]>();
  private readonly waiting = new Map<string, Claim>();
  /** Every Secret that the watch shows, wanted or not. */
  private readonly existing = new Set<string>();
  /** The latest of each Secret. */
  private readonly removals = new Map<string, Promise<void>>();
  private listed: Promise<unknown> | undefined;
  private configMapsListed: Promise<unknown> | undefined;
  private readonly limit = limitByNamespace();
  private readonly onIdle: (() => void)[] = [];

  constructor(
    private readonly context: KubeContext,
    /** Empty for all of them. */
    private readonly namespaces: readonly string[],
    private readonly sink: SecretSink,
    private readonly onConfigMapAccess: (access: Access) => void,
  ) {}

  watch(): Promise<unknown> {
    const selection = {
      type: resources.secret,
      metadataOnly: true,
      fieldSelector: "type!=helm.sh/release.v1",
    };
    this.listed = informIn(this.context, this.namespaces, selection, (key, raw) => this.onEvent(key, raw));
    return this.listed;
  }

  /** Calls `enter` once these Secrets are read: at once if they are. A later call for the owner replaces this one. */
  admit(owner: string, named: readonly string[], enter: () => void): void {
    const keys = named.filter((key) => this.mayExist(key));
    const replaced = this.waiting.get(owner)?.keys ?? [];
    this.waiting.set(owner, { keys, enter });
    for (const key of keys) this.want(key, owner);
    this.release(owner, replaced);
    this.tryToEnter(owner);
  }

  /** Resolves when no owner is waiting. */
  idle(): Promise<void> {
    return this.waiting.size === 0 ? Promise.resolve() : new Promise((resolve) => this.onIdle.push(resolve));
  }

  /** Most clusters never name a ConfigMap, and so are spared this watch. */
  private watchConfigMaps(): Promise<unknown> {
    const selection = { type: resources.configMap, metadataOnly: true, onAccess: this.onConfigMapAccess };
    this.configMapsListed ??= informIn(this.context, this.namespaces, selection, (key, raw) =>
      this.onEvent(configMapKey(key), raw),
    );
    return this.configMapsListed;
  }

  private mayExist(storedKey: string): boolean {
    const { key, namespace } = locate(storedKey);
    const isWatched = this.namespaces.length === 0 || this.namespaces.includes(namespace);
    return isWatched && SECRET_KEY.test(key);
  }

  private want(key: string, owner: string): void {
    const known = this.wanted.get(key);
    const wanted = known ?? { owners: new Set(), version: undefined, isReading: false, isOutdated: true };
    wanted.owners.add(owner);
    this.wanted.set(key, wanted);
    if (!known) void this.read(key, wanted);
  }

  private tryToEnter(owner: string): void {
    const claim = this.waiting.get(owner);
    if (!claim?.keys.every((key) => this.wanted.get(key)?.version !== undefined)) return;
    const former = this.entered.get(owner) ?? [];
    this.waiting.delete(owner);
    if (claim.keys.length > 0) this.entered.set(owner, claim.keys);
    else this.entered.delete(owner);
    claim.enter();
    this.release(owner, former);
    if (this.waiting.size === 0) for (const resolve of this.onIdle.splice(0)) resolve();
  }

  private release(owner: string, keys: readonly string[]): void {
    const needed = new Set([...(this.entered.get(owner) ?? []), ...(this.waiting.get(owner)?.keys ?? [])]);
    for (const key of keys.filter((candidate) => !needed.has(candidate))) {
      const owners = this.wanted.get(key)?.owners;
      owners?.delete(owner);
      if (owners?.size !== 0) continue;
      this.wanted.delete(key);
      void this.remove(key);
    }
  }

  /** The owner's former version may serve for a while yet, and needs the Secret until then. */
  private async remove(key: string): Promise<void> {
    const removal = this.sink.committed();
    this.removals.set(key, removal);
    await removal;
    if (this.removals.get(key) !== removal) return;
    this.removals.delete(key);
    if (!this.wanted.has(key)) this.sink.set(locate(key).namespace, key, undefined);
  }

  private onEvent(key: string, raw: unknown): void {
    if (raw === undefined) this.existing.delete(key);
    else this.existing.add(key);
    const wanted = this.wanted.get(key);
    if (!wanted || (!wanted.isReading && wanted.version === resourceVersionOf(raw))) return;
    wanted.isOutdated = true;
    if (!wanted.isReading) void this.read(key, wanted);
  }

  private async read(key: string, wanted: Wanted): Promise<void> {
    const { logger, metrics, probe, signal } = this.context;
    const { type, namespace, isConfigMap } = locate(key);
    const refusals = new Refusals(probe, { verb: "get", type, namespace, isOptional: true });
    wanted.isReading = true;
    // Waits for the list, or the deletion of a Secret between the read and the list would go unnoticed.
    await (isConfigMap ? this.watchConfigMaps() : this.listed);
    for (let failures = 0; wanted.isOutdated && this.wanted.get(key) === wanted && !signal.aborted; ) {
      try {
        wanted.isOutdated = false;
        this.store(key, wanted, await this.limit(namespace, () => this.fetch(key, refusals)));
      } catch (cause) {
        wanted.isOutdated = true;
        metrics.watchErrors.inc({ kind: resources.secret.kind });
        if (isWorthLogging(failures))
          logger.warn({ secret: key, error: errorMessage(cause) }, "cannot read a Secret");
        await pause(retryDelay(failures++), signal);
      }
    }
    wanted.isReading = false;
  }

  /** Returns undefined if the Secret does not exist. Throws if the read must be repeated. */
  private async fetch(storedKey: string, refusals: Refusals): Promise<unknown> {
    const { type, namespace, name, isConfigMap } = locate(storedKey);
    try {
      return await this.context.client.call({ path: pathOf(type, namespace, name) });
    } catch (cause) {
      // An API server that is starting may answer 404 for anything, so only the watch can say that a Secret is gone.
      const exists = this.existing.has(storedKey);
      if (hasStatus(cause, 404) && !exists) return undefined;
      // The right to read ConfigMaps is optional, so nothing may wait for it for ever.
      const mayLackRight = isConfigMap && hasStatus(cause, 403) && !this.wanted.get(storedKey)?.version;
      if (mayLackRight && (!exists || (await refusals.areLasting(403)))) return undefined;
      throw cause;
    }
  }

  private store(key: string, wanted: Wanted, raw: unknown): void {
    if (this.wanted.get(key) !== wanted) return;
    wanted.version = resourceVersionOf(raw);
    const { namespace, isConfigMap } = locate(key);
    const read = isConfigMap ? readConfigMap : readSecret;
    this.sink.set(namespace, key, raw === undefined ? undefined : read(raw));
    for (const owner of [...wanted.owners]) this.tryToEnter(owner);
  }
}

interface Location {
  readonly type: ResourceType;
  readonly isConfigMap: boolean;
  /** `namespace/name`. */
  readonly key: string;
  readonly namespace: string;
  readonly name: string;
}

export function locate(storedKey: string): Location {
  const isConfigMap = storedKey.startsWith(CONFIG_MAPS);
  const key = isConfigMap ? storedKey.slice(CONFIG_MAPS.length) : storedKey;
  const [namespace = "", name = ""] = key.split("/");
  return { type: isConfigMap ? resources.configMap : resources.secret, isConfigMap, key, namespace, name };
}
