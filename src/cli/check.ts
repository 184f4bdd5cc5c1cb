import { Command } from "commander";
import type { CheckResult } from "../inspect/check/index.ts";
import { paintFor } from "../inspect/terminal.ts";
import { UserError } from "../telemetry/errors.ts";
import { type FlagsOf, flag, givenFlags, withOptions } from "./flags.ts";
import {
  examples,
  type InspectFlags,
  inspectOptions,
  outputOption,
  settingsOf,
  withExitCode,
} from "./inspecting.ts";
import { underEachInstallation } from "./installations.ts";

const checkOptions = [
  flag("--strict", "A reference to something outside the files is an error."),
  flag(
    "--cluster",
    "Prints what applying the files to the live cluster would change. With no files, audits the cluster. Writes nothing.",
  ),
  outputOption("text", "json", "github"),
];
type Flags = InspectFlags & FlagsOf<typeof checkOptions>;

export function checkCommand(): Command {
  const command = new Command("check")
    .summary("Reports what is wrong with objects before they are applied.")
    .description(
      "Reports the errors and warnings that the API server and Bulkhead would give for some objects. Exits with 0 if there is no error, 1 if there is, and 2 if it could not run.",
    )
    .argument("[paths...]", "Files or folders of YAML or JSON, or - for standard input.");
  return withExitCode(withOptions(command, [...checkOptions, ...inspectOptions]), run).addHelpText(
    "after",
    examples(
      "bulkhead check deploy/",
      "helm template shop ./chart | bulkhead check --namespace shop -",
      "bulkhead check --strict --output github --config-path bulkhead.yaml deploy/",
      "bulkhead check --cluster proxy.yaml   # the blast radius of this edit",
      "bulkhead check --cluster              # what a switch from Contour or ingress-nginx would change",
    ),
  );
}

async function run(paths: string[], flags: Flags, command: Command): Promise<boolean> {
  const result = await resultOf(paths, flags, givenFlags(command));
  const { printResult } = await import("../inspect/check/print.ts");
  process.stdout.write(printResult(result, flags.output, paintFor(process.stdout)));
  return result.findings.every(({ severity }) => severity !== "error");
}

async function resultOf(paths: string[], flags: Flags, given: Partial<Flags>): Promise<CheckResult> {
  if (paths.length === 0 && !flags.cluster)
    throw new UserError("give files, folders or -, or --cluster to audit the cluster");
  const misplaced = (["kubeconfig", "context", "installation"] as const).find((name) => flags[name]);
  if (misplaced && !flags.cluster) throw new UserError(`--${misplaced} is for --cluster`);
  const options = { settings: settingsOf(given), namespace: flags.namespace };
  const [check, { readPaths }] = await Promise.all([
    import("../inspect/check/index.ts"),
    import("../inspect/manifests/index.ts"),
  ]);
  const reading = await readPaths(paths);
  if (!flags.cluster) return check.checkFiles(reading, options, flags.strict ?? false);
  const results = await underEachInstallation(given, ({ settings, access, settingsWith }) =>
    paths.length === 0
      ? check.auditCluster({ ...options, settings }, access, settingsWith)
      : check.checkOverCluster(reading, { ...options, settings }, access),
  );
  return check.combineResults(results);
}
