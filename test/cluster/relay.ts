import { once } from "node:events";
import { connect, createServer, type ListenOptions, type NetConnectOpts, type Socket } from "node:net";

/** Forwards connections. It can also fail the way that a network does. */
export class Relay {
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer({ allowHalfOpen: true }, (client) => this.forward(client));
  private mode: "open" | "refusing" | "silent" = "open";

  /** If `target` is a function, it is called for each connection. The connection is reset if it returns undefined. */
  constructor(public target: NetConnectOpts | (() => NetConnectOpts | undefined)) {}

  /** Returns the port. */
  async listen(options: ListenOptions): Promise<number> {
    await once(this.server.listen(options), "listening");
    return Reflect.get(Object(this.server.address()), "port");
  }

  /** Resets every connection, and those that come until `restore`. */
  cut(): void {
    this.mode = "refusing";
    for (const socket of this.sockets) socket.destroy();
  }

  /** Stops forwarding and closes nothing. Those connections stay dead after `restore`. */
  silence(): void {
    this.mode = "silent";
    for (const socket of this.sockets) socket.unpipe().removeAllListeners("close").resume();
  }

  restore(): void {
    this.mode = "open";
  }

  close(): void {
    this.cut();
    this.server.close();
  }

  private forward(client: Socket): void {
    this.track(client);
    const target = typeof this.target === "function" ? this.target() : this.target;
    if (this.mode === "refusing" || !target) client.destroy();
    if (this.mode !== "open" || !target) return;
    const upstream = this.track(connect({ ...target, allowHalfOpen: true }));
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      from
        .setNoDelay()
        .on("close", () => to.destroySoon())
        .pipe(to);
    }
  }

  private track(socket: Socket): Socket {
    this.sockets.add(socket);
    return socket.on("error", () => socket.destroy()).on("close", () => this.sockets.delete(socket));
  }
}
