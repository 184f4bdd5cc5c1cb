/*
 * Follows the Dockerfile's steps without a container engine, with a folder for each stage and the same major version of Node.
 * It then runs the result as a root filesystem. It cannot check the base image or the container's limits.
 */
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { totalmem } from "node:os";
import { basename, join, matchesGlob, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { condaEnvironment, programPath } from "../test/cluster/programs.ts";
import { scratchFolder } from "../test/cluster/sandbox.ts";

const CHECKOUT = fileURLToPath(new URL("..", import.meta.url));
const NODE_VERSION = "24.16.0";

interface Stage {
  readonly root: string;
  readonly env: Record<string, string | undefined>;
  workdir: string;
  user?: string;
  entrypoint?: string[];
}

const scratch = scratchFolder();
const stages = new Map<string, Stage>();
const linesOf = (name: string): string[] =>
  readFileSync(join(CHECKOUT, name), "utf8")
    .split("\n")
    .filter((line) => /^[^#\s]/.test(line));
const ignored = linesOf(".dockerignore");

function begin([image = "", , name = "final"]: string[]): Stage {
  assert.ok(
    image === "scratch" || image.startsWith(`docker.io/library/node:${NODE_VERSION.split(".")[0]}.`),
    `${image} is not the Node that this check has`,
  );
  const root = join(scratch, name);
  const path = `${condaEnvironment("node", [`nodejs=${NODE_VERSION}`])}/bin:/usr/bin:/bin`;
  const env = image === "scratch" ? {} : { ...process.env, PATH: path, NODE_OPTIONS: undefined };
  const stage = { root, workdir: root, env };
  stages.set(name, stage);
  return stage;
}

function copy(stage: Stage, words: string[]): void {
  const from = words[0]?.startsWith("--from=")
    ? stages.get(words.shift()?.slice("--from=".length) ?? "")
    : undefined;
  const target = words.pop() ?? "";
  const isSent = (path: string): boolean =>
    Boolean(from) || !ignored.some((glob) => matchesGlob(relative(CHECKOUT, path), glob));
  for (const source of words) {
    const path = join(from?.root ?? CHECKOUT, source);
    const keepsName = target.endsWith("/") && statSync(path).isFile();
    cpSync(path, join(stage.workdir, target, keepsName ? basename(source) : ""), {
      recursive: true,
      verbatimSymlinks: true,
      filter: isSent,
    });
  }
}

function follow(stage: Stage, instruction: string, rest: string): void {
  if (instruction === "WORKDIR") {
    stage.workdir = join(stage.root, rest);
    mkdirSync(stage.workdir, { recursive: true });
  } else if (instruction === "ENV") {
    const [, name = "", value = ""] = /^(\w+)=(.*)$/.exec(rest) ?? [];
    stage.env[name] = value;
  } else if (instruction === "COPY") copy(stage, rest.split(" "));
  else if (instruction === "RUN")
    execFileSync("sh", ["-c", rest], { cwd: stage.workdir, env: stage.env, stdio: "inherit" });
  else if (instruction === "USER") stage.user = rest;
  else if (instruction === "ENTRYPOINT") stage.entrypoint = JSON.parse(rest);
  else assert.equal(instruction, "CMD", `this check does not know ${instruction}`);
}

function build(): Stage {
  let stage: Stage | undefined;
  for (const line of linesOf("Dockerfile")) {
    const [instruction = "", ...words] = line.split(" ");
    console.log(`> ${line}`);
    if (instruction === "FROM" || !stage) stage = begin(words);
    else follow(stage, instruction, words.join(" "));
  }
  assert.ok(stage);
  return stage;
}

const { root, workdir, env, user, entrypoint: [program = ""] = [] } = build();
const badRoute = join(CHECKOUT, "test/inspect/refused-route.yaml");
const mounts = [
  ...["--bind", root, "/", "--ro-bind", "/proc", "/proc", "--ro-bind", "/sys", "/sys", "--dev", "/dev"],
  ...["--ro-bind", badRoute, "/route.yaml", "--tmpfs", "/certs", "--remount-ro", "/", "--chdir", "/app"],
];
const output = (...command: string[]): string => {
  const args = ["--unshare-net", ...mounts, ...command];
  const { stdout, stderr } = spawnSync(programPath("bwrap"), args, { env, encoding: "utf8" });
  return stdout + stderr;
};
const manifest = JSON.parse(readFileSync(join(CHECKOUT, "package.json"), "utf8"));

assert.deepEqual(readdirSync(workdir).sort(), [
  "LICENSE",
  "bin",
  "dist",
  "node_modules",
  "package.json",
  "protos",
  "schemas",
]);
for (const tool of ["typescript", "vitest", "tsx", "@biomejs/biome"])
  assert.ok(!existsSync(join(workdir, "node_modules", tool)), tool);
assert.match(user ?? "", /^[1-9]\d*:/, "runAsNonRoot needs a numeric user that is not root");
assert.equal(output(program, "version"), `${manifest.version}\n`);
assert.match(output(program, "certgen", "--pem", "/certs"), /^Wrote/);
assert.match(
  output(program, "serve", "--insecure", "--kubeconfig=missing"),
  /cannot use the kubeconfig missing/,
);
assert.match(output(program, "check", "/route.yaml"), /Must have port for Service reference/);

// Some libraries are loaded only when a feature is first used.
const code = readdirSync(join(workdir, "dist"), { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".js") && name !== "kube/kubeconfig.js")
  .map((name) => readFileSync(join(workdir, "dist", name), "utf8"))
  .join("\n");
const imports = code.matchAll(
  /(?:^import |^(?:import|export) .* from |\bimport\(|\(import\.meta\.url\)\()"([@a-z][^" ]*)"(?:;$|\))/gm,
);
const libraries = [...new Set([...imports].map(([, name]) => name))].filter((name) =>
  /^(@|[^:]*$)/.test(name),
);
assert.ok(libraries.includes("apache-md5") && libraries.includes("zod"), libraries.join());
const loadAll = `for (const name of ${JSON.stringify(libraries)}) await import(name); console.log("loaded")`;
assert.equal(output("node", "--input-type=module", "--import=reflect-metadata", "-e", loadAll), "loaded\n");
const heapShare =
  Number(output("node", "-p", "v8.getHeapStatistics().heap_size_limit")) /
  Math.min(totalmem(), process.constrainedMemory() || Infinity);
assert.ok(heapShare > 0.65 && heapShare < 0.8, `the heap may take ${heapShare} of the memory`);
console.log("The Dockerfile's steps give a Bulkhead that runs.");
