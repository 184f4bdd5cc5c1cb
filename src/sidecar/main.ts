/* The process that checks passwords. `superviseChecker` starts it, with the socket as its argument. */
import { errorMessage } from "../telemetry/errors.ts";
import { PasswordChecker } from "./checker.ts";
import { compareOnThread } from "./hash-threads.ts";
import { serveChecks } from "./server.ts";
import type { StartReport } from "./supervisor.ts";

process.once("disconnect", () => process.exit(0));
// It serves until the sidecar ends, which is after Envoy has drained.
for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => {});

const report: StartReport = await serveChecks(
  process.argv[2] ?? "",
  new PasswordChecker(compareOnThread),
).then(
  () => ({}),
  (cause) => ({ error: errorMessage(cause) }),
);
process.send?.(report, () => report.error && process.exit(1));
