import { once } from "node:events";
import { Worker } from "node:worker_threads";

const resourceLimits = { maxOldGenerationSizeMb: 16, maxYoungGenerationSizeMb: 2 };

/** Threads start on demand, so a sidecar that checks no password has none. */
const idle: Worker[] = [];

/** `password` has a character for each byte. Each call in flight has a thread of its own, so the caller must limit them. */
export async function compareOnThread(password: string, hash: string): Promise<boolean> {
  const thread = idle.pop() ?? new Worker(new URL("./hash-thread.js", import.meta.url), { resourceLimits });
  thread.postMessage({ password, hash });
  // This rejects if the thread dies, and it is then not used again.
  const [matches] = await once(thread, "message");
  idle.push(thread);
  return matches === true;
}
