#!/usr/bin/env node
import { UserError } from "../telemetry/errors.ts";
import { createProgram } from "./program.ts";

// A reader that closes the pipe early, as `head` does, is no failure.
process.stdout.on("error", () => process.exit());

try {
  const program = await createProgram(process.argv[2]);
  await program.parseAsync();
} catch (cause) {
  if (!(cause instanceof UserError)) throw cause;
  process.stderr.write(`error: ${cause.message}\n`);
  process.exit(1);
}
