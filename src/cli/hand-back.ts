import { Command } from "commander";
import { errorMessage, UserError } from "../telemetry/errors.ts";
import { accessOptions, type FlagsOf, flag, objectNames, withOptions } from "./flags.ts";

const options = [
  ...accessOptions,
  flag("--namespaces <names>", "Only in these namespaces, with commas between.", objectNames),
  flag("--dry-run", "Lists the objects and changes nothing."),
];
type Flags = FlagsOf<typeof options>;

export function handBackCommand(): Command {
  return withOptions(new Command("hand-back"), options)
    .description(
      "Takes Bulkhead's conditions off HTTPProxies and ExtensionServices, for a return to Contour. Stop Bulkhead first.",
    )
    .action(run);
}

async function run({ namespaces = [], dryRun: isDryRun = false, ...source }: Flags): Promise<void> {
  const { Credentials, KubeClient } = await import("../kube/index.ts");
  const { handBack } = await import("../status/httpproxy/hand-back.ts");
  const client = new KubeClient(await Credentials.load(source));
  try {
    const objects = await handBack(client, { namespaces, isDryRun });
    const summary = `${isDryRun ? "Would hand" : "Handed"} back ${objects.length} ${objects.length === 1 ? "object" : "objects"}.`;
    process.stdout.write(`${[...objects, summary].join("\n")}\n`);
  } catch (cause) {
    throw new UserError(`cannot hand all objects back, and it is safe to try again: ${errorMessage(cause)}`);
  } finally {
    client.close();
  }
}
