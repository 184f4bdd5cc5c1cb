import { Command } from "commander";
import { objectName } from "./flags.ts";
import { examples, withExitCode } from "./inspecting.ts";

export function migrateCommand(): Command {
  const command = new Command("migrate")
    .summary("Writes HTTPProxies for IngressRoutes and Ingresses.")
    .description(
      "Writes HTTPProxies for IngressRoutes and Ingresses to standard output, and warns of what cannot be carried over. " +
        "Exits with 0 if every object was converted, 1 if one could not be read, and 2 if it could not run.",
    )
    .argument(
      "<paths...>",
      "Files or folders of YAML or JSON, or - for standard input. Give all the objects of a host together.",
    )
    .option(
      "-n, --namespace <name>",
      "For objects that name none. Without it they still name none.",
      objectName,
    );
  return withExitCode(command, run).addHelpText(
    "after",
    examples(
      "bulkhead migrate old/ > proxies.yaml",
      "kubectl get ingresses,services --all-namespaces -o yaml | bulkhead migrate -",
    ),
  );
}

async function run(paths: string[], { namespace }: { readonly namespace?: string }): Promise<boolean> {
  const [{ migrate }, { readPaths }, { reportFindings }] = await Promise.all([
    import("../inspect/migrate/index.ts"),
    import("../inspect/manifests/index.ts"),
    import("../inspect/check/print.ts"),
  ]);
  const { yaml, findings } = migrate(await readPaths(paths), namespace);
  const isValid = reportFindings(findings);
  process.stdout.write(yaml);
  return isValid;
}
