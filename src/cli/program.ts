import { Command, Option } from "commander";
import { bootstrapCommand } from "./bootstrap.ts";
import { certgenCommand } from "./certgen.ts";
import { crdsCommand } from "./crds.ts";
import { envoyCommand } from "./envoy.ts";
import { handBackCommand } from "./hand-back.ts";
import { serveCommand } from "./serve.ts";
import { packageVersion, versionCommand } from "./version.ts";

export function createProgram(): Command {
  const program = new Command("bulkhead")
    .description("A Kubernetes ingress controller for Envoy, in which a wrong object harms only itself.")
    .version(packageVersion(), "--version")
    .addOption(
      new Option("--log-format <format>", "The log's format.").choices(["text", "json"]).default("text"),
    )
    .showHelpAfterError("Add --help to see what can be given.");
  for (const command of [
    serveCommand(),
    bootstrapCommand(),
    certgenCommand(),
    envoyCommand(),
    crdsCommand(),
    handBackCommand(),
    versionCommand(),
  ]) {
    program.addCommand(command.copyInheritedSettings(program));
  }
  return program;
}
