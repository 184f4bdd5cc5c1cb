import { EventEmitter } from "node:events";
import { objectKey, type ResourceType, resources } from "../api/index.ts";
import type { CrdEvents, KubeContext } from "./context.ts";
import { type Access, inform } from "./informer.ts";
import { pause } from "./retry.ts";

/** Only in case the watch has stopped working. */
const PAUSE_WITHOUT_CRD = 300_000;

/** Watches the names of CRDs, so that the informer of an absent kind need not keep asking for it. It starts when the first one waits. */
export class CrdWatch implements CrdEvents {
  private readonly installed = new Set<string>();
  private readonly changes = new EventEmitter().setMaxListeners(0);
  private isStarted = false;
  private access: Access | undefined;

  constructor(private readonly context: KubeContext) {}

  async untilChanged({ plural, group }: ResourceType, limit: number, signal: AbortSignal): Promise<boolean> {
    if (signal.aborted) return false;
    this.start();
    const key = objectKey("", `${plural}.${group}`);
    const woken = new AbortController();
    const wake = (): void => woken.abort();
    this.changes.on(key, wake);
    signal.addEventListener("abort", wake);
    await pause(limit, woken.signal);
    if (this.access === "readable" && !this.installed.has(key)) await pause(PAUSE_WITHOUT_CRD, woken.signal);
    this.changes.off(key, wake);
    signal.removeEventListener("abort", wake);
    return woken.signal.aborted;
  }

  private start(): void {
    if (this.isStarted) return;
    this.isStarted = true;
    const onAccess = (access: Access): void => {
      this.access = access;
    };
    void inform(this.context, { type: resources.crd, metadataOnly: true, onAccess }, (key, raw) => {
      if (raw === undefined) this.installed.delete(key);
      else this.installed.add(key);
      this.changes.emit(key);
    });
  }
}
