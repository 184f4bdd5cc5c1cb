import { Command } from "commander";
import { asJson, escapeControls, paintFor } from "../inspect/terminal.ts";
import { type Flag, type FlagsOf, flag, givenFlags, withOptions } from "./flags.ts";
import {
  examples,
  type InspectFlags,
  inspectOptions,
  outputOption,
  settingsOf,
  withExitCode,
} from "./inspecting.ts";
import { underEachInstallation } from "./installations.ts";

function repeated<Usage extends string>(
  usage: Usage,
  description: string,
): Flag<Usage, string[] | undefined> {
  return flag(usage, `${description} May be repeated.`, (value, earlier: string[] = []) => [
    ...earlier,
    value,
  ]);
}

const explainOptions = [
  flag("-X, --request <method>", "The method. GET without it."),
  repeated("-H, --header <header>", "A header, as `Name: value`."),
  repeated(
    "-f, --filename <path>",
    "A file or folder of objects, or - for standard input, in place of the cluster.",
  ),
  flag("--cluster", "With -f: applies the files over the cluster."),
  flag(
    "--gateway <namespace/name>",
    "Sends the request to this Gateway's Envoys, or with `default` to the shared ones. Without it, the closest hostname decides.",
  ),
  outputOption("text", "json"),
];
type Flags = InspectFlags & FlagsOf<typeof explainOptions>;

export function explainCommand(): Command {
  const command = new Command("explain")
    .summary("Shows where a request goes, and why.")
    .description(
      "Shows where a request goes, and why, without sending it. Exits with 0 whatever the answer is, 1 if a file has an error that may make it wrong, and 2 if it could not run.",
    )
    .argument("<url>", "The URL that a client asks for.");
  return withExitCode(withOptions(command, [...explainOptions, ...inspectOptions]), run).addHelpText(
    "after",
    examples(
      "bulkhead explain https://shop.example.com/cart",
      "bulkhead explain -f deploy/ -X POST -H 'x-beta: 1' https://shop.example.com/api/orders",
      "bulkhead explain --cluster -f proxy.yaml --output json http://shop.example.com/",
    ),
  );
}

async function run(url: string, flags: Flags, command: Command): Promise<boolean> {
  const [
    { explainAmong },
    { readRequest },
    { isSuccess, sectionsOf },
    sources,
    { readPaths },
    { reportFindings },
  ] = await Promise.all([
    import("../inspect/explain/installations.ts"),
    import("../inspect/explain/request.ts"),
    import("../inspect/explain/print.ts"),
    import("../inspect/dry-run/index.ts"),
    import("../inspect/manifests/index.ts"),
    import("../inspect/check/print.ts"),
  ]);
  const request = readRequest({ url, method: flags.request, headers: flags.header, gateway: flags.gateway });
  const given = givenFlags<Flags>(command);
  const options = { settings: settingsOf(given), namespace: flags.namespace };
  const reading = await readPaths(flags.filename ?? []);
  const candidates =
    flags.filename && !flags.cluster
      ? [sources.withPlaceholders(sources.loadFiles(reading, options))]
      : await underEachInstallation(given, async ({ name, settings, access }) => ({
          installation: name,
          ...(await sources.loadCluster(reading, { ...options, settings }, access)),
        }));
  const { explanation, chosen } = explainAmong(request, candidates);
  const isValid = reportFindings(chosen.findings);
  process.stdout.write(
    flags.output === "json" ? asJson(explanation) : asText(sectionsOf(explanation), isSuccess(explanation)),
  );
  return isValid;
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
