/* The linter's rules on which folder may import which. */
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";

const FORBIDDEN = {
  "dag/a.ts": 'export * from "node:fs";',
  "dag/policy/a.ts": 'export * from "node:fs/promises";',
  "dag/refs/a.ts": 'export { connect } from "node:net";',
  "dag/b.ts": 'export * from "../envoy/index.ts";',
  "dag/ingress/a.ts": 'export type { Root } from "../httpproxy/root.ts";',
  "dag/hosts/a.ts": 'export * from "../gateway/index.ts";',
  "dag/hosts/b.ts": "export const now = Date.now();",
  "envoy/filters/a.ts": 'export * from "../../api/index.ts";',
  "envoy/a.ts": 'export * from "@grpc/grpc-js";',
  "envoy/b.ts": "export const answer = fetch;",
  "model/a.ts": 'export * from "../dag/index.ts";',
  "status/ingress/a.ts": 'export * from "../httpproxy/status.ts";',
  "xds/a.ts": 'export * from "../model/index.ts";',
};
const ALLOWED = {
  "dag/c.ts": 'export * from "./gateway/index.ts";',
  "dag/ingress/b.ts": 'export * from "../../api/gateway/route.ts";',
  "envoy/c.ts": 'export { isIP } from "node:net";',
};

test("the linter refuses an import across layers or between APIs, and I/O in a pure folder", () => {
  const folder = mkdtempSync(join(tmpdir(), "layers-"));
  const { overrides } = JSON.parse(readFileSync("biome.json", "utf8"));
  writeFileSync(join(folder, "biome.json"), JSON.stringify({ overrides }));
  for (const [name, text] of Object.entries({ ...FORBIDDEN, ...ALLOWED })) {
    mkdirSync(dirname(join(folder, "src", name)), { recursive: true });
    writeFileSync(join(folder, "src", name), text);
  }
  const { stdout } = spawnSync(
    resolve("node_modules/.bin/biome"),
    ["lint", "--reporter=github", "--max-diagnostics=none"],
    { cwd: folder },
  );
  rmSync(folder, { recursive: true });
  const refused = [...String(stdout).matchAll(/noRestricted\w+,file=[^,]*?src\/([^,]+)/g)].map(
    ([, name]) => name,
  );
  expect([...new Set(refused)].sort()).toEqual(Object.keys(FORBIDDEN).sort());
});
