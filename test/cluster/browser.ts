/* Chromium comes from the distribution: conda-forge has none. */
import { spawnSync } from "node:child_process";

export function chromiumPath(): string | undefined {
  const search = 'command -v "$BULKHEAD_CHROMIUM" || command -v chromium || command -v google-chrome';
  return spawnSync("sh", ["-c", search], { encoding: "utf8" }).stdout.trim() || undefined;
}

export function installChromium(): void {
  for (const args of chromiumPath() || process.getuid() !== 0
    ? []
    : ["update -qq", "install -qq -y --no-install-recommends chromium"])
    spawnSync("apt-get", args.split(" "), { stdio: ["ignore", process.stderr, process.stderr] });
  if (!chromiumPath())
    throw new Error("the test of the page needs Chromium. Install it, or give its path in BULKHEAD_CHROMIUM");
}
