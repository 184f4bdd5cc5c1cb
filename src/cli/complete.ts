/* What may follow on a command line. The output is cobra's, which kubectl expects of a plugin. */
import type { Command, Option } from "commander";
import { type ResourceType, readMeta, resources } from "../api/index.ts";
import { createProgram } from "./program.ts";

const DIRECTIVES = { files: 0, noFiles: 4, noFilesOrSpace: 6 };

/** The last of `words` is the one being typed, and may be empty. */
export async function printCompletions(words: readonly string[]): Promise<void> {
  const offers = await completions(words);
  const noFiles = offers.some((offer) => offer.endsWith("/"))
    ? DIRECTIVES.noFilesOrSpace
    : DIRECTIVES.noFiles;
  process.stdout.write([...offers, `:${offers.length > 0 ? noFiles : DIRECTIVES.files}`, ""].join("\n"));
}

export async function completions(words: readonly string[]): Promise<string[]> {
  const [earlier, typed = ""] = [words.slice(0, -1), words.at(-1)];
  const command = earlier.reduce(
    (above: Command, word) => above.commands.find((one) => one.name() === word) ?? above,
    await createProgram(earlier[0]),
  );
  return (await offersFor(command, earlier, typed)).filter((offer) => offer.startsWith(typed));
}

async function offersFor(
  command: Command,
  earlier: readonly string[],
  typed: string,
): Promise<readonly string[]> {
  const help = command.createHelp();
  const taking = (word: string | undefined): Option | undefined =>
    command.options.find(({ long, short, required }) => required && word && [long, short].includes(word));
  const [flag = ""] = typed.split("=");
  const [joined, previous] = [typed.includes("=") && taking(flag), taking(earlier.at(-1))];
  if (joined) return (await valuesOf(joined, earlier)).map((value) => `${flag}=${value}`);
  if (previous) return valuesOf(previous, earlier);
  if (typed.startsWith("-")) return help.visibleOptions(command).flatMap(({ long }) => long ?? []);
  if (["status", "wait"].includes(command.name())) return objectsFor(earlier, typed);
  return [
    ...help.visibleCommands(command).map((one) => one.name()),
    ...command.registeredArguments.flatMap(({ argChoices = [] }) => argChoices),
  ];
}

async function valuesOf(
  { long, argChoices = [] }: Option,
  earlier: readonly string[],
): Promise<readonly string[]> {
  return long === "--namespace" ? namesOf(resources.namespace, true, earlier) : argChoices;
}

async function objectsFor(earlier: readonly string[], typed: string): Promise<string[]> {
  const { findKind, STATUS_KINDS } = await import("../inspect/status/kinds.ts");
  const [written = ""] = typed.split("/");
  const kind = typed.includes("/") && findKind(written);
  if (!kind) return STATUS_KINDS.map(({ type }) => `${type.kind.toLowerCase()}/`);
  return (await namesOf(kind.type, kind.isClusterWide, earlier)).map((name) => `${written}/${name}`);
}

/** Empty if the cluster cannot be read, since a shell has no place for an error. */
async function namesOf(
  type: ResourceType,
  isClusterWide: boolean,
  earlier: readonly string[],
): Promise<string[]> {
  const { FORBIDDEN, ObjectReader } = await import("../inspect/object-reader.ts");
  const split = earlier.flatMap((word) => word.split(/=(.*)/, 2));
  const given = (...flags: string[]): string | undefined =>
    split.findLast((_word, index) => flags.includes(split[index - 1] ?? ""));
  try {
    const items = await ObjectReader.with(
      { kubeconfig: given("--kubeconfig"), context: given("--context") },
      (reader) =>
        reader.list(
          type,
          isClusterWide ? undefined : (given("-n", "--namespace") ?? reader.namespace ?? "default"),
        ),
    );
    return items === FORBIDDEN ? [] : items.map((raw) => readMeta(raw).name);
  } catch {
    return [];
  }
}
