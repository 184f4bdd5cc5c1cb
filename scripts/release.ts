/* Builds everything that a release consists of, from the last commit and the version in its package.json. It publishes nothing. */
import { execFileSync, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Command } from "commander";
import { installPrograms, sha256 } from "../test/cluster/programs.ts";
import { scratchFolder } from "../test/cluster/sandbox.ts";
import { manifestsOf, packageChart } from "./deploy-files.ts";
import { sbomOf } from "./sbom.ts";

const CHECKOUT = fileURLToPath(new URL("..", import.meta.url));

const command = new Command("npm run release --")
  .requiredOption(
    "--image <repository>",
    "Where you will push the image, such as registry.example.com/bulkhead.",
  )
  .option("--out <folder>", "Where the files go. It must not exist yet. The default is release/VERSION.")
  .argument("[flags...]", "After `--`, more flags for `buildah build` or `docker build`.")
  .parse();

/** Returns what the program prints. Its errors go to the terminal. */
function run(cwd: string, program: string, ...args: string[]): string {
  return execFileSync(program, args, {
    cwd,
    encoding: "utf8",
    maxBuffer: 2 ** 28,
    stdio: ["ignore", "pipe", 2],
  });
}

function findEngine(): string {
  const engine = ["buildah", "docker"].find((name) => spawnSync(name, ["info"]).status === 0);
  return engine ?? command.error("error: building the image needs buildah, or docker with a running engine");
}

/** A copy of the last commit, so that nothing left over in the checkout gets into the release. */
function exportCommit(): string {
  if (run(CHECKOUT, "git", "status", "--porcelain", "--untracked-files=no"))
    command.error("error: a release is built from the last commit, so commit your changes first");
  const source = scratchFolder();
  run(CHECKOUT, "git", "checkout-index", "--all", `--prefix=${source}/`);
  return source;
}

function buildImage(engine: string, source: string, version: string, archive: string): void {
  const name = `${image}:${version}`;
  const revision = run(CHECKOUT, "git", "rev-parse", "HEAD").trim();
  const labels = Object.entries({ version, revision }).map(
    ([key, value]) => `--label=org.opencontainers.image.${key}=${value}`,
  );
  execFileSync(engine, ["build", `--tag=${name}`, ...labels, ...command.args, source], { stdio: "inherit" });
  if (engine === "buildah") run(source, engine, "push", name, `docker-archive:${archive}:${name}`);
  else run(source, engine, "save", `--output=${archive}`, name);
  console.log(`The image takes ${megabytes(archive)} unpacked.`);
  run(source, "gzip", "--no-name", archive);
}

function megabytes(file: string): string {
  return `${(fs.statSync(file).size / 1e6).toFixed(1)} MB`;
}

const { image, out } = command.opts<{ image: string; out?: string }>();
if (!/^(localhost|[\w-]+(\.[\w-]+)+|[\w.-]+:\d+)(\/[a-z0-9][a-z0-9._-]*)+$/.test(image))
  command.error("error: --image needs a registry and no tag, such as registry.example.com/bulkhead");
const source = exportCommit();
const { version } = JSON.parse(fs.readFileSync(join(source, "package.json"), "utf8"));
const folder = resolve(out ?? join(CHECKOUT, "release", version));
if (fs.existsSync(folder)) command.error(`error: ${folder} exists already; remove it, or give another --out`);
const engine = findEngine();
await installPrograms([]);

// The files are moved into place only when all are there.
const built = scratchFolder();
const file = (suffix: string): string => join(built, `bulkhead-${version}${suffix}`);

buildImage(engine, source, version, file("-image.tar"));
// Helm and npm give their packages the same name.
fs.renameSync(packageChart(join(source, "deploy/helm/bulkhead"), image, version, built), file("-chart.tgz"));
fs.writeFileSync(file(".yaml"), manifestsOf(file("-chart.tgz")));
run(source, "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund");
run(source, "npm", "pack", "--silent", `--pack-destination=${built}`);
fs.writeFileSync(file(".cdx.json"), sbomOf(source));

const names = fs.readdirSync(built).sort();
const sums = names.map((name) => `${sha256(fs.readFileSync(join(built, name)))}  ${name}\n`);
fs.writeFileSync(join(built, "SHA256SUMS"), sums.join(""));
fs.mkdirSync(folder, { recursive: true });
fs.cpSync(built, folder, { recursive: true });
for (const name of names) console.log(`${megabytes(join(folder, name)).padStart(9)}  ${join(folder, name)}`);
