import { createSocket, type Socket } from "node:dgram";
import { once } from "node:events";

const SESSION_LIFETIME = 5000;

/** Forwards each client's datagrams to a target of its own, and the answers back. */
export class DatagramRelay {
  private readonly socket = createSocket("udp4");
  private readonly sessions = new Map<string, Socket>();

  constructor(private readonly target: () => { host: string; port: number } | undefined) {}

  async listen({ host, port }: { host: string; port: number }): Promise<void> {
    this.socket.on("message", (message, client) => {
      const target = this.target();
      if (target) this.sessionOf(client).send(message, target.port, target.host);
    });
    await once(this.socket.bind(port, host), "listening");
  }

  close(): void {
    for (const socket of [this.socket, ...this.sessions.values()]) socket.close();
    this.sessions.clear();
  }

  private sessionOf({ address, port }): Socket {
    const key = `${address}:${port}`;
    if (!this.sessions.has(key)) {
      const session = createSocket("udp4").on("message", (answer) => this.socket.send(answer, port, address));
      this.sessions.set(key, session);
      setTimeout(() => this.sessions.delete(key) && session.close(), SESSION_LIFETIME).unref();
    }
    return this.sessions.get(key);
  }
}
