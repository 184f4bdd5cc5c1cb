import type { Account, Progress, Roll } from "../account.ts";
import type { Rejection } from "../quarantine/rejection.ts";
import { type AccountMessage, SILENCE } from "./protocol.ts";

/** The leader's copy of a follower's account, as one stream has told it. */
export class RemoteAccount implements Account {
  roll: Roll = { envoys: [], joining: [], vanished: [], lagging: [] };
  rejections: readonly Rejection[] = [];
  heardAt = performance.now();
  isOpen = true;
  private readonly progress = new Map<string, Progress>();

  constructor(readonly identity: string) {}

  get isInContact(): boolean {
    return this.isOpen && performance.now() - this.heardAt < SILENCE;
  }

  progressOf(object: string): Progress | undefined {
    return this.progress.get(object);
  }

  /** Gives the objects that the message names. */
  apply(message: AccountMessage): string[] {
    const { objects = [], envoys = [], joining = [], vanished = [], lagging = [], rejections } = message;
    this.heardAt = performance.now();
    this.roll = { envoys, joining, vanished, lagging };
    if (rejections) {
      this.rejections = (rejections.all ?? []).map(
        ({ host = "", fingerprint = "", retreat = 0, message = "" }) => ({
          host,
          fingerprint,
          retreat,
          message,
        }),
      );
    }
    return objects.map(({ object = "", content, is_held: isHeld = false }) => {
      if (content) this.progress.set(object, { content, isHeld });
      else this.progress.delete(object);
      return object;
    });
  }
}
