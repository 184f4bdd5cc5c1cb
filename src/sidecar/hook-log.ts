/* The kubelet discards what a preStop hook prints. So the hook also sends its log to the sidecar, which prints it. */
import { rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { createInterface } from "node:readline";
import { createLogger, errorMessage, type Logger } from "../telemetry/index.ts";

/** Beside the one path that the hook and the sidecar both know. */
const socketOf = (readyFile: string): string => `${readyFile}.sock`;

/** For the sidecar. Envoy drains as well without this, so a failure is only a warning. */
export function printHookLog(readyFile: string, logger: Logger): void {
  const warn = (cause: unknown): void =>
    logger.warn({ error: errorMessage(cause) }, "cannot log Envoy's drain");
  rmSync(socketOf(readyFile), { force: true });
  createServer((hook) =>
    createInterface(hook)
      .on("line", (line) => print(line, logger))
      .on("error", warn),
  )
    .on("error", warn)
    .listen(socketOf(readyFile));
}

/** For the hook. It writes to `logger`, and to the sidecar if one is listening. */
export function hookLogger(readyFile: string, logger: Logger): Logger {
  const sidecar = connect(socketOf(readyFile))
    .on("error", () => {})
    .unref();
  const write = (line: string): void => {
    print(line, logger);
    sidecar.write(line);
  };
  return createLogger({ format: "json", output: { write } });
}

function print(jsonLine: string, logger: Logger): void {
  const { level, time: _, msg, ...fields }: Record<string, unknown> = JSON.parse(jsonLine);
  logger[level === "warn" ? "warn" : "info"](fields, String(msg));
}
