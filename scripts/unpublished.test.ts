/* Nothing of Bulkhead is published. A command that fetches its name from a registry would run a stranger's code. */
import { readdirSync, readFileSync, statSync } from "node:fs";
import { expect, test } from "vitest";

const repository = new URL("..", import.meta.url);

const FLAGS = String.raw`(?:\s+-[\w=-]+)*`;
const NAME = String.raw`\s+(?:--package=)?(?:@[\w-]+/|kubectl-)?bulkhead(?![\w/-]|\.\w)`;
const FETCHERS =
  "npx|bunx|pnpx|(?:npm|pnpm|bun|yarn) (?:global )?(?:i|install|add|exec|x|dlx|link)|(?:brew|krew|pip|apt|apt-get) install|(?:docker|podman) (?:pull|run)";
const FETCHES = new RegExp(
  [
    `\\b(?:${FETCHERS})${FLAGS}${NAME}`,
    String.raw`helm repo add bulkhead|helm (?:install|upgrade|template) \S+ [\w-]+/bulkhead\b`,
    String.raw`(?:docker|ghcr|quay|gcr|k8s)\.io/(?:[\w.-]+/)*bulkhead\b`,
    // It names API groups and labels, and is no website.
    String.raw`(?:https?|oci)://(?:[\w-]+\.)*bulkhead\.dev`,
  ].join("|"),
);

test.for([
  "npx bulkhead check .",
  "run `npx --yes bulkhead@latest`",
  "npm install --global bulkhead",
  "npm exec -- bulkhead status",
  "kubectl krew install bulkhead",
  "docker run --rm bulkhead:0.1.0 version",
  "helm install edge bulkhead/bulkhead",
  "image: ghcr.io/someone/bulkhead:1",
  "curl https://get.bulkhead.dev",
])("%s is found", (line) => expect(line).toMatch(FETCHES));

test("no file sends a reader to a name on a registry", () => {
  const inFolders = ["docs", "deploy", "examples", "src", "scripts", "test", ".ci"].flatMap((folder) =>
    readdirSync(new URL(folder, repository), { recursive: true }).map((name) => `${folder}/${name}`),
  );
  const files = ["README.md", "Dockerfile", "package.json", ...inFolders].filter(
    (path) =>
      !/unpublished\.test|\/generated\/|\.png$/.test(path) && statSync(new URL(path, repository)).isFile(),
  );
  const found = files.flatMap((path) => {
    const [text] = FETCHES.exec(readFileSync(new URL(path, repository), "utf8")) ?? [];
    return text ? [`${path}: ${text}`] : [];
  });
  expect(found, "see docs/platform-teams/install.md#the-command").toEqual([]);
});

test("npm refuses to publish the package", () => {
  expect(JSON.parse(readFileSync(new URL("package.json", repository), "utf8")).private).toBe(true);
});
