/* The main thread's side of the webhook's server. */
import { Worker } from "node:worker_threads";
import type { Endpoint } from "../../config/index.ts";
import { errorMessage, type Logger, type Metrics } from "../../telemetry/index.ts";
import { type AdmissionRequest, type Answer, UNCHECKED } from "./protocol.ts";

/** The certificate, and the secret path that a caller must know. */
export interface ServerCredentials {
  readonly cert: string;
  readonly key: string;
  readonly path: string;
}

export type ToThread =
  | ({ readonly type: "credentials" } & ServerCredentials)
  | { readonly type: "answer"; readonly id: number; readonly answer: Answer };

export type FromThread =
  | { readonly type: "listening" | "unchecked" }
  | {
      readonly type: "request";
      readonly id: number;
      readonly request: AdmissionRequest;
      readonly deadline: number;
    };

export interface ServerContext {
  readonly logger: Logger;
  readonly metrics: Metrics;
  review(request: AdmissionRequest, deadline: number): Promise<Answer>;
}

const RESTART_DELAY = 5000;

/** Nothing that goes wrong here stops the controller: the API server then lets writes through. */
export class WebhookServer {
  private thread: Worker | undefined;
  private credentials: ServerCredentials | undefined;
  private isClosed = false;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly context: ServerContext,
  ) {}

  /** The first call starts the server. */
  use(credentials: ServerCredentials): void {
    this.credentials = credentials;
    this.thread ??= this.startThread();
    this.thread?.postMessage({ type: "credentials", ...credentials } satisfies ToThread);
  }

  close(): void {
    this.isClosed = true;
    void this.thread?.terminate();
  }

  private startThread(): Worker | undefined {
    if (this.isClosed) return undefined;
    const { address, port } = this.endpoint;
    const thread = new Worker(new URL("./server-thread.js", import.meta.url), {
      workerData: { address, port },
      resourceLimits: { maxYoungGenerationSizeMb: 8 },
    });
    thread.on("message", (message: FromThread) => void this.onMessage(message, thread));
    thread.on("error", (cause) => {
      const details = { address, port, error: errorMessage(cause) };
      this.context.logger.error(
        details,
        "the webhook's server has failed, so writes go unchecked; trying again",
      );
      setTimeout(() => this.restart(), RESTART_DELAY).unref();
    });
    return thread;
  }

  private restart(): void {
    this.thread = undefined;
    if (this.credentials) this.use(this.credentials);
  }

  private async onMessage(message: FromThread, thread: Worker): Promise<void> {
    const { logger, metrics, review } = this.context;
    if (message.type === "listening")
      logger.info({ port: this.endpoint.port }, "listening for admission requests");
    if (message.type === "unchecked") metrics.webhookReviews.inc({ result: "unchecked" });
    if (message.type !== "request") return;
    const { id, request, deadline } = message;
    const answer = await review(request, deadline).catch((cause) => {
      const subject = `${request.kind} ${request.namespace}/${request.name}`;
      metrics.internalErrors.inc();
      logger.error({ err: cause, subject }, "internal error in the webhook");
      return UNCHECKED;
    });
    metrics.webhookReviews.inc({ result: resultOf(answer) });
    thread.postMessage({ type: "answer", id, answer } satisfies ToThread);
  }
}

function resultOf({ isUnchecked, refusal, warnings }: Answer): string {
  if (isUnchecked) return "unchecked";
  if (refusal) return "refused";
  return warnings.length > 0 ? "warned" : "allowed";
}
