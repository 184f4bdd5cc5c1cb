/* `npm run conformance`: fetches and builds what it needs, and then runs the suite in a sandbox. */
import { fileURLToPath } from "node:url";
import { installGatewayCrds } from "../cluster/gateway-crds.ts";
import { DEFAULT_ENVOY, installPrograms } from "../cluster/programs.ts";
import { runInSandbox, scratchFolder } from "../cluster/sandbox.ts";
import { USAGE } from "./arguments.ts";
import { buildSuite } from "./build.ts";

const args = process.argv.slice(2);
if (args.includes("--help") || args.includes("-h")) {
  console.log(USAGE);
  process.exit(0);
}
try {
  await installPrograms([DEFAULT_ENVOY]);
  await installGatewayCrds();
  buildSuite();
  const inside = fileURLToPath(new URL("./inside.ts", import.meta.url));
  process.exit(
    await runInSandbox([process.execPath, "--import", "tsx", inside, ...args], scratchFolder(), 130),
  );
} catch (error) {
  console.error(`error: ${error.message}`);
  process.exit(1);
}
