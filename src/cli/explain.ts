import { Command, Option } from "commander";
import { asJson, escapeControls, paintFor } from "../inspect/terminal.ts";
import { flag, withOptions } from "./flags.ts";
import {
  accessOf,
  examples,
  type InspectFlags,
  inspectOptions,
  inspectSettingsOf,
  outputOption,
  withExitCode,
} from "./inspecting.ts";

interface Flags extends InspectFlags {
  readonly request?: string;
  readonly header?: string[];
  readonly filename?: string[];
  readonly gateway?: string;
  readonly output: "text" | "json";
}

function repeated(flags: string, description: string): Option {
  return new Option(flags, `${description} May be repeated.`).argParser(
    (value: string, earlier: string[] = []) => [...earlier, value],
  );
}

export function explainCommand(): Command {
  const command = new Command("explain")
    .summary("Shows where a request goes, and why.")
    .description(
      "Shows where a request goes, and why, without sending it. Exits with 0 whatever the answer is, 1 if a file has an error that may make it wrong, and 2 if it could not run.",
    )
    .argument("<url>", "The URL that a client asks for.")
    .addOption(flag("-X, --request <method>", "The method. GET without it."))
    .addOption(repeated("-H, --header <header>", "A header, as `Name: value`."))
    .addOption(
      repeated(
        "-f, --filename <path>",
        "A file or folder of objects, or - for standard input, in place of the cluster.",
      ),
    )
    .addOption(flag("--cluster", "With -f: applies the files over the cluster."))
    .addOption(
      flag(
        "--gateway <namespace/name>",
        "Sends the request to this Gateway's Envoys, or with `default` to the shared ones. Without it, the closest hostname decides.",
      ),
    )
    .addOption(outputOption("text", "json"));
  return withExitCode(withOptions(command, inspectOptions), run).addHelpText(
    "after",
    examples(
      "bulkhead explain https://shop.example.com/cart",
      "bulkhead explain -f deploy/ -X POST -H 'x-beta: 1' https://shop.example.com/api/orders",
      "bulkhead explain --cluster -f proxy.yaml --output json http://shop.example.com/",
    ),
  );
}

async function run(url: string, flags: Flags): Promise<boolean> {
  const [{ explain, readRequest }, { isSuccess, sectionsOf }, sources, { readPaths }, { printFinding }] =
    await Promise.all([
      import("../inspect/explain/index.ts"),
      import("../inspect/explain/print.ts"),
      import("../inspect/dry-run/index.ts"),
      import("../inspect/manifests/index.ts"),
      import("../inspect/check/print.ts"),
    ]);
  const request = readRequest({ url, method: flags.request, headers: flags.header, gateway: flags.gateway });
  const [options, reading] = [inspectSettingsOf(flags), await readPaths(flags.filename ?? [])];
  const { dryRun, findings } =
    flags.filename && !flags.cluster
      ? sources.withPlaceholders(sources.loadFiles(reading, options))
      : await sources.loadCluster(reading, options, accessOf(flags));
  for (const finding of findings)
    process.stderr.write(`${printFinding(finding, paintFor(process.stderr))}\n`);
  const explanation = explain(request, dryRun);
  process.stdout.write(
    flags.output === "json" ? asJson(explanation) : asText(sectionsOf(explanation), isSuccess(explanation)),
  );
  return findings.every(({ severity }) => severity !== "error");
}

const LABEL_WIDTH = 16;

function asText(sections: readonly [string, string[]][], isGood: boolean): string {
  const paint = paintFor(process.stdout);
  const blocks = sections.map(([label, lines], index) => {
    const text = lines.map(escapeControls).join(`\n${" ".repeat(LABEL_WIDTH)}`);
    return `${paint("bold", label.padEnd(LABEL_WIDTH))}${index === 0 ? paint(isGood ? "green" : "red", text) : text}\n`;
  });
  return blocks.join("");
}
