import { readFileSync } from "node:fs";
import { Command } from "commander";

export function packageVersion(): string {
  const text = readFileSync(new URL("../../package.json", import.meta.url), "utf8");
  const manifest: { version: string } = JSON.parse(text);
  return manifest.version;
}

export function versionCommand(): Command {
  return new Command("version").description("Prints the version.").action(() => {
    process.stdout.write(`${packageVersion()}\n`);
  });
}
