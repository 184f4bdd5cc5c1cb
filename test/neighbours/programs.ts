import { beforeEach } from "vitest";
import type { Program } from "../cluster/process.ts";

export function pathFrom(variable: "BULKHEAD_FLAGGER" | "BULKHEAD_FLAGGER_CRDS" | "BULKHEAD_EXTERNAL_DNS") {
  const path = process.env[variable];
  if (!path) throw new Error("This suite needs the paths of its programs. See `npm run test:neighbours`.");
  return path;
}

export function showLogOnFailure(program: () => Program): void {
  beforeEach(({ onTestFailed }) => onTestFailed(() => console.log(program().output.slice(-4000))));
}
