import type { Rejection } from "../quarantine/rejection.ts";
import type { EnvoyList, FleetAbilities, Progress, ReplicaStatus } from "../replica-status.ts";
import { SILENCE, type StatusMessage } from "./protocol.ts";

/** The leader's copy of a follower's status, as reported on one stream. */
export class RemoteStatus implements ReplicaStatus {
  envoyList: EnvoyList = { envoys: [], joining: [], vanished: [], lagging: [] };
  rejections: readonly Rejection[] = [];
  abilities: readonly FleetAbilities[] = [];
  lastMessageAt = performance.now();
  isOpen = true;
  private readonly progress = new Map<string, Progress>();

  constructor(readonly identity: string) {}

  get isInContact(): boolean {
    return this.isOpen && performance.now() - this.lastMessageAt < SILENCE;
  }

  progressOf(object: string): Progress | undefined {
    return this.progress.get(object);
  }

  /** Returns the objects that the message names. */
  apply(message: StatusMessage): string[] {
    const { objects = [], envoys = [], joining = [], vanished = [], lagging = [], rejections } = message;
    this.lastMessageAt = performance.now();
    this.envoyList = { envoys, joining, vanished, lagging };
    this.abilities = (message.abilities ?? []).map(({ fleet = "", minor = 0, has_sidecar = false }) => ({
      fleet,
      minor,
      hasSidecar: has_sidecar,
    }));
    if (rejections) {
      this.rejections = (rejections.all ?? []).map(
        ({ host = "", fingerprint = "", widening = 0, message = "" }) => ({
          host,
          fingerprint,
          widening,
          message,
        }),
      );
    }
    return objects.map(({ object = "", content, is_held: isAcked = false }) => {
      if (content) this.progress.set(object, { content, isAcked });
      else this.progress.delete(object);
      return object;
    });
  }
}
