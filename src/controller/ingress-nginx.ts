import type { Table } from "../incremental/index.ts";
import { describeProblem, isError, type Problem } from "../model/index.ts";
import type { Logger } from "../telemetry/index.ts";

/** A ConfigMap has no status, so each problem of one is logged when it appears. */
export function logConfigProblems(
  problems: Table<readonly Problem[]>,
  loaded: Promise<void>,
  logger: Logger,
): void {
  const logged = new Map<string, readonly string[]>();
  const log = (object: string, list: readonly Problem[] = []): void => {
    for (const problem of list) {
      const text = problem.at.length > 0 ? describeProblem(problem) : problem.message;
      if (!logged.get(object)?.includes(describeProblem(problem)))
        logger[isError(problem) ? "error" : "warn"](
          { object, problem: text },
          "a setting of ingress-nginx is not served",
        );
    }
    logged.set(object, list.map(describeProblem));
  };
  void loaded.then(() => {
    for (const [object, list] of problems.entries()) log(object, list);
    problems.listen(log);
  });
}
