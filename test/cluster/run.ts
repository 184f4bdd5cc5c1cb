/* Runs Node with these arguments in a new sandbox. */
import { installGatewayCrds } from "./gateway-crds.ts";
import { DEFAULT_ENVOY, installPrograms, OLDEST_ENVOY } from "./programs.ts";
import { runInSandbox, scratchFolder } from "./sandbox.ts";

try {
  await installPrograms([DEFAULT_ENVOY, OLDEST_ENVOY]);
  await installGatewayCrds();
  process.exit(await runInSandbox([process.execPath, ...process.argv.slice(2)], scratchFolder(), 130));
} catch (error) {
  console.error(`error: ${error.message}`);
  process.exit(1);
}
