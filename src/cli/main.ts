#!/usr/bin/env node
import { constants } from "node:os";
import { UserError } from "../telemetry/errors.ts";

/**
 * The kernel drops a signal for a container's first process unless that has a handler. So we end as any other
 * process would, except while a command has a handler of its own.
 */
function exitOn(signal: "SIGTERM" | "SIGINT"): void {
  process.on(signal, () => {
    if (process.listenerCount(signal) === 1) process.exit(128 + constants.signals[signal]);
  });
}

if (process.pid === 1) {
  exitOn("SIGTERM");
  exitOn("SIGINT");
}

// A reader that closes the pipe early, as `head` does, is no failure.
process.stdout.on("error", () => process.exit());

try {
  // Loaded only now, so that no signal is lost while it loads.
  const { createProgram } = await import("./program.ts");
  const [first, ...rest] = process.argv.slice(2);
  // The words to complete are a half-written command line, which commander would refuse.
  if (first === "__complete") await (await import("./complete.ts")).printCompletions(rest);
  else await (await createProgram(first)).parseAsync();
} catch (cause) {
  if (!(cause instanceof UserError)) throw cause;
  process.stderr.write(`error: ${cause.message}\n`);
  process.exit(1);
}
