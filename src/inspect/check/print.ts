/* The result of `check`, for people, programs and GitHub Actions. */

import type { Finding } from "../finding.ts";
import { asJson, type Colour, counted, escapeControls, type Paint, paintFor } from "../terminal.ts";
import type { Change } from "./blast-radius.ts";
import type { CheckResult } from "./index.ts";
import { printAudit } from "./ingress-nginx/print.ts";

export type Format = "text" | "json" | "github";

export function printResult(result: CheckResult, format: Format, paint: Paint): string {
  const { objects, findings, blastRadius, ingressNginx } = result;
  const errors = findings.filter(({ severity }) => severity === "error").length;
  const warnings = findings.length - errors;
  if (format === "json") return asJson({ objects, errors, warnings, findings, blastRadius, ingressNginx });
  const lines = [
    ...findings.map((finding) =>
      format === "github" ? asAnnotation(finding) : printFinding(finding, paint),
    ),
    ...(blastRadius ? printRadius(blastRadius, format, paint) : []),
    ...(ingressNginx ?? []).flatMap((audit) => printAudit(audit, paint)),
    paint(
      errors > 0 ? "red" : "green",
      `${counted(objects, "object")}: ${counted(errors, "error")}, ${counted(warnings, "warning")}`,
    ),
  ];
  return `${lines.join("\n")}\n`;
}

export function statement({ object, field, message }: Finding): string {
  return escapeControls([object, field, message].filter(Boolean).join(": "));
}

function details({ cost, suggestion }: Finding): string[] {
  return [cost && `cost: ${cost}`, suggestion && `fix: ${suggestion}`].flatMap((line) =>
    line ? escapeControls(line) : [],
  );
}

/** Prints the findings to standard error. Returns whether none is an error. */
export function reportFindings(findings: readonly Finding[]): boolean {
  for (const finding of findings)
    process.stderr.write(`${printFinding(finding, paintFor(process.stderr))}\n`);
  return findings.every(({ severity }) => severity !== "error");
}

export function printFinding(finding: Finding, paint: Paint): string {
  const { file, line, column, severity, code } = finding;
  const place = file === undefined ? "" : `${paint("bold", escapeControls(`${file}:${line}:${column}:`))} `;
  const head = `${place}${paint(severity === "error" ? "red" : "yellow", `${severity}:`)} ${statement(finding)} ${paint("dim", `[${escapeControls(code)}]`)}`;
  return [head, ...details(finding)].join("\n    ");
}

function asAnnotation(finding: Finding): string {
  const { severity, file, line, column: col, code: title } = finding;
  const properties = Object.entries({ file, line, col, title }).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`,
  );
  return workflowCommand(`${severity} ${properties.join()}`, [statement(finding), ...details(finding)]);
}

function workflowCommand(head: string, lines: readonly string[]): string {
  return `::${head}::${lines.join("\n").replace(/[%\r\n]/g, encodeURIComponent)}`;
}

const COLOURS: Readonly<Record<Change["change"], Colour>> = { start: "green", stop: "red", change: "yellow" };

function printRadius(changes: readonly Change[], format: Format, paint: Paint): string[] {
  const hosts = new Set(changes.map(({ host }) => host));
  const namespaces = [...new Set(changes.flatMap((change) => change.namespaces))].sort();
  const summary =
    changes.length === 0
      ? "Blast radius: no traffic would change."
      : `Blast radius: ${counted(changes.length, "change")} on ${counted(hosts.size, "host")}, in ${namespaces.join(", ")}`;
  const lines = (colour: Paint): string[] =>
    changes.flatMap(({ change, host, route, namespaces: owners, before, after }) => [
      `  ${colour(COLOURS[change], change.padEnd(6))} ${escapeControls(`${host}  ${route}  [${owners.join(", ")}]`)}`,
      `         now:  ${escapeControls(before)}`,
      `         then: ${escapeControls(after)}`,
    ]);
  if (format === "github")
    return [workflowCommand("notice title=Blast radius", [summary, ...lines((_colour, text) => text)])];
  return [paint("bold", summary), ...lines(paint)];
}
