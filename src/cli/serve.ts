import { Command } from "commander";
import { createLogger, type LogFormat } from "../telemetry/logger.ts";
import { type ServeFlags, serveOptions } from "./serve-flags.ts";
import { resolveSettings } from "./serve-settings.ts";
import { packageVersion } from "./version.ts";

export function serveCommand(): Command {
  const command = new Command("serve").description("Runs the controller.");
  for (const option of serveOptions()) command.addOption(option);
  return command.action(() => serve(command.optsWithGlobals()));
}

async function serve(flags: ServeFlags & { readonly logFormat: LogFormat }): Promise<void> {
  const settings = resolveSettings(flags);
  const stopping = new AbortController();
  // Once each, so that a second signal ends a stop that hangs.
  for (const signal of ["SIGTERM", "SIGINT"]) process.once(signal, () => stopping.abort());

  // Loaded late, so that the other commands and a wrong flag answer quickly.
  const { runController } = await import("../controller/controller.ts");
  await runController(
    packageVersion(),
    settings,
    createLogger({ debug: settings.debug, format: flags.logFormat }),
    stopping.signal,
  );
  process.exit(0);
}
