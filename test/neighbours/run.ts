/* Checks the paths of the programs that this suite needs, and runs it in a sandbox. */
import { accessSync, constants, statSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";

const USAGE = `usage: npm run test:neighbours -- --flagger PATH --flagger-crds FILE --external-dns PATH [-t NAME]
  --flagger       a Flagger binary
  --flagger-crds  its CRDs, which its source has as artifacts/flagger/crd.yaml
  --external-dns  an external-dns binary
  -t              runs only the tests whose names match`;

const NEEDED = {
  flagger: ["BULKHEAD_FLAGGER", constants.X_OK],
  "flagger-crds": ["BULKHEAD_FLAGGER_CRDS", constants.R_OK],
  "external-dns": ["BULKHEAD_EXTERNAL_DNS", constants.X_OK],
} as const;

try {
  const text = { type: "string" } as const;
  const { values } = parseArgs({
    options: { flagger: text, "flagger-crds": text, "external-dns": text, name: { ...text, short: "t" } },
  });
  for (const [flag, [variable, mode]] of Object.entries(NEEDED)) {
    if (!values[flag]) throw new Error(`--${flag} is missing`);
    // npm has left the folder in which the command was typed.
    const path = resolve(process.env.INIT_CWD ?? "", values[flag]);
    accessSync(path, mode);
    if (!statSync(path).isFile()) throw new Error(`--${flag} ${path} is no file`);
    process.env[variable] = path;
  }
  const vitest = ["node_modules/vitest/vitest.mjs", "run", "--project=neighbours"];
  process.argv.splice(2, Number.POSITIVE_INFINITY, ...vitest, ...(values.name ? ["-t", values.name] : []));
} catch (error) {
  console.error(`error: ${error.message}\n${USAGE}`);
  process.exit(2);
}

await import("../cluster/run.ts");
