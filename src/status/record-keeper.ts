import { typeOfKind } from "../api/index.ts";
import { isWorthLogging, type KubeContext, retryDelay, Workers } from "../kube/index.ts";
import { type ObjectId, objectId } from "../model/index.ts";
import { errorMessage } from "../telemetry/index.ts";
import type { DesiredStatus } from "./builder.ts";
import type { Observed } from "./observed.ts";
import type { Records } from "./records.ts";

export interface RecordSources {
  readonly records: Records;
  readonly observed: ReadonlyMap<ObjectId, Observed>;
}

/** Stores and garbage-collects the Fall Back records, for one term of leadership. */
export class RecordKeeper {
  /** By the owner's UID. */
  private readonly sweepers = new Workers(
    (uid) => this.sweep(uid),
    (uid) => this.sources.records.known.get(uid)?.owner.namespace ?? "",
  );
  private failures = 0;

  constructor(
    private readonly context: KubeContext,
    private readonly sources: RecordSources,
  ) {
    this.sweepers.enqueueLater(sources.records.known.keys());
  }

  /** Stores or removes the object's record as needed. Returns the error message if that fails. */
  async follow({ object, record }: DesiredStatus): Promise<string | undefined> {
    const { records } = this.sources;
    const { recording = "settled", spec } = record ?? {};
    try {
      if (recording === "due")
        await records.store(this.context, object, { generation: object.generation, spec });
      else if (recording !== "settled") await records.remove(this.context, object.uid);
      return undefined;
    } catch (cause) {
      this.noteFailure(cause);
      return errorMessage(cause);
    }
  }

  /** Removes this record if its owner is gone. */
  check(uid: string): void {
    if (this.sources.records.known.has(uid)) this.sweepers.enqueue(uid);
  }

  stop(): void {
    this.sweepers.stop();
  }

  private async sweep(uid: string): Promise<void> {
    const { records, observed } = this.sources;
    const owner = records.known.get(uid)?.owner;
    const type = owner && typeOfKind(owner.kind);
    if (!owner || !type || observed.get(objectId(owner.kind, owner.namespace, owner.name))?.uid === uid)
      return;
    try {
      await records.removeIfOwnerIsGone(this.context, type, owner);
    } catch (cause) {
      this.noteFailure(cause);
      this.sweepers.enqueueAfter(uid, retryDelay(this.failures));
    }
  }

  private noteFailure(cause: unknown): void {
    if (this.context.signal.aborted || !isWorthLogging(this.failures++)) return;
    this.context.logger.warn({ error: errorMessage(cause) }, "cannot write a Fall Back record; trying again");
  }
}
