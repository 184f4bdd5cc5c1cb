import { findCommand, fromDistribution } from "./distribution.ts";

const COMMANDS = [process.env.BULKHEAD_CHROMIUM || "chromium", "chromium", "google-chrome"];

export function chromiumPath(): string | undefined {
  return findCommand(COMMANDS);
}

export function installChromium(): void {
  if (!fromDistribution(COMMANDS, "chromium"))
    throw new Error("these tests need Chromium. Install it, or give its path in BULKHEAD_CHROMIUM");
}
