import * as http from "node:http";
import * as https from "node:https";
import { text } from "node:stream/consumers";
import type { ResourceType } from "../api/index.ts";
import { fieldsOf, textOf } from "../api/lenient.ts";
import { errorCode, type Logger } from "../telemetry/index.ts";
import type { Credentials } from "./credentials.ts";
import { pause } from "./retry.ts";
import type { Throttle } from "./throttle.ts";

/** An error response from the API server. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    /** How long the server asks us to stay away, in milliseconds. */
    readonly retryAfter?: number,
  ) {
    super(message);
  }
}

export function hasStatus(cause: unknown, ...statuses: number[]): boolean {
  return cause instanceof ApiError && statuses.includes(cause.status);
}

export interface Call {
  readonly method?: "POST" | "PUT" | "PATCH" | "DELETE";
  readonly path: string;
  readonly query?: Readonly<Record<string, string | undefined>>;
  readonly body?: unknown;
  readonly accept?: string;
  /** Without it, a PATCH is a merge patch. */
  readonly contentType?: string;
  /** How long the connection may be silent, in milliseconds. */
  readonly timeout?: number;
  readonly signal?: AbortSignal;
  /** With it, the call is repeated for as long as it gets 429, and this is told each time. */
  readonly onThrottled?: (cause: ApiError) => void;
}

export const APPLY_MANAGER = "bulkhead";
const DEFAULT_TIMEOUT = 20_000;
/** As in kubectl. */
const MAX_RETRIES = 10;
const MAX_RETRY_AFTER = 60_000;
const MAX_ERROR_LENGTH = 500;

export function pathOf({ group, version, plural }: ResourceType, namespace?: string, name?: string): string {
  const steps = [...(namespace ? ["namespaces", namespace] : []), plural, ...(name ? [name] : [])];
  return `${group ? `/apis/${group}` : "/api"}/${version}/${steps.map(encodeURIComponent).join("/")}`;
}

export interface ClientOptions {
  readonly throttle?: Throttle | undefined;
  /** A write throws, and never reaches the API server. */
  readonly isReadOnly?: boolean;
  /** Gets a line for each call, with no content. */
  readonly logger?: Logger | undefined;
}

/** Raw JSON over kept-alive connections. */
export class KubeClient {
  private readonly transport: typeof http | typeof https;
  private readonly agent: http.Agent;

  constructor(
    private readonly credentials: Credentials,
    private readonly options: ClientOptions = {},
  ) {
    const { checkServerIdentity } = credentials;
    this.transport = credentials.server.protocol === "https:" ? https : http;
    this.agent = new this.transport.Agent({ keepAlive: true, checkServerIdentity });
  }

  async call(call: Call): Promise<unknown> {
    return JSON.parse(await this.text(call));
  }

  async text(call: Call): Promise<string> {
    await this.options.throttle?.turn();
    return text(await this.open(call));
  }

  /** Returns undefined for an object that does not exist. */
  async get(path: string): Promise<unknown> {
    try {
      return await this.call({ path });
    } catch (cause) {
      if (hasStatus(cause, 404)) return undefined;
      throw cause;
    }
  }

  /** Server-side apply. It takes back any field that someone else has changed. */
  apply(path: string, body: unknown, signal: AbortSignal, fieldManager = APPLY_MANAGER): Promise<unknown> {
    const query = { fieldManager, force: "true" };
    return this.call({
      method: "PATCH",
      path,
      query,
      body,
      contentType: "application/apply-patch+yaml",
      signal,
    });
  }

  /** One value for each line of the response, until the server ends it. */
  async *stream(call: Call): AsyncGenerator<unknown> {
    const response = await this.open(call);
    let rest = "";
    for await (const chunk of response.setEncoding("utf8") as AsyncIterable<string>) {
      const [first = "", ...others] = chunk.split("\n");
      const lines = [rest + first, ...others];
      rest = lines.pop() ?? "";
      for (const line of lines) yield JSON.parse(line);
    }
  }

  close(): void {
    this.agent.destroy();
  }

  /** Repeats a request when the server says to, so that a throttled page does not start its list again. */
  private async open(call: Call): Promise<http.IncomingMessage> {
    // A call with a timeout of its own, such as a Lease's renewal, is of no use later.
    const deadline = performance.now() + (call.timeout ?? Number.POSITIVE_INFINITY);
    for (let retries = 0; ; retries++) {
      try {
        return await this.openOnce(call);
      } catch (cause) {
        if (!(cause instanceof ApiError) || cause.retryAfter === undefined) throw cause;
        if (call.onThrottled && cause.status === 429) call.onThrottled(cause);
        else if (call.onThrottled || retries === MAX_RETRIES) throw cause;
        else if (performance.now() + cause.retryAfter > deadline) throw cause;
        await pause(cause.retryAfter, call.signal);
        call.signal?.throwIfAborted();
      }
    }
  }

  private async openOnce(call: Call): Promise<http.IncomingMessage> {
    const { method = "GET", path } = call;
    if (this.options.isReadOnly && method !== "GET") throw new Error(`a shadow must not ${method} ${path}`);
    const options = this.credentials.requestOptions();
    const response = await this.send(call, await options);
    const status = response.statusCode ?? 0;
    this.options.logger?.info({ method, path, status }, "called the API server");
    if (status >= 200 && status < 300) return response;
    if (status === 401) this.credentials.expire(options);
    const reason = reasonIn(await text(response)).slice(0, MAX_ERROR_LENGTH);
    throw new ApiError(status, `${status} ${reason}`, retryAfter(status, response.headers["retry-after"]));
  }

  private send(call: Call, base: https.RequestOptions): Promise<http.IncomingMessage> {
    const { method = "GET", body, accept = "application/json", timeout = DEFAULT_TIMEOUT, signal } = call;
    const { contentType = method === "PATCH" ? "application/merge-patch+json" : "application/json" } = call;
    const { isProxied, checkServerIdentity } = this.credentials;
    const content = body === undefined ? undefined : JSON.stringify(body);
    const requestOptions: https.RequestOptions = {
      ...base,
      method,
      signal,
      timeout,
      ...(isProxied ? { checkServerIdentity } : { agent: this.agent }),
      headers: {
        ...(base.headers as http.OutgoingHttpHeaders),
        accept,
        "content-type": contentType,
        // Node gives a DELETE none, and the server would read its body as the next request.
        ...(content && { "content-length": Buffer.byteLength(content) }),
        "user-agent": "bulkhead",
      },
    };
    return new Promise((resolve, reject) => {
      let response: http.IncomingMessage | undefined;
      const request = this.transport.request(this.urlOf(call), requestOptions, (answer) => {
        response = answer;
        resolve(answer);
      });
      request.on("error", (cause) => reject(explained(cause)));
      request.on("timeout", () => {
        (response ?? request).destroy(new Error(`the API server was silent for ${timeout / 1000} s`));
        this.dropIdleConnections();
      });
      request.end(content);
    });
  }

  private urlOf({ path, query = {} }: Call): URL {
    const url = new URL(this.credentials.server);
    url.pathname = url.pathname.replace(/\/$/, "") + path;
    for (const [name, value] of Object.entries(query)) {
      if (value) url.searchParams.set(name, value);
    }
    return url;
  }

  /** Where one connection has gone silent, those that wait in the pool probably have too. */
  private dropIdleConnections(): void {
    for (const socket of Object.values(this.agent.freeSockets).flat()) socket?.destroy();
  }
}

/** In milliseconds, and at least a second, with jitter so that throttled calls do not all return together. */
export function retryAfter(status: number, seconds: unknown): number | undefined {
  if (status !== 429 && (status < 500 || !Number.isFinite(Number(seconds)))) return undefined;
  const asked = Math.min(Math.max(Number(seconds) || 0, 1) * 1000, MAX_RETRY_AFTER);
  return asked * (1 + Math.random() / 5);
}

/** OpenSSL's words, such as "self-signed certificate", do not say whose certificate it is or what to check. */
function explained(cause: Error): Error {
  if (!/SELF_SIGNED|^UNABLE_TO_(GET_ISSUER|VERIFY)/.test(errorCode(cause) ?? "")) return cause;
  return new Error(
    `the API server's certificate is not from the configured certificate-authority: ${cause.message}`,
  );
}

function reasonIn(body: string): string {
  try {
    return textOf(fieldsOf(JSON.parse(body)).message) ?? "";
  } catch {
    return body.trim();
  }
}
