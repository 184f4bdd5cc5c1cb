import { Command } from "commander";
import { asJson, paintFor } from "../inspect/terminal.ts";
import { type FlagsOf, flag, givenFlags, objectName, withOptions } from "./flags.ts";
import {
  clusterOptions,
  examples,
  type InspectFlags,
  outputOption,
  reportSettings,
  withExitCode,
} from "./inspecting.ts";
import { searchFor } from "./installations.ts";

const statusOptions = [
  flag(
    "-n, --namespace <name>",
    "Only this namespace. Without it all of them, or if you may not read that much, that of the kubeconfig.",
    objectName,
  ),
  flag(
    "-A, --all-namespaces",
    "All namespaces, even if you may not read them, which is then reported.",
  ).conflicts("namespace"),
  outputOption("text", "json"),
];
type Flags = InspectFlags & FlagsOf<typeof statusOptions>;

export function statusCommand(): Command {
  const command = new Command("status")
    .summary("Lists everything that does not serve in full.")
    .description(
      "Lists everything that does not serve in full, with the field, the cause and what to do. " +
        "Exits with 0 if all is well, 1 if not, and 2 if it could not run, or found no fault but could not check everything.",
    )
    .argument("[objects...]", "Only these kinds or objects, as `KIND` or `KIND/NAME`, spelt as for kubectl.");
  return withExitCode(withOptions(command, [...statusOptions, ...clusterOptions]), run).addHelpText(
    "after",
    examples(
      "bulkhead status",
      "bulkhead status --namespace shop --output json",
      "bulkhead status httproute/cart ingresses",
    ),
  );
}

async function run(args: string[], flags: Flags, command: Command): Promise<boolean | undefined> {
  const [{ clusterStatus }, { readTargets }, { printStatus }, { ObjectReader }] = await Promise.all([
    import("../inspect/status/index.ts"),
    import("../inspect/status/kinds.ts"),
    import("../inspect/status/print.ts"),
    import("../inspect/object-reader.ts"),
  ]);
  const search = searchFor(givenFlags(command));
  const query = {
    targets: readTargets(args),
    namespace: flags.namespace,
    allNamespaces: flags.allNamespaces ?? false,
  };
  const status = await ObjectReader.with(flags, (reader) =>
    clusterStatus(reader, { ...query, ownNamespace: reader.namespace ?? "default" }, search),
  );
  reportSettings(status.installations, status.notes);
  process.stdout.write(
    flags.output === "json" ? asJson(status) : printStatus(status, paintFor(process.stdout)),
  );
  return status.result === "incomplete" ? undefined : status.result === "ok";
}
