/* Passwords are checked in a process of their own. Whatever happens to it, the shutdown manager still drains Envoy. */
import { fork } from "node:child_process";
import { errorMessage, type Logger } from "../telemetry/index.ts";

/** What the checker sends once it listens, or cannot. */
export interface StartReport {
  readonly error?: string;
}

/** With its threads, the shutdown manager and the preStop hook, the checker then stays within the container's 256 MiB. */
const HEAP_LIMITS = ["--max-old-space-size=64", "--max-semi-space-size=2"];
const [FIRST_DELAY, LONGEST_DELAY] = [100, 5000];

/** Starts the checker again whenever it ends. Resolves once its first start has succeeded or failed. */
export function superviseChecker(socket: string, logger: Logger): Promise<void> {
  return new Promise((resolve) => {
    const start = (delay: number): void => {
      const checker = fork(new URL("./main.js", import.meta.url), [socket], {
        execArgv: HEAP_LIMITS,
        // The image's options would give it most of the container's memory.
        env: { ...process.env, NODE_OPTIONS: "" },
      });
      let nextDelay = delay;
      checker.once("message", ({ error }: StartReport) => {
        if (error) logger.error({ socket, error }, "the password checker cannot listen");
        else {
          logger.info({ socket, pid: checker.pid }, "the password checker is listening");
          nextDelay = FIRST_DELAY;
        }
        resolve();
      });
      checker.on("error", (cause) =>
        logger.error({ error: errorMessage(cause) }, "cannot run the password checker"),
      );
      checker.once("close", (code, signal) => {
        logger.warn(
          { code, signal },
          "the password checker has ended; its routes answer 503 until it is back",
        );
        setTimeout(start, nextDelay, Math.min(2 * nextDelay, LONGEST_DELAY));
        resolve();
      });
    };
    start(FIRST_DELAY);
  });
}
