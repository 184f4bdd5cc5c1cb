import { type ChannelCredentials, Client, type ClientDuplexStream } from "@grpc/grpc-js";
import type { Logger } from "../../telemetry/index.ts";
import type { Delivery } from "../delivery.ts";
import type { Rejection } from "../quarantine/rejection.ts";
import type { ReplicaStatusListener } from "../replica-status.ts";
import { HEARTBEAT, type Receipt, replicasService, SILENCE, type StatusMessage } from "./protocol.ts";

export interface ReporterContext {
  readonly identity: string;
  readonly delivery: Delivery;
  readonly logger: Logger;
  credentials(): ChannelCredentials;
  /** Undefined while there is no leader, or this replica is the leader. */
  leaderAddress(): string | undefined;
}

/** A follower's side: keeps one stream open to the current leader, until the signal aborts. */
export function reportToLeader(context: ReporterContext, signal: AbortSignal): void {
  let link: Link | undefined;
  let lastFault: string | undefined;
  const timer = setInterval(() => {
    const address = context.leaderAddress();
    if (link && (link.address !== address || link.fault)) {
      if (link.fault && link.fault !== lastFault) {
        context.logger.warn(
          { leader: link.address, error: link.fault },
          "cannot report to the leader; trying again",
        );
      }
      lastFault = link.fault;
      link.close();
      link = undefined;
    }
    link ??= address ? new Link(context, address) : undefined;
    link?.send();
  }, HEARTBEAT);
  signal.addEventListener("abort", () => {
    clearInterval(timer);
    link?.close();
  });
}

/** One stream to the leader. It sends the whole status first, and then only changes. */
class Link {
  private readonly client: Client;
  private readonly call: ClientDuplexStream<StatusMessage, Receipt>;
  private readonly changed: Set<string>;
  private sentRejections: readonly Rejection[] | undefined;
  private lastMessageAt = performance.now();
  private failure: string | undefined;
  private isSendScheduled = false;

  constructor(
    private readonly context: ReporterContext,
    readonly address: string,
  ) {
    const { Report: method } = replicasService;
    if (!method) throw new Error("protos/ has no Replicas.Report");
    this.changed = new Set(context.delivery.objects());
    this.client = new Client(address, context.credentials(), {
      "grpc.enable_http_proxy": 0,
      "grpc.enable_retries": 0,
      "grpc.use_local_subchannel_pool": 1,
      // An address is no server name, and the leader is known by the name in its certificate.
      "grpc.ssl_target_name_override": "bulkhead",
    });
    this.call = this.client.makeBidiStreamRequest(
      method.path,
      method.requestSerialize,
      method.responseDeserialize,
    );
    this.call.on("data", (receipt: Receipt) => {
      this.lastMessageAt = performance.now();
      context.delivery.shed(receipt.is_stale ?? false);
    });
    this.call
      .on("error", (error) => this.fail(error.message))
      .on("end", () => this.fail("the leader ended the stream"));
    context.delivery.listeners.add(this.noteChange);
  }

  get fault(): string | undefined {
    return (
      this.failure ?? (performance.now() - this.lastMessageAt > SILENCE ? "the leader is silent" : undefined)
    );
  }

  /** Each message carries the Envoy list too, so the leader never checks an ACK against an older list. */
  send(): void {
    if (this.failure || this.call.writableNeedDrain) return;
    const { identity, delivery } = this.context;
    const { envoys, joining, vanished, lagging } = delivery.envoyList;
    const objects = [...this.changed].map((object) => {
      const progress = delivery.progressOf(object);
      return { object, content: progress?.content, is_held: progress?.isAcked };
    });
    this.call.write({
      replica: identity,
      objects,
      envoys: [...envoys],
      joining: [...joining],
      vanished: [...vanished],
      lagging: [...lagging],
      abilities: delivery.abilities.map(({ hasSidecar, ...others }) => ({
        has_sidecar: hasSidecar,
        ...others,
      })),
      rejections: delivery.rejections === this.sentRejections ? undefined : { all: [...delivery.rejections] },
    });
    this.changed.clear();
    this.sentRejections = delivery.rejections;
  }

  close(): void {
    this.fail("closed");
    this.context.delivery.listeners.delete(this.noteChange);
    this.context.delivery.shed(false);
    this.call.cancel();
    this.client.close();
  }

  private fail(reason: string): void {
    this.failure ??= reason;
  }

  private readonly noteChange: ReplicaStatusListener = (objects) => {
    for (const object of objects) this.changed.add(object);
    if (this.isSendScheduled) return;
    this.isSendScheduled = true;
    setImmediate(() => {
      this.isSendScheduled = false;
      this.send();
    });
  };
}
