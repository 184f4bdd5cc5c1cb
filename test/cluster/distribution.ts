/* Programs that conda-forge does not have come from the distribution. */
import { spawnSync } from "node:child_process";

/** The path of the first of these commands that exists. */
export function findCommand(commands: readonly string[]): string | undefined {
  const search = 'for name; do command -v "$name" && break; done';
  return spawnSync("sh", ["-c", search, "sh", ...commands], { encoding: "utf8" }).stdout.trim() || undefined;
}

/** The same, after root has installed the Debian package if none exists. */
export function fromDistribution(commands: readonly string[], debianPackage: string): string | undefined {
  if (!findCommand(commands) && process.getuid() === 0) {
    for (const args of ["update -qq", `install -qq -y --no-install-recommends ${debianPackage}`])
      spawnSync("apt-get", args.split(" "), { stdio: ["ignore", process.stderr, process.stderr] });
  }
  return findCommand(commands);
}
