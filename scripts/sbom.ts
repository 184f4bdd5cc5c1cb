import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../test/cluster/sandbox.ts";

/**
 * The CycloneDX SBOM of a checkout's dependencies. `npm sbom --omit=dev` also leaves out those that a
 * development tool shares, such as yaml, so the tools are first removed from a copy of the lock file.
 */
export function sbomOf(checkout: string): string {
  const manifest = JSON.parse(readFileSync(join(checkout, "package.json"), "utf8"));
  // npm names the SBOM after the folder.
  const cwd = join(scratchFolder(), manifest.name);
  mkdirSync(cwd);
  writeFileSync(join(cwd, "package.json"), JSON.stringify({ ...manifest, devDependencies: {} }));
  copyFileSync(join(checkout, "package-lock.json"), join(cwd, "package-lock.json"));
  const npm = (...args: string[]): string =>
    execFileSync("npm", [...args, "--package-lock-only", "--offline"], {
      cwd,
      encoding: "utf8",
      maxBuffer: 2 ** 26,
    });
  npm("prune", "--ignore-scripts", "--no-audit");
  return npm("sbom", "--sbom-format=cyclonedx", "--sbom-type=application");
}
