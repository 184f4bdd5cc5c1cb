import { Command } from "commander";
import type { WaitResult } from "../inspect/status/wait.ts";
import { asJson, paintFor } from "../inspect/terminal.ts";
import { UserError } from "../telemetry/errors.ts";
import { delay, type FlagsOf, flag, givenFlags, objectName, withOptions } from "./flags.ts";
import {
  clusterOptions,
  examples,
  type InspectFlags,
  outputOption,
  reportSettings,
  withExitCode,
} from "./inspecting.ts";
import { searchFor } from "./installations.ts";

const waitOptions = [
  flag(
    "-n, --namespace <name>",
    "The objects' namespace. Without it, that of the kubeconfig or the Pod.",
    objectName,
  ),
  flag("--timeout <duration>", "How long to wait. With 0, it looks once.", delay, 60_000),
  outputOption("text", "json"),
];
type Flags = InspectFlags & FlagsOf<typeof waitOptions>;

export function waitCommand(): Command {
  const command = new Command("wait")
    .summary("Waits until traffic works for an object, or says why it does not.")
    .description(
      "Waits until traffic works for the current generation of some objects, and otherwise says why it does not. " +
        "Exits with 0 if it works, 1 if it does not, and 2 if it could not run.",
    )
    .argument("<objects...>", "Each as `KIND/NAME`, spelt as for kubectl.");
  return withExitCode(withOptions(command, [...waitOptions, ...clusterOptions]), run).addHelpText(
    "after",
    examples(
      "bulkhead wait httproute/cart",
      "bulkhead wait ing/shop proxy/blog --namespace shop --timeout 2m",
    ),
  );
}

async function run(args: string[], flags: Flags, command: Command): Promise<boolean> {
  const [{ Waiter }, { readTargets }, { printProgress, printWait }, { ObjectReader }] = await Promise.all([
    import("../inspect/status/wait.ts"),
    import("../inspect/status/kinds.ts"),
    import("../inspect/status/print.ts"),
    import("../inspect/object-reader.ts"),
  ]);
  const targets = readTargets(args).map(({ kind, name }) => {
    if (!name) throw new UserError(`name the object, as in ${kind.type.kind.toLowerCase()}/NAME`);
    return { kind, name };
  });
  const search = searchFor(givenFlags(command));
  let lastProgress = "";
  const onProgress = (result: WaitResult): void => {
    const progress = printProgress(result);
    if (progress !== lastProgress) process.stderr.write(progress);
    lastProgress = progress;
  };
  const { timeout } = flags;
  const result = await ObjectReader.with(flags, (reader) => {
    const namespace = flags.namespace ?? reader.namespace ?? "default";
    return new Waiter(reader, search, { targets, namespace, timeout, onProgress }).wait();
  });
  reportSettings([], result.notes);
  process.stdout.write(
    flags.output === "json" ? asJson(result) : printWait(result, timeout, paintFor(process.stdout)),
  );
  return result.ready;
}
