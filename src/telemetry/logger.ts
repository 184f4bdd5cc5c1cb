import { type DestinationStream, destination, type Logger, pino, stdTimeFunctions } from "pino";

export type { Logger };
export type LogFormat = "text" | "json";

export interface LoggerOptions {
  readonly debug?: boolean;
  readonly format?: LogFormat;
  /** Standard error, unless given. */
  readonly output?: DestinationStream;
}

export function createLogger({ debug = false, format = "text", output }: LoggerOptions = {}): Logger {
  // Synchronous, so that the last lines before a crash are not lost.
  const stream = output ?? destination({ fd: 2, sync: true });
  return pino(
    {
      level: debug ? "debug" : "info",
      base: null,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    format === "json" ? stream : { write: (line) => stream.write(toLogfmt(line)) },
  );
}

function toLogfmt(jsonLine: string): string {
  const { time, level, msg, ...fields }: Record<string, unknown> = JSON.parse(jsonLine);
  const pairs = Object.entries({ time, level, msg, ...fields })
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${quoteIfNeeded(key)}=${quoteIfNeeded(value)}`);
  return `${pairs.join(" ")}\n`;
}

/** Quoting keeps a user's text from forging a field or a line. */
function quoteIfNeeded(value: unknown): string {
  const text = typeof value === "string" ? value : JSON.stringify(value);
  return /^[\w.:/@+-]+$/.test(text) ? text : JSON.stringify(text);
}
