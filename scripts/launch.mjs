/*
 * `npm start` and `npm test` begin here. A fresh clone has no dependencies yet, so this is plain
 * JavaScript: it checks the machine, installs, builds, and hands over to test/cluster.
 */
import { spawn, spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { constants } from "node:os";
import { delimiter } from "node:path";
import { fileURLToPath } from "node:url";

const entryPoints = {
  start: ["test/playground/start.ts"],
  test: ["test/cluster/run.ts", "node_modules/vitest/vitest.mjs", "run"],
  features: ["test/servers/run.ts", "node_modules/vitest/vitest.mjs", "run", "--project=features"],
  inspect: ["test/inspect/run.ts", "node_modules/vitest/vitest.mjs", "run", "--project=inspect"],
  clients: ["test/clients/run.ts", "node_modules/vitest/vitest.mjs", "run", "--project=clients"],
  policies: ["test/policies/run.ts", "node_modules/vitest/vitest.mjs", "run", "--project=policies"],
  "ingress-nginx": [
    "test/ingress-nginx/run.ts",
    "node_modules/vitest/vitest.mjs",
    "run",
    "--project=ingress-nginx",
  ],
  neighbours: ["test/neighbours/run.ts"],
  soak: ["test/cluster/run.ts", "--import", "tsx", "test/soak/main.ts"],
  compare: ["test/cluster/run.ts", "--import", "tsx", "test/compare/main.ts"],
  "compare-commit": ["test/unchanged/main.ts"],
  conformance: ["test/conformance/main.ts"],
  node: ["test/node/main.ts"],
  bench: ["test/cluster/run.ts", "--import", "tsx", "test/bench/main.ts"],
  "bench-fairness": ["test/cluster/run.ts", "--import", "tsx", "test/bench/fairness.ts"],
};

function fail(message) {
  console.error(message);
  process.exit(1);
}

function has(program) {
  return spawnSync("sh", ["-c", `command -v ${program}`]).status === 0;
}

function run(program, ...args) {
  console.error(`> ${program} ${args.join(" ")}`);
  const { status } = spawnSync(program, args, { stdio: ["ignore", process.stderr, process.stderr] });
  if (status !== 0) fail(`${program} ${args.join(" ")} failed`);
}

function checkMachine() {
  if (process.platform !== "linux")
    fail("This needs Linux, for its network namespaces. Use a Linux VM or container.");
  const [major, minor] = process.versions.node.split(".").map(Number);
  if (major < 20 || (major === 20 && minor < 19))
    fail("This needs Node 20.19 or later: https://nodejs.org/en/download");
  if (!["micromamba", "mamba", "conda"].some(has) && !process.env.MAMBA_EXE) {
    fail(
      "This needs micromamba (or mamba or conda): https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html",
    );
  }
  if (!has("ip") && process.getuid() === 0 && has("apt-get")) {
    run("apt-get", "update", "-qq");
    run("apt-get", "install", "-qq", "-y", "--no-install-recommends", "iproute2");
  }
  if (!has("ip"))
    fail("This needs the ip command. Install iproute2, for example: sudo apt-get install iproute2");
  if (!has("unshare"))
    fail("This needs the unshare command. Install util-linux, for example: sudo apt-get install util-linux");
}

function isInstalled() {
  const stamp = "node_modules/.package-lock.json";
  const isCurrent = existsSync(stamp) && statSync(stamp).mtimeMs >= statSync("package-lock.json").mtimeMs;
  return isCurrent && existsSync("node_modules/vitest");
}

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
// Most distributions keep ip where only root's PATH looks.
process.env.PATH = [process.env.PATH, "/usr/sbin", "/sbin"].join(delimiter);
checkMachine();
if (!isInstalled()) run("npm", "ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund");
// A build would rewrite the files under a suite that runs beside this one.
if (!process.env.BULKHEAD_BUILT) run("npm", "run", "--silent", "build");

const [command, ...args] = process.argv.slice(2);
const child = spawn(process.execPath, ["--import", "tsx", ...entryPoints[command], ...args], {
  stdio: "inherit",
});
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
