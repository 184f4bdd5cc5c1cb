/* What `status`, `wait`, `check`, `explain` and `migrate` share. */
import { Command, Option } from "commander";
import { fieldsOf } from "../api/lenient.ts";
import { loadConfigFileAsWritten } from "../config/file.ts";
import { loadConfigFile, type Settings } from "../config/index.ts";
import type { PublicSettings } from "../config/published.ts";
import { escapeControls, escapeLines } from "../inspect/terminal.ts";
import { UserError } from "../telemetry/errors.ts";
import { type Flag, flag, namespacedName, objectName, text, withOptions } from "./flags.ts";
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
  readonly context?: string;
  readonly installation?: string;
  readonly controllerNamespace?: string;
}

/** With a cluster, those of `serve` override what the controller has published. */
export const clusterOptions: readonly Option[] = [
  flag("--context <name>", "The kubeconfig's context to use, in place of the current one.", text),
  flag(
    "--installation <namespace/name>",
    "Uses only this installation's settings. The name is its `--leader-election-resource-name`, which the chart sets to `RELEASE-controller`.",
    namespacedName,
  ),
  flag(
    "--controller-namespace <name>",
    "Where Bulkhead runs, and so keeps its settings and Fall Back records. Without it, the cluster is searched.",
    objectName,
  ),
  ...serveOptions.filter((option) => SHARED.some((name) => name === option.attributeName())),
];

export const inspectOptions: readonly Option[] = [
  flag(
    "-n, --namespace <name>",
    "For objects that name none. Without it `default`, or with a cluster that of the kubeconfig.",
    objectName,
  ),
  ...clusterOptions,
];

export function outputOption<Format extends string>(...formats: Format[]): Flag<"--output", Format> {
  return new Option("-o, --output <format>", "How the result is printed.").choices(formats).default("text");
}

/**
 * The user's flags override those that the controller published, and the user's file replaces its file.
 * `additions` are more keys for the configuration file.
 */
export function settingsOf(
  given: Partial<InspectFlags>,
  published?: PublicSettings,
  additions: object = {},
): Settings {
  const { watchNamespaces, ...flags } = { ...inheritedFlags(given, published), ...given };
  const settings = resolveSettings(
    { ...withOptions(new Command(), serveOptions).opts<ServeFlags>(), ...flags, insecure: true },
    loadConfigFile(given.configPath, (content) =>
      merge(given.configPath ? content : (published?.file ?? {}), additions),
    ),
  );
  // Here it also narrows what is read, so unlike in `serve` it may leave out a namespace that has roots.
  return { ...settings, kubernetes: { ...settings.kubernetes, watchNamespaces: watchNamespaces ?? [] } };
}

function inheritedFlags(
  given: Partial<InspectFlags>,
  published: PublicSettings | undefined,
): PublicSettings["flags"] {
  const { defaultClasses, gatewayControllerName, ...rest } = published?.flags ?? {};
  const { gateway } = fieldsOf(loadConfigFileAsWritten(given.configPath).content);
  return {
    ...rest,
    // --ingress-class-name means only those classes.
    ...(!given.ingressClassName && { defaultClasses }),
    ...(!fieldsOf(gateway).controllerName && { gatewayControllerName }),
  };
}

/** Says on standard error whose settings are in use, and what could not be learnt. */
export function reportSettings(installations: readonly string[], notes: readonly string[]): void {
  const using =
    installations.length > 0
      ? [`Read the settings of the Bulkhead installation ${installations.join(" and ")}.`]
      : [];
  for (const line of [...using, ...notes.map((note) => `note: ${note}`)])
    process.stderr.write(`${escapeControls(line)}\n`);
}

const COULD_NOT_RUN = 2;

/** Exit code 1 means that the objects have an error, so every other failure exits with 2. So does a result of undefined. */
export function withExitCode<Args extends unknown[]>(
  command: Command,
  run: (...args: Args) => Promise<boolean | undefined>,
): Command {
  command.exitOverride(({ exitCode }) => process.exit(exitCode && COULD_NOT_RUN));
  return command.action(async (...args) => {
    try {
      const isWell = await run(...(args as Args));
      process.exitCode = isWell === undefined ? COULD_NOT_RUN : Number(!isWell);
    } catch (cause) {
      console.error(cause instanceof UserError ? escapeLines(`error: ${cause.message}`) : cause);
      process.exitCode = COULD_NOT_RUN;
    }
  });
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}
