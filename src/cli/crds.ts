import { Command } from "commander";

export function crdsCommand(): Command {
  return new Command("crds")
    .description("Prints the CRDs, for `kubectl apply --server-side -f -`.")
    .action(async () => {
      const { crdsAsYaml } = await import("../api/crds.ts");
      process.stdout.write(crdsAsYaml());
    });
}
