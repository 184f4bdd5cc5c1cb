import { basename } from "node:path";
import { Command, Option } from "commander";
import { packageVersion, versionCommand } from "./version.ts";

const HINT = "Add --help to see what can be given.";

const COMMANDS = new Map<string, () => Promise<Command>>([
  ["serve", async () => (await import("./serve.ts")).serveCommand()],
  ["status", async () => (await import("./status.ts")).statusCommand()],
  ["wait", async () => (await import("./wait.ts")).waitCommand()],
  ["check", async () => (await import("./check.ts")).checkCommand()],
  ["explain", async () => (await import("./explain.ts")).explainCommand()],
  ["migrate", async () => (await import("./migrate.ts")).migrateCommand()],
  ["bootstrap", async () => (await import("./bootstrap.ts")).bootstrapCommand()],
  ["certgen", async () => (await import("./certgen.ts")).certgenCommand()],
  ["envoy", async () => (await import("./envoy.ts")).envoyCommand()],
  ["crds", async () => (await import("./crds.ts")).crdsCommand()],
  ["hand-back", async () => (await import("./hand-back.ts")).handBackCommand()],
  ["completion", async () => (await import("./completion.ts")).completionCommand()],
  ["version", async () => versionCommand()],
]);

/** If the first argument names a command, only that one is loaded, which starts sooner. */
export async function createProgram(firstArgument = ""): Promise<Command> {
  const isPlugin = basename(process.argv[1] ?? "") === "kubectl-bulkhead";
  const program = new Command(isPlugin ? "kubectl bulkhead" : "bulkhead")
    .description("A Kubernetes ingress controller for Envoy, in which a wrong object harms only itself.")
    .version(packageVersion(), "--version", "Prints the version.")
    .addOption(
      new Option("--log-format <format>", "The log's format.").choices(["text", "json"]).default("text"),
    )
    .showHelpAfterError(HINT);
  const named = COMMANDS.get(firstArgument);
  for (const load of named ? [named] : COMMANDS.values())
    program.addCommand((await load()).showHelpAfterError(HINT));
  return program;
}
