import { objectKey, type ResourceType } from "../api/index.ts";
import { fieldsOf, integerOf, textOf } from "../api/lenient.ts";
import { errorMessage, UserError } from "../telemetry/index.ts";
import { ApiError, type Call, hasStatus, pathOf } from "./client.ts";
import type { KubeContext } from "./context.ts";
import { list, resourceVersionOf } from "./list.ts";
import { isWorthLogging, pause, retryDelay } from "./retry.ts";

export interface Selection {
  readonly type: ResourceType;
  /** Absent for all of them. */
  readonly namespace?: string;
  readonly fieldSelector?: string;
  readonly labelSelector?: string;
  readonly metadataOnly?: boolean;
  /** Makes the kind optional: absent or forbidden, it counts as listed. Called with the outcome of each list. */
  readonly onAccess?: (access: Access) => void;
}

export type Access = "readable" | "absent" | "forbidden";

/** Takes an object's raw JSON under its `namespace/name`, or undefined once it is deleted. It may get the same object twice. */
export type ObjectHandler = (key: string, raw: unknown) => void;

/** The server ends each watch after this long, so silence that lasts longer is a dead connection. */
const WATCH_SECONDS = 30;
const WATCH_TIMEOUT = (WATCH_SECONDS + 10) * 1000;

/** Lists and watches one kind, through any failure, until the context's signal aborts. Resolves after the first list. */
export function inform(context: KubeContext, selection: Selection, handler: ObjectHandler): Promise<void> {
  return new Promise((resolve, reject) =>
    new Informer(context, selection, handler).run(resolve).catch(reject),
  );
}

/** Like `inform`, in each of these namespaces, or in all if none is given. */
export function informIn(
  context: KubeContext,
  namespaces: readonly string[],
  selection: Selection,
  handler: ObjectHandler,
): Promise<unknown> {
  const scopes = namespaces.length > 0 ? namespaces : [undefined];
  return Promise.all(scopes.map((namespace) => inform(context, { ...selection, namespace }, handler)));
}

/** Keeps only keys. The handler keeps what it needs of each object. */
class Informer {
  private readonly keys = new Set<string>();
  private resourceVersion = "";
  private version = "";
  private hasListed = false;
  private failures = 0;
  private lastHeard = performance.now();

  constructor(
    private readonly context: KubeContext,
    private readonly selection: Selection,
    private readonly handler: ObjectHandler,
  ) {
    const silenceSeconds = (): number => (performance.now() - this.lastHeard) / 1000;
    context.metrics.watches.add({ kind: selection.type.kind, silenceSeconds });
  }

  async run(onListed: () => void): Promise<void> {
    const { signal } = this.context;
    while (!signal.aborted) {
      // After any failure it lists afresh: the server may have come back with an older history.
      try {
        await this.listAnyVersion();
        this.selection.onAccess?.("readable");
        onListed();
        for (;;) await this.watch();
      } catch (cause) {
        if (signal.aborted) return;
        if (this.canDoWithout(cause)) {
          this.doWithout(cause);
          onListed();
        } else {
          this.noteFailure(cause);
        }
        await pause(retryDelay(this.failures++), signal);
      }
    }
  }

  private async listAnyVersion(): Promise<void> {
    const { version, olderVersions = [] } = this.selection.type;
    for (const [index, candidate] of [version, ...olderVersions].entries()) {
      this.version = candidate;
      try {
        return await this.list();
      } catch (cause) {
        if (!hasStatus(cause, 404) || index === olderVersions.length) throw cause;
      }
    }
  }

  private async list(): Promise<void> {
    const unseen = new Set(this.keys);
    const call = this.callFor({}, "PartialObjectMetadataList");
    this.resourceVersion = await list(this.context.client, call, (raw) => unseen.delete(this.upsert(raw)));
    // Only a whole list can say that something is gone.
    for (const key of unseen) this.remove(key);
    this.hasListed = true;
    this.lastHeard = performance.now();
  }

  private async watch(): Promise<void> {
    const startedAt = performance.now();
    const query = {
      watch: "true",
      allowWatchBookmarks: "true",
      resourceVersion: this.resourceVersion,
      timeoutSeconds: String(WATCH_SECONDS),
    };
    const call = { ...this.callFor(query, "PartialObjectMetadata"), timeout: WATCH_TIMEOUT };
    for await (const event of this.context.client.stream(call)) this.apply(event);
    if (performance.now() - startedAt < 1000) throw new Error("the API server ended the watch at once");
    this.noteSuccess();
  }

  private apply(event: unknown): void {
    const { type, object } = fieldsOf(event);
    if (type === "ERROR") {
      const { code, message } = fieldsOf(object);
      throw new ApiError(integerOf(code) ?? 500, `${code} ${textOf(message) ?? ""}`);
    }
    if (type === "ADDED" || type === "MODIFIED") this.upsert(object);
    if (type === "DELETED") this.remove(keyOf(object));
    this.resourceVersion = resourceVersionOf(object);
    this.noteSuccess();
  }

  private upsert(raw: unknown): string {
    const key = keyOf(raw);
    this.dispatch(key, raw, this.keys.has(key) ? "update" : "add");
    this.keys.add(key);
    return key;
  }

  private remove(key: string): void {
    this.keys.delete(key);
    this.dispatch(key, undefined, "delete");
  }

  /** A handler that throws on one object must not keep the others from loading. */
  private dispatch(key: string, raw: unknown, op: string): void {
    const { kind } = this.selection.type;
    this.context.metrics.watchEvents.inc({ op, kind });
    if (this.hasListed && kind !== "Lease")
      this.context.logger.debug({ kind, object: key, op }, "an object changed");
    try {
      this.handler(key, raw);
    } catch (cause) {
      this.context.metrics.internalErrors.inc();
      this.context.logger.error({ err: cause, kind, object: key }, "internal error");
    }
  }

  private callFor(query: Call["query"], metadataKind: string): Call {
    const { type, namespace, fieldSelector, labelSelector, metadataOnly } = this.selection;
    return {
      path: pathOf({ ...type, version: this.version }, namespace),
      query: { ...query, fieldSelector, labelSelector },
      accept: metadataOnly ? `application/json;as=${metadataKind};g=meta.k8s.io;v=v1` : undefined,
      signal: this.context.signal,
    };
  }

  private noteSuccess(): void {
    if (this.failures > 0)
      this.context.logger.info({ kind: this.selection.type.kind }, "the watch works again");
    this.failures = 0;
    this.lastHeard = performance.now();
  }

  /** Deleting a CRD deletes its objects first. So while we still know of any, a 404 is a failure. */
  private canDoWithout(cause: unknown): boolean {
    if (!this.selection.onAccess) return false;
    return this.hasListed ? this.keys.size === 0 && hasStatus(cause, 404) : hasStatus(cause, 403, 404);
  }

  /** Having no right to an optional kind is a choice, and nothing to alert on. */
  private doWithout(cause: unknown): void {
    this.selection.onAccess?.(hasStatus(cause, 403) ? "forbidden" : "absent");
    this.lastHeard = performance.now();
    if (this.failures > 0) return;
    this.context.logger.info(
      { kind: this.selection.type.kind, reason: errorMessage(cause) },
      "doing without an optional kind",
    );
  }

  private noteFailure(cause: unknown): void {
    const { kind, plural, group } = this.selection.type;
    if (!this.hasListed && !this.selection.onAccess && hasStatus(cause, 404)) {
      throw new UserError(
        `the cluster has no CRD ${plural}.${group}; install it with: bulkhead crds | kubectl apply --server-side -f -`,
      );
    }
    this.context.metrics.watchErrors.inc({ kind });
    if (!isWorthLogging(this.failures)) return;
    this.context.logger.warn({ kind, error: errorMessage(cause) }, "cannot list or watch; trying again");
  }
}

function keyOf(raw: unknown): string {
  const { namespace, name } = fieldsOf(fieldsOf(raw).metadata);
  return objectKey(textOf(namespace) ?? "", textOf(name) ?? "");
}
