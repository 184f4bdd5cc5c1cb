/* A worker thread. It answers each message with whether the password matches the hash. */
import { parentPort } from "node:worker_threads";
import { matchesHash } from "./hashes.ts";

parentPort?.on("message", ({ password, hash }: { password: string; hash: string }) =>
  parentPort?.postMessage(matchesHash(Buffer.from(password, "latin1"), hash)),
);
