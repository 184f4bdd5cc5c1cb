import type { Argument, Command, Option } from "commander";
import { createProgram } from "../../src/cli/program.ts";
import { anchor, code, type Page, page, sentences, table } from "./markdown.ts";

export async function commandsPage(): Promise<Page> {
  const program = await createProgram();
  const commands = leavesOf(program);
  const summaries = commands.map((command) => [
    `[${code(nameOf(command))}](${anchor(nameOf(command))})`,
    command.summary() || firstSentence(command.description()),
  ]);
  const body = `
# Commands

This page lists every command of \`bulkhead\` with its arguments and flags. \`bulkhead COMMAND --help\` prints the same.

${table(["Command", "What it does"], summaries)}

These flags work with every command.

${flagTable(program)}

${commands.map(section).join("\n\n")}`;
  return page("commands.md", body, [program, ...commands].flatMap(undescribedIn));
}

function leavesOf(command: Command): Command[] {
  const shown = command
    .createHelp()
    .visibleCommands(command)
    .filter((one) => one.name() !== "help");
  return shown.length > 0 ? shown.flatMap(leavesOf) : [command];
}

function nameOf(command: Command): string {
  return command.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name();
}

function firstSentence(text: string): string {
  return text.split(/(?<=\.)\s/)[0] ?? "";
}

function flagsOf({ options }: Command): Option[] {
  return options.filter(({ hidden }) => !hidden);
}

function undescribedIn(command: Command): string[] {
  const parts = [...command.registeredArguments, ...flagsOf(command)].filter(
    ({ description }) => !description,
  );
  return [
    ...(command.description() ? [] : [nameOf(command)]),
    ...parts.map((part) => `${nameOf(command)} ${part.name()}`),
  ];
}

function section(command: Command): string {
  const { registeredArguments: all } = command;
  const hasFlags = flagsOf(command).length > 0;
  const parts = [
    `## ${nameOf(command)}`,
    `Usage: ${code(sentences(nameOf(command), hasFlags && "[FLAGS]", ...all.map(usageOf)))}`,
    command.description(),
    all.length > 0 &&
      table(
        ["Argument", "Meaning"],
        all.map((one) => [code(usageOf(one)), sentences(one.description, choicesOf(one))]),
      ),
    hasFlags && flagTable(command),
  ];
  return parts.filter(Boolean).join("\n\n");
}

function usageOf(argument: Argument): string {
  const name = `${argument.name().toUpperCase()}${argument.variadic ? "..." : ""}`;
  return argument.required ? name : `[${name}]`;
}

function choicesOf({ argChoices }: Argument | Option): string | undefined {
  return argChoices && `One of ${argChoices.map(code).join(", ")}.`;
}

function flagTable(command: Command): string {
  const rows = flagsOf(command).map((option) => {
    const { flags, description, defaultValue, defaultValueDescription, envVar, mandatory } = option;
    return [
      code(flags),
      defaultValue === undefined ? "" : code(defaultValueDescription ?? defaultValue),
      sentences(
        description,
        choicesOf(option),
        mandatory && "Required.",
        envVar && `${code(envVar)} sets it too.`,
      ),
    ];
  });
  return table(["Flag", "Default", "Meaning"], rows);
}
