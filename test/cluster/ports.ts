import { once } from "node:events";
import { connect } from "node:net";
import type { Program } from "./process.ts";

export async function listening(
  program: Program,
  host: string,
  port: number,
  seconds?: number,
): Promise<Program> {
  await program.until(async () => {
    const socket = connect(port, host);
    await once(socket, "connect");
    return Boolean(socket.destroy());
  }, seconds);
  return program;
}
