/* The official suite and its echo server, built from their Go modules and cached outside the checkout. */
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { CACHE, condaEnvironment, sha256 } from "../cluster/programs.ts";

const SOURCE = fileURLToPath(new URL("./suite", import.meta.url));
const ECHO_SERVER = "sigs.k8s.io/gateway-api-conformance-images/echo-basic";
/** The suite needs a newer Go than conda-forge has. Any Go can fetch one, as a module. */
const TOOLCHAIN = "go1.27.3";

const sources = readdirSync(SOURCE)
  .sort()
  .map((name) => readFileSync(join(SOURCE, name), "utf8"));
const FOLDER = join(CACHE, `conformance-${sha256(sources.join()).slice(0, 8)}`);
export const SUITE = join(FOLDER, "suite");
export const ECHO = join(FOLDER, "echo");

export function buildSuite(): void {
  if (existsSync(FOLDER)) return;
  const prefix = condaEnvironment("go", ["go-nocgo=1.26"]);
  console.error(`Building the conformance suite into ${FOLDER} (once, in about five minutes)`);
  const partial = `${FOLDER}.${process.pid}`;
  mkdirSync(partial, { recursive: true });
  const { GOROOT: _other, ...inherited } = process.env;
  const env = {
    ...inherited,
    PATH: [join(prefix, "bin"), process.env.PATH].join(delimiter),
    GOTOOLCHAIN: TOOLCHAIN,
    CGO_ENABLED: "0",
    GOFLAGS: "-buildvcs=false -mod=readonly",
  };
  for (const args of [
    ["test", "-c", "-vet=off", "-o", join(partial, "suite"), "."],
    ["build", "-o", join(partial, "echo"), ECHO_SERVER],
  ]) {
    const { status } = spawnSync(join(prefix, "bin", "go"), args, {
      cwd: SOURCE,
      env,
      stdio: ["ignore", process.stderr, process.stderr],
    });
    if (status !== 0) throw new Error(`go ${args.join(" ")} failed`);
  }
  renameSync(partial, FOLDER);
}
