/* A proxy in front of the API server, which injects the faults that it cannot be made to show. */
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { request } from "node:https";
import { freePort } from "../cluster/process.ts";

/** Returns true if it has answered in the API server's place. */
type Interceptor = (url: URL, response: ServerResponse) => boolean;

export class FaultProxy {
  readonly port = freePort();
  intercept: Interceptor = () => false;
  private readonly watches = new Map<ServerResponse, IncomingMessage>();
  private readonly server = createServer((incoming, response) => this.forward(incoming, response));

  constructor(private readonly apiPort: number) {}

  async start(): Promise<void> {
    await once(this.server.listen(this.port, "127.0.0.1"), "listening");
  }

  /** Ends each open watch as the API server does when its time is up. */
  endWatches(): void {
    for (const [response, answer] of this.watches) {
      answer.unpipe();
      response.end();
    }
  }

  /** Forwards nothing more on the open watches, and closes nothing. */
  silenceWatches(): void {
    for (const answer of this.watches.values()) answer.unpipe().resume();
  }

  close(): void {
    this.server.close().closeAllConnections();
  }

  private forward(incoming: IncomingMessage, response: ServerResponse): void {
    const { method, url: path, headers } = incoming;
    const url = new URL(path, "http://api");
    if (this.intercept(url, response)) return;
    const outgoing = request(
      { host: "127.0.0.1", port: this.apiPort, method, path, headers, rejectUnauthorized: false },
      (answer) => {
        response.writeHead(answer.statusCode, answer.headers).flushHeaders();
        answer.on("error", () => response.destroy()).pipe(response);
        if (url.searchParams.has("watch")) this.watches.set(response, answer);
      },
    );
    response.on("close", () => this.watches.delete(response) && outgoing.destroy());
    incoming.pipe(outgoing.on("error", () => response.destroy()));
  }
}
