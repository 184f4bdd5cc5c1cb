/* Reads a page of the manual as steps that a reader takes in the playground. */
import { readFileSync } from "node:fs";

export const TUTORIAL = "docs/tutorial.md";
export const HOW_TOS = ["tls", "canary", "password", "websockets", "grpc"].map(
  (name) => `docs/app-teams/${name}.md`,
);

/** A YAML block whose first line is `# NAME.yaml` is saved. A `sh` block is run, and a `text` block after it is what it prints. */
export type Step = { file: string; content: string } | { script: string; prints?: string };

function blocksOf(page: string) {
  const markdown = readFileSync(new URL(`../../${page}`, import.meta.url), "utf8");
  return [...markdown.matchAll(/^```(\w*)\n(.*?)^```/gms)];
}

/** The commands of the page's `console` blocks, each with what it prints. */
export function transcriptOf(page: string): Step[] {
  return blocksOf(page)
    .filter(([, language]) => language === "console")
    .flatMap(([, , content]) => [...content.matchAll(/^\$ (.*\n)((?:[^$].*\n)*)/gm)])
    .map(([, script, prints]) => ({ script, prints }));
}

export function stepsOf(page: string): Step[] {
  const blocks = blocksOf(page);
  return blocks.flatMap(([, language, content], index): Step[] => {
    const [, nextLanguage, nextContent] = blocks[index + 1] ?? [];
    if (language === "sh")
      return [{ script: content, prints: nextLanguage === "text" ? nextContent : undefined }];
    const file = /^# (\S+\.yaml)\n/.exec(content)?.[1];
    if (!file && /^kind:/m.test(content)) throw new Error(`${page} has an object that no file is named for`);
    return file ? [{ file, content }] : [];
  });
}
