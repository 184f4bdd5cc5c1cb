import { Command } from "commander";
import { choice, type FlagsOf, flag, namespacedName, objectName, withOptions } from "./flags.ts";
import { examples, settingsOf, withExitCode } from "./inspecting.ts";

const migrateOptions = [
  choice("--to <api>", "What to write: httpproxy or gateway-api.", ["httpproxy", "gateway-api"], "httpproxy"),
  flag("-n, --namespace <name>", "For objects that name none. Without it they still name none.", objectName),
  flag("-c, --config-path <path>", "Bulkhead's configuration file, for `ingressNginx` and `limits`."),
  flag(
    "--gateway <namespace/name>",
    "The Gateway to write. Without it: named after the Ingresses' class, in their namespace, or in `default` if they have several.",
    namespacedName,
  ),
  flag("--gateway-class <name>", "That Gateway's class.", objectName, "bulkhead"),
];
type Flags = FlagsOf<typeof migrateOptions>;

export function migrateCommand(): Command {
  const command = new Command("migrate")
    .summary("Writes HTTPProxies, or HTTPRoutes and RoutePolicies, for Ingresses.")
    .description(
      "Writes HTTPProxies for IngressRoutes and Ingresses to standard output, or HTTPRoutes, RoutePolicies and a Gateway for Ingresses. " +
        "Exits with 0 if every object was converted, 1 if one could not be read or its traffic would change, and 2 if it could not run.",
    )
    .argument(
      "<paths...>",
      "Files or folders of YAML or JSON, or - for standard input. Give all the objects of a host together.",
    );
  return withExitCode(withOptions(command, migrateOptions), run).addHelpText(
    "after",
    examples(
      "bulkhead migrate old/ > proxies.yaml",
      "kubectl get ingresses,services --all-namespaces -o yaml | bulkhead migrate --to gateway-api -",
    ),
  );
}

async function run(paths: string[], { namespace, configPath, ...options }: Flags): Promise<boolean> {
  const [{ migrate }, { readPaths }, { reportFindings }] = await Promise.all([
    import("../inspect/migrate/index.ts"),
    import("../inspect/manifests/index.ts"),
    import("../inspect/check/print.ts"),
  ]);
  const settings = settingsOf({ configPath });
  const { yaml, findings } = migrate(await readPaths(paths), namespace, { ...options, settings });
  const isValid = reportFindings(findings);
  process.stdout.write(yaml);
  return isValid;
}
