import { Command } from "commander";
import type { CheckResult } from "../inspect/check/index.ts";
import { paintFor } from "../inspect/terminal.ts";
import { UserError } from "../telemetry/errors.ts";
import { type FlagsOf, flag, withOptions } from "./flags.ts";
import {
  examples,
  type InspectFlags,
  inspectOptions,
  inspectSettingsOf,
  outputOption,
  withExitCode,
} from "./inspecting.ts";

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

async function run(paths: string[], flags: Flags): Promise<boolean> {
  const result = await resultOf(paths, flags);
  const { printResult } = await import("../inspect/check/print.ts");
  process.stdout.write(printResult(result, flags.output, paintFor(process.stdout)));
  return result.findings.every(({ severity }) => severity !== "error");
}

async function resultOf(paths: string[], flags: Flags): Promise<CheckResult> {
  if (paths.length === 0 && !flags.cluster)
    throw new UserError("give files, folders or -, or --cluster to audit the cluster");
  if (flags.kubeconfig && !flags.cluster) throw new UserError("--kubeconfig is for --cluster");
  const options = inspectSettingsOf(flags);
  const [check, { readPaths }] = await Promise.all([
    import("../inspect/check/index.ts"),
    import("../inspect/manifests/index.ts"),
  ]);
  if (paths.length === 0)
    return check.auditCluster(options, flags, (additions) => inspectSettingsOf(flags, additions).settings);
  const reading = await readPaths(paths);
  return flags.cluster
    ? check.checkOverCluster(reading, options, flags)
    : check.checkFiles(reading, options, flags.strict ?? false);
}
