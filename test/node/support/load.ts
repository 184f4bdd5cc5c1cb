import { once } from "node:events";
import { Agent } from "node:http";
import { Agent as SecureAgent } from "node:https";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import type { Gate } from "../../cluster/gate.ts";

/** Each client stops at either bound, even if its test never stops it. */
const MAX_REQUESTS = 20_000;
const MAX_MILLISECONDS = 600_000;
const PAUSE = 40;

export interface Target {
  readonly gate: Gate;
  readonly host: string;
  readonly ca: string;
}

/** A slow request is always under way, so that each stop has something to cut. */
const CLIENTS = ["http", "https"].flatMap((scheme) => [
  { scheme, kind: "keep-alive", path: "/" },
  { scheme, kind: "new", path: "/" },
  { scheme, kind: "slow", path: "/?delay=2000" },
]);

/** Runs the action while six clients send requests to each target, with no retry. Prints their counts, and fails if one is lost. */
export async function underLoad<T>(
  name: string,
  targets: readonly Target[],
  action: () => Promise<T>,
): Promise<T> {
  const startedAt = Date.now();
  const counts: Record<string, number> = {};
  const lost: string[] = [];
  let isStopped = false;

  const send = async ({ gate, host, ca }: Target, { scheme, kind, path }) => {
    const agent =
      kind === "keep-alive" && new (scheme === "https" ? SecureAgent : Agent)({ keepAlive: true });
    for (
      let sent = 0;
      !isStopped && sent < MAX_REQUESTS && Date.now() - startedAt < MAX_MILLISECONDS;
      sent++
    ) {
      const at = new Date().toISOString();
      const { status, body } = await gate.request(`${scheme}://${host}${path}`, { agent, ca });
      counts[`${scheme} ${kind}`] = (counts[`${scheme} ${kind}`] ?? 0) + 1;
      if (status !== 200 || body !== "app") lost.push(`${at} ${scheme}://${host} ${kind}: ${status} ${body}`);
      await sleep(PAUSE);
    }
    if (!isStopped) lost.push(`the load on ${host} reached its bound before the action had ended`);
    if (agent) agent.destroy();
  };

  const clients = targets.flatMap((target) => CLIENTS.map((client) => send(target, client)));
  try {
    return await action();
  } finally {
    isStopped = true;
    await Promise.all(clients);
    const total = Object.values(counts).reduce((sum, count) => sum + count, 0);
    const parts = Object.entries(counts).map((entry) => entry.join(" "));
    process.stdout.write(`   ${name}: ${total} requests, ${lost.length} lost (${parts.sort().join(", ")})\n`);
    expect.soft(lost.slice(0, 20), `requests lost in: ${name}`).toEqual([]);
  }
}

/** Sends half of a request. Returns a function that sends the rest, and gives the whole response. */
export async function beginRequest({ gate, host }: Target): Promise<() => Promise<string>> {
  const socket = connect(gate.ports.http, gate.address);
  await once(socket, "connect");
  const response = text(socket).catch(String);
  socket.write(`GET / HTTP/1.1\r\nHost: ${host}\r\n`);
  return () => {
    socket.write("Connection: close\r\n\r\n");
    return response;
  };
}
