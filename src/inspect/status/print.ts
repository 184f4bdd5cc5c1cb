/* The results of `status` and `wait`, for people. */
import { printFinding, statement } from "../check/print.ts";
import { counted, escapeControls, type Paint } from "../terminal.ts";
import type { StatusResult } from "./index.ts";
import type { WaitResult } from "./wait.ts";

const COLOURS = { ok: "green", faults: "red", incomplete: "yellow" } as const;

export function printStatus(status: StatusResult, paint: Paint): string {
  const summary = paint(COLOURS[status.result], escapeControls(summaryOf(status)));
  return [...status.findings.map((finding) => printFinding(finding, paint)), summary, ""].join("\n");
}

function summaryOf(status: StatusResult): string {
  const { unchecked, foreign } = status;
  const shown =
    unchecked.length > 12 ? [...unchecked.slice(0, 12), `${unchecked.length - 12} more`] : unchecked;
  return [
    verdictOf(status),
    ...(unchecked.length > 0 ? [`Not checked: ${shown.join(", ")}.`] : []),
    ...(foreign > 0 ? [`Left to other controllers: ${counted(foreign, "object")}.`] : []),
  ].join(" ");
}

function verdictOf({ result, namespace, objects, broken }: StatusResult): string {
  const where = namespace ? `namespace ${namespace}` : "all namespaces";
  const all = `${counted(objects, "object")} in ${where}`;
  if (broken > 0) return `${broken} of ${all} ${broken === 1 ? "does" : "do"} not serve in full.`;
  if (result === "faults") return `The status of the ${all} shows no fault, but cannot be trusted.`;
  if (result === "incomplete") return `No fault was found in ${all}, but not everything could be checked.`;
  if (objects === 0) return `Bulkhead has no objects in ${where}.`;
  return objects === 1 ? `The ${all} serves in full.` : `All ${all} serve in full.`;
}

export function printProgress({ findings }: WaitResult): string {
  const cause = findings.find(({ severity }) => severity === "error");
  return cause ? `waiting: ${statement(cause)}\n` : "";
}

/** `timeout` is in milliseconds. */
export function printWait(
  { objects, findings, timedOut }: WaitResult,
  timeout: number,
  paint: Paint,
): string {
  const after = timedOut && timeout > 0 ? ` after ${timeout / 1000}s` : "";
  const verdicts = objects.map(({ object, ready }) =>
    paint(ready ? "green" : "red", `${escapeControls(object)} is ${ready ? "ready" : `not ready${after}`}.`),
  );
  return [...findings.map((finding) => printFinding(finding, paint)), ...verdicts, ""].join("\n");
}
