/* Every relative link of the manual leads to a file and a heading that exist, and so does every page that the code names. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const repository = fileURLToPath(new URL("../..", import.meta.url));
const read = (path: string) => readFileSync(join(repository, path), "utf8");

function filesIn(folder: string, extensions: RegExp): string[] {
  return readdirSync(join(repository, folder), { recursive: true, encoding: "utf8" })
    .filter((name) => extensions.test(name) && !name.includes("generated/"))
    .map((name) => join(folder, name));
}

const withoutCodeBlocks = (markdown: string) => markdown.replace(/^ *```.*?^ *```/gms, "");

/** As GitHub makes them from headings. A repeated heading gets a number. */
function anchorsOf(markdown: string): string[] {
  const slugs = [...withoutCodeBlocks(markdown).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .replace(/\]\(.*?\)/g, "")
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier > 0 ? `${slug}-${earlier}` : slug;
  });
}

/** Each is a path from the repository's root, with or without an anchor. */
function linksOf(page: string, markdown = read(page)): string[] {
  const prose = withoutCodeBlocks(markdown).replace(/`[^`\n]*`/g, "");
  return [...prose.matchAll(/\]\(([^)\s]+)\)/g)]
    .map(([, target]) => target)
    .filter((target) => !/^[a-z]+:/.test(target))
    .map((target) => (target.startsWith("#") ? page + target : normalize(join(dirname(page), target))));
}

function exists(target: string): boolean {
  const [path, anchor] = target.split("#");
  return existsSync(join(repository, path)) && (!anchor || anchorsOf(read(path)).includes(anchor));
}

function deadLinks(files: readonly string[], targetsOf: (file: string) => string[]): string[] {
  return files.flatMap((file) =>
    [...new Set(targetsOf(file))].filter((target) => !exists(target)).map((target) => `${file} -> ${target}`),
  );
}

const pages = ["README.md", ...filesIn("docs", /\.md$/)];

test("a missing file and a missing heading are found", () => {
  const markdown = "[a](../README.md#limits) [b](../README.md#limit) [c](absent.md) `[d](code.md)`";
  expect(deadLinks(["docs/page.md"], (page) => linksOf(page, markdown))).toEqual([
    "docs/page.md -> README.md#limit",
    "docs/page.md -> docs/absent.md",
  ]);
});

test("every relative link and anchor of the manual holds", () => {
  expect(deadLinks(pages, linksOf)).toEqual([]);
});

test("every page that the code, the chart, an example or another page names by its path exists", () => {
  const sources = ["src", "scripts", "deploy", "examples", "test"].flatMap((folder) =>
    filesIn(folder, /\.(ts|mjs|sh|json|yaml|tpl|txt|md)$/),
  );
  const named = (file: string) =>
    read(file).match(/(?<![\w-]\/|[\w-])docs\/[\w/-]+\.(md|png|svg)(#[\w-]+)?/g) ?? [];
  const files = [...sources, ...pages, "Dockerfile"].filter((file) => !import.meta.url.endsWith(file));
  expect(deadLinks(files, named)).toEqual([]);
});

test("every page can be reached from the README", () => {
  const reached = new Set(["README.md"]);
  for (const page of reached) {
    for (const [path] of linksOf(page).map((target) => target.split("#")))
      if (pages.includes(path)) reached.add(path);
  }
  expect(pages.filter((page) => !reached.has(page))).toEqual([]);
});
