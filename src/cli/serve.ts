import { setFlagsFromString } from "node:v8";
import { Command } from "commander";
import { resources } from "../api/index.ts";
import { loadConfigFileAsWritten, type WrittenConfig } from "../config/file.ts";
import { configurationAsFile, type Settings } from "../config/index.ts";
import { publicSettings } from "../config/published.ts";
import { ownNamespace } from "../controller/identity.ts";
import { createLogger, errorMessage, type LogFormat, UserError } from "../telemetry/index.ts";
import { givenFlags, withOptions } from "./flags.ts";
import { type ServeFlags, serveOptions } from "./serve-flags.ts";
import { resolveSettings } from "./serve-settings.ts";
import { packageVersion } from "./version.ts";

export function serveCommand(): Command {
  const command = withOptions(new Command("serve").description("Runs the controller."), serveOptions);
  return command.action(async () => serve(await settingsOf(command), command.optsWithGlobals().logFormat));
}

async function settingsOf(command: Command): Promise<Settings> {
  const flags = command.opts<ServeFlags>();
  if (!flags.contourConfigName) return withPublished(flags, loadConfigFileAsWritten(flags.configPath));
  const { args, ...configuration } = configurationAsFile(await fetchConfiguration(flags));
  const complain = (text: string): void =>
    void process.stderr.write(`ContourConfiguration ${flags.contourConfigName}: ${text}`);
  const stored = withOptions(new Command(), serveOptions)
    .configureOutput({ outputError: complain })
    .parse(args, { from: "user" })
    .opts<ServeFlags>();
  return withPublished({ ...stored, ...givenFlags(command) }, configuration);
}

function withPublished(flags: ServeFlags, { file, content }: WrittenConfig): Settings {
  return {
    ...resolveSettings(flags, file),
    published: { version: packageVersion(), ...publicSettings(flags, content) },
  };
}

async function fetchConfiguration(flags: ServeFlags): Promise<unknown> {
  const name = flags.contourConfigName;
  const { Credentials, KubeClient, pathOf } = await import("../kube/index.ts");
  const credentials = await Credentials.load(flags);
  const [client, namespace] = [new KubeClient(credentials), ownNamespace(credentials.contextNamespace)];
  try {
    return await client.call({ path: pathOf(resources.contourConfiguration, namespace, name) });
  } catch (cause) {
    throw new UserError(`cannot read ContourConfiguration ${namespace}/${name}: ${errorMessage(cause)}`);
  } finally {
    client.close();
  }
}

async function serve(settings: Settings, format: LogFormat): Promise<void> {
  // Left alone, V8 lets the heap grow to four times what is in use before it collects.
  setFlagsFromString("--heap-growing-percent=25");
  const stopping = new AbortController();
  // Once each, so that a second signal ends a stop that hangs.
  for (const signal of ["SIGTERM", "SIGINT"]) process.once(signal, () => stopping.abort());
  const logger = createLogger({ debug: settings.debug, format });
  // Node would print its warnings as plain text, between the lines of a JSON log.
  process.removeAllListeners("warning");
  process.on("warning", ({ name, message }) => logger.warn({ warning: name }, message));
  // Loaded late, so that the other commands and a wrong flag answer quickly.
  const { runController } = await import("../controller/controller.ts");
  const gateway = { ...settings.gateway, logFormat: format };
  await runController(packageVersion(), { ...settings, gateway }, logger, stopping.signal);
  process.exit(0);
}
