import { objectKey, type ResourceType } from "../api/index.ts";
import { fieldsOf, integerOf, textOf } from "../api/lenient.ts";
import { errorMessage, UserError } from "../telemetry/index.ts";
import { ApiError, type Call, hasStatus, pathOf, retryAfter } from "./client.ts";
import type { KubeContext } from "./context.ts";
import { list, resourceVersionOf } from "./list.ts";
import { ListBackoff } from "./list-backoff.ts";
import { Refusals, versionsOf } from "./refusals.ts";
import { isWorthLogging, pause } from "./retry.ts";

export interface Selection {
  readonly type: ResourceType;
  /** Absent for all of them. */
  readonly namespace?: string;
  readonly fieldSelector?: string;
  readonly labelSelector?: string;
  readonly metadataOnly?: boolean;
  /** Makes the kind optional: absent or forbidden for good, it counts as listed. Called when its access changes. */
  readonly onAccess?: (access: Access) => void;
  /** Runs before the handler gets an object that a watch event brought, and gives it `prepared`. Later events wait. */
  readonly prepare?: ((raw: unknown) => Promise<unknown>) | undefined;
}

export type Access = "readable" | "absent" | "forbidden";

/** Takes an object's raw JSON under its `namespace/name`, or undefined once it is deleted. It may get the same object twice. */
export type ObjectHandler = (key: string, raw: unknown, prepared?: unknown) => void;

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
  const forbidden = new Set<string | undefined>();
  // A kind is forbidden while it is in any of the namespaces, whichever answered last.
  const noteAccess = (namespace: string | undefined, access: Access): void => {
    if (access === "forbidden") forbidden.add(namespace);
    else forbidden.delete(namespace);
    selection.onAccess?.(forbidden.size > 0 ? "forbidden" : access);
  };
  return Promise.all(
    scopes.map((namespace) => {
      const onAccess = selection.onAccess && ((access: Access): void => noteAccess(namespace, access));
      return inform(context, { ...selection, namespace, onAccess }, handler);
    }),
  );
}

/** Keeps only keys. The handler keeps what it needs of each object. */
class Informer {
  private readonly keys = new Set<string>();
  private resourceVersion = "";
  private version = "";
  /** Undefined until the first list, or the first lasting refusal. */
  private access: Access | undefined;
  private readonly refusals: Refusals;
  private failures = 0;
  private lastHeard = performance.now();
  private readonly backoff: ListBackoff;

  constructor(
    private readonly context: KubeContext,
    private readonly selection: Selection,
    private readonly handler: ObjectHandler,
  ) {
    const { type, namespace, onAccess } = selection;
    this.refusals = new Refusals(context.probe, {
      verb: "list",
      type,
      namespace,
      isOptional: Boolean(onAccess),
    });
    this.backoff = new ListBackoff(context, type);
    const silenceSeconds = (): number =>
      this.backoff.isRefused ? 0 : (performance.now() - this.lastHeard) / 1000;
    context.metrics.watches.add({ kind: selection.type.kind, silenceSeconds });
  }

  async run(onListed: () => void): Promise<void> {
    const { signal } = this.context;
    while (!signal.aborted) {
      // After any failure but a 429 it lists afresh: the server may have come back with an older history.
      try {
        await this.listAnyVersion();
        this.backoff.noteList();
        this.setAccess("readable");
        onListed();
        for (;;) await this.watch();
      } catch (cause) {
        if (signal.aborted) return;
        const access = await this.accessShownBy(cause);
        if (access) {
          this.doWithout(access, cause);
          onListed();
          await this.backoff.afterRefusal(access === "absent");
        } else {
          this.noteFailure(cause);
          await this.backoff.afterFailure(cause, !this.access);
        }
      }
    }
  }

  private async listAnyVersion(): Promise<void> {
    const versions = versionsOf(this.selection.type);
    for (const candidate of versions) {
      this.version = candidate;
      try {
        return await this.list();
      } catch (cause) {
        if (!hasStatus(cause, 404) || candidate === versions.at(-1)) throw cause;
      }
    }
  }

  private async list(): Promise<void> {
    const unseen = new Set(this.keys);
    const call = this.callFor({}, "PartialObjectMetadataList");
    this.resourceVersion = await list(this.context.client, call, (raw) => unseen.delete(this.upsert(raw)));
    // Only a whole list can say that something is gone.
    for (const key of unseen) this.remove(key);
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
    const hasLasted = (): boolean => performance.now() - startedAt >= 1000;
    try {
      for await (const event of this.context.client.stream(call)) await this.apply(event);
    } catch (cause) {
      if (!(cause instanceof ApiError) || cause.status !== 429) throw cause;
      this.noteFailure(cause);
      return await pause(cause.retryAfter ?? 0, this.context.signal);
    } finally {
      if (hasLasted()) this.backoff.noteWatch();
    }
    if (!hasLasted()) throw new Error("the API server ended the watch at once");
    this.noteSuccess();
  }

  private async apply(event: unknown): Promise<void> {
    const { type, object } = fieldsOf(event);
    if (type === "ERROR") {
      const { code, message, details } = fieldsOf(object);
      const status = integerOf(code) ?? 500;
      const wait = retryAfter(status, fieldsOf(details).retryAfterSeconds);
      throw new ApiError(status, `${code} ${textOf(message) ?? ""}`, wait);
    }
    if (type === "ADDED" || type === "MODIFIED")
      // If that fails, the handler fails in the same way, and reports it.
      this.upsert(object, await this.selection.prepare?.(object).catch(() => undefined));
    if (type === "DELETED") this.remove(keyOf(object));
    this.resourceVersion = resourceVersionOf(object);
    this.noteSuccess();
  }

  private upsert(raw: unknown, prepared?: unknown): string {
    const key = keyOf(raw);
    this.dispatch(key, raw, this.keys.has(key) ? "update" : "add", prepared);
    this.keys.add(key);
    return key;
  }

  private remove(key: string): void {
    this.keys.delete(key);
    this.dispatch(key, undefined, "delete");
  }

  /** A handler that throws on one object must not keep the others from loading. */
  private dispatch(key: string, raw: unknown, op: string, prepared?: unknown): void {
    const { kind } = this.selection.type;
    this.context.metrics.watchEvents.inc({ op, kind });
    if (this.access === "readable" && kind !== "Lease")
      this.context.logger.debug({ kind, object: key, op }, "an object changed");
    try {
      this.handler(key, raw, prepared);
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
      onThrottled: (cause) => this.noteFailure(cause),
    };
  }

  private noteSuccess(): void {
    if (this.failures > 0)
      this.context.logger.info({ kind: this.selection.type.kind }, "the watch works again");
    this.failures = 0;
    this.lastHeard = performance.now();
  }

  /** Returns undefined if the failure changes nothing: it may be passing, or the last list stands. */
  private async accessShownBy(cause: unknown): Promise<Access | undefined> {
    const status = [403, 404].find((one) => hasStatus(cause, one));
    if (!status) {
      this.refusals.reset();
      return undefined;
    }
    const shown = status === 403 ? "forbidden" : "absent";
    if (!this.selection.onAccess) {
      const isMissing = !this.access && shown === "absent" && (await this.refusals.areLasting(status));
      return isMissing ? shown : undefined;
    }
    if (shown === this.access) return shown;
    // Deleting a CRD deletes its objects first. So while we still know of any, a 404 is a failure.
    if (this.access === "readable") return shown === "absent" && this.keys.size === 0 ? shown : undefined;
    // The last list of an absent kind is the empty one, and it stands like any other.
    if (this.access === "absent") return undefined;
    return (await this.refusals.areLasting(status)) ? shown : undefined;
  }

  private setAccess(access: Access): void {
    if (access === this.access) return;
    this.access = access;
    this.selection.onAccess?.(access);
  }

  /** Having no right to an optional kind may be a choice, so it counts as no watch error. */
  private doWithout(access: Access, cause: unknown): void {
    const { kind, plural, group } = this.selection.type;
    if (!this.selection.onAccess) {
      throw new UserError(
        `the cluster has no CRD ${plural}.${group}; install it with: bulkhead crds | kubectl apply --server-side -f -`,
      );
    }
    if (access === this.access) return;
    this.setAccess(access);
    const level = access === "forbidden" ? "warn" : "info";
    this.context.logger[level]({ kind, reason: errorMessage(cause) }, "doing without an optional kind");
  }

  private noteFailure(cause: unknown): void {
    const { kind } = this.selection.type;
    const mayBeAChoice = !this.access && this.selection.onAccess && hasStatus(cause, 403, 404);
    if (!mayBeAChoice) this.context.metrics.watchErrors.inc({ kind });
    if (!isWorthLogging(this.failures++)) return;
    this.context.logger.warn({ kind, error: errorMessage(cause) }, "cannot list or watch; trying again");
  }
}

function keyOf(raw: unknown): string {
  const { namespace, name } = fieldsOf(fieldsOf(raw).metadata);
  return objectKey(textOf(namespace) ?? "", textOf(name) ?? "");
}
