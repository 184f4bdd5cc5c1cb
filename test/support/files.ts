/* Objects as files, and the commands that read them. */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll } from "vitest";
import { stringify } from "yaml";
import { defaultSettings } from "../../src/config/index.ts";
import { checkFiles } from "../../src/inspect/check/index.ts";
import { loadFiles, withPlaceholders } from "../../src/inspect/dry-run/index.ts";
import { explain, readRequest } from "../../src/inspect/explain/index.ts";
import { readText } from "../../src/inspect/manifests/index.ts";

export function asYaml(...objects: object[]): string {
  return objects
    .map((object) => `---\n${stringify(object, { version: "1.1", aliasDuplicateObjects: false })}`)
    .join("");
}

/** Returns a function that writes a file in a folder of this test file's own, and returns its path. */
export function useFiles() {
  const folder = mkdtempSync(join(tmpdir(), "files-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  return (name: string, content: string | Buffer): string => {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  };
}

export function check(text: string, { strict = false, settings = defaultSettings } = {}) {
  return checkFiles(readText(text, "in.yaml"), { settings, namespace: undefined }, strict).findings;
}

/** Each as `severity Reason field`. */
export function briefly(findings): string[] {
  return findings.map(({ severity, code, field }) =>
    [severity, code.split("/")[1], field].filter(Boolean).join(" "),
  );
}

export function explainer(text: string, settings = defaultSettings) {
  const { dryRun } = withPlaceholders(
    loadFiles(readText(text, "in.yaml"), { settings, namespace: undefined }),
  );
  return (url: string, more = {}) => explain(readRequest({ url, ...more }), dryRun);
}
