/* What `check`, `explain` and `migrate` share. */
import { Command, Option } from "commander";
import { loadConfigFile } from "../config/index.ts";
import type { InspectSettings } from "../inspect/dry-run/index.ts";
import { UserError } from "../telemetry/errors.ts";
import { type Flag, flag, objectName, withOptions } from "./flags.ts";
import { merge } from "./merge.ts";
import { type ServeFlags, serveOptions } from "./serve-flags.ts";
import { resolveSettings } from "./serve-settings.ts";

/** The flags of `serve` that affect how it reads an object. */
const SHARED = [
  "configPath",
  "ingressClassName",
  "defaultClasses",
  "unclassedIngresses",
  "rootNamespaces",
  "watchNamespaces",
  "gatewayControllerName",
  "kubeconfig",
] as const;

export interface InspectFlags extends Pick<ServeFlags, (typeof SHARED)[number]> {
  readonly namespace?: string;
  readonly controllerNamespace: string;
}

export const inspectOptions: readonly Option[] = [
  flag(
    "-n, --namespace <name>",
    "For objects that name none. Without it `default`, or with a cluster that of the kubeconfig.",
    objectName,
  ),
  ...serveOptions.filter((option) => SHARED.some((name) => name === option.attributeName())),
  flag(
    "--controller-namespace <name>",
    "Where Bulkhead runs, and so keeps its Fall Back records.",
    objectName,
    "bulkhead",
  ),
];

export function outputOption<Format extends string>(...formats: Format[]): Flag<"--output", Format> {
  return new Option("-o, --output <format>", "How the result is printed.").choices(formats).default("text");
}

/** `additions` are more keys for the configuration file. */
export function inspectSettingsOf(flags: Partial<InspectFlags>, additions: object = {}): InspectSettings {
  const settings = resolveSettings(
    { ...withOptions(new Command(), serveOptions).opts<ServeFlags>(), ...flags, insecure: true },
    loadConfigFile(flags.configPath, (content) => merge(content, additions)),
  );
  return { settings, namespace: flags.namespace };
}

const COULD_NOT_RUN = 2;

/** Exit code 1 means that the objects have an error, so every other failure exits with 2. */
export function withExitCode<Args extends unknown[]>(
  command: Command,
  run: (...args: Args) => Promise<boolean>,
): Command {
  command.exitOverride(({ exitCode }) => process.exit(exitCode && COULD_NOT_RUN));
  return command.action(async (...args) => {
    try {
      process.exitCode = (await run(...(args as Args))) ? 0 : 1;
    } catch (cause) {
      console.error(cause instanceof UserError ? `error: ${cause.message}` : cause);
      process.exitCode = COULD_NOT_RUN;
    }
  });
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}
