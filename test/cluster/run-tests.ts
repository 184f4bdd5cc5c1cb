import { installPrograms, NEWEST_ENVOY, OLDEST_ENVOY } from "./programs.ts";
import { runInSandbox, scratchFolder } from "./sandbox.ts";

try {
  await installPrograms([NEWEST_ENVOY, OLDEST_ENVOY]);
  const vitest = [process.execPath, "node_modules/vitest/vitest.mjs", "run", ...process.argv.slice(2)];
  process.exit(await runInSandbox(vitest, scratchFolder(), 130));
} catch (error) {
  console.error(`error: ${error.message}`);
  process.exit(1);
}
