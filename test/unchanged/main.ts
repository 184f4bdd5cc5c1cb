/* Shows that the working tree gives Envoy and the API server the same as another commit does. */
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Command } from "commander";
import { CACHE } from "../cluster/programs.ts";
import { scratchFolder } from "../cluster/sandbox.ts";
import { allClusters } from "./clusters.ts";
import { type Difference, differences } from "./differences.ts";

const RECORDER = "test/unchanged/record.ts";
const MOST_SHOWN = 20;

const git = (...args: string[]) => execFileSync("git", args, { maxBuffer: 2 ** 30 });
const linesOf = (path: string) => readFileSync(path, "utf8").trimEnd().split("\n");

/** The commit's files and dependencies, cached outside the checkout. */
function checkOut(commit: string): string {
  const tree = join(CACHE, `commit-${commit}`);
  if (existsSync(tree)) return tree;
  const partial = `${tree}.${process.pid}`;
  mkdirSync(join(partial, "test/unchanged"), { recursive: true });
  execFileSync("tar", ["-x", "-C", partial], { input: git("archive", commit) });
  if (!existsSync(join(partial, RECORDER))) writeFileSync(join(partial, RECORDER), firstRecorder());
  execFileSync("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund"], { cwd: partial });
  renameSync(partial, tree);
  return tree;
}

/** The first release has no recorder of its own. The first one was written for its code. */
function firstRecorder(): Buffer {
  const added = git("log", "--diff-filter=A", "--format=%H", "--", RECORDER).toString().trim().split("\n");
  return git("show", `${added.at(-1)}:${RECORDER}`);
}

function record(tree: string, clusters: string, output: string): void {
  const partial = `${output}.partial`;
  execFileSync(process.execPath, ["--import", "tsx", RECORDER, clusters, partial], {
    cwd: tree,
    stdio: "inherit",
  });
  renameSync(partial, output);
}

/** One mistake shows in hundreds of clusters, and would hide the others. */
function oneForEachField<One extends Difference>(found: readonly One[]): One[] {
  const fieldOf = ({ path }: Difference) => path.replace(/ (\d+|\S*\/\S*)(?= |$)/g, "");
  return [...new Map(found.toReversed().map((one) => [fieldOf(one), one])).values()];
}

function show(found: readonly (Difference & { cluster: string })[]): void {
  const brief = (value: unknown) => JSON.stringify(value)?.slice(0, 400);
  for (const { cluster, path, before, after } of found)
    console.log(`${cluster}: ${path}\n  - ${brief(before)}\n  + ${brief(after)}`);
}

function main(revision: string, { clusters: count, keep, wording }): void {
  const commit = git("rev-parse", "--verify", `${revision}^{commit}`).toString().trim();
  const folder = resolve(keep ?? scratchFolder());
  const [clusters, before] = ["clusters", commit].map((name) => join(folder, `${name}.jsonl`));
  const after = join(scratchFolder(), "working-tree.jsonl");
  mkdirSync(folder, { recursive: true });
  if (!existsSync(clusters)) {
    const all = allClusters(Number(count));
    writeFileSync(clusters, all.map((cluster) => `${JSON.stringify(cluster)}\n`).join(""));
    rmSync(before, { force: true });
  }
  if (!existsSync(before)) record(checkOut(commit), clusters, before);
  record(".", clusters, after);

  const [names, old, current] = [clusters, before, after].map(linesOf);
  const found = names.flatMap((line, index) =>
    differences(JSON.parse(old[index]), JSON.parse(current[index])).map((difference) => ({
      cluster: JSON.parse(line).name,
      ...difference,
    })),
  );
  const changes = found.filter(({ isWording }) => !isWording);
  const reworded = new Map(found.filter(({ isWording }) => isWording).map((one) => [one.before, one]));
  show(wording ? [...reworded.values()] : oneForEachField(changes).slice(0, MOST_SHOWN));
  console.log(`${names.length} clusters: ${changes.length} differences, ${reworded.size} reworded messages`);
  process.exitCode = changes.length > 0 ? 1 : 0;
}

new Command("npm run compare:commit --")
  .argument("<commit>", "the commit to compare the working tree with")
  .option("--clusters <count>", "how many seeded clusters of each mix", "150")
  .option("--keep <folder>", "keeps the clusters and the commit's recording there, for the next run")
  .option("--wording", "lists the reworded messages")
  .action(main)
  .parse();
