/* Runs every family over an Ingress's annotations, and reports each one that is not served exactly. */
import type { Annotations } from "../../../api/index.ts";
import { isError, type Policy, type Problem, uniqueProblems, warning } from "../../../model/index.ts";
import type { HostOptions } from "../../hosts/ingresses.ts";
import { IGNORED } from "../parser.ts";
import { type Effect, NGINX_PREFIX, type NginxContext, type Row } from "./family.ts";
import { withHeaders } from "./headers.ts";
import { type AnnotationReader, UNENFORCEABLE } from "./reader.ts";
import { FAMILIES, ROWS, rowOf } from "./table.ts";

export interface Effects {
  readonly policy: Policy;
  readonly edits: readonly NonNullable<Effect["editRoute"]>[];
  readonly onHost: HostOptions;
}

export function parseFamilies(annotations: AnnotationReader, context: NginxContext): Effects {
  const effects = FAMILIES.flatMap(({ parse }) => parse?.(annotations, context) ?? []);
  let policy: Policy = {};
  for (const { policy: { headers, ...others } = {} } of effects)
    policy = withHeaders({ ...policy, ...others }, headers);
  return {
    policy,
    edits: effects.flatMap(({ editRoute }) => editRoute ?? []),
    onHost: Object.assign({ isForIngressNginx: true }, ...effects.map(({ onHost }) => onHost)),
  };
}

/** A value is never quoted here: it may hold a credential. */
export function reportSupport(written: Annotations, annotations: AnnotationReader): void {
  for (const key of Object.keys(written)) {
    const name = key.startsWith(NGINX_PREFIX) ? key.slice(NGINX_PREFIX.length) : undefined;
    const row = name === undefined ? undefined : ROWS.get(name);
    if (name !== undefined && row) reportRow(name, row, annotations);
    else reportOther(key, annotations);
  }
}

function reportOther(key: string, annotations: AnnotationReader): void {
  const findings = annotations.findings.at(key);
  const [name, row] = rowOf(key) ?? [];
  if (name && row) {
    if (annotations.at(name).path.at(-1) === key) reportRow(name, row, annotations);
    else findings.warn(IGNORED, `is not read, because ${name} is there too`);
  } else if (key.startsWith(NGINX_PREFIX))
    findings.warn(IGNORED, "is not one of ingress-nginx's annotations");
  else if (!/^(bulkhead\.dev\/|kubernetes\.io\/ingress\.class$)/.test(key))
    findings.warn(IGNORED, "does nothing in ingress-nginx, nor on an Ingress of its class here");
}

function reportRow(name: string, row: Row, annotations: AnnotationReader): void {
  const value = annotations.written(name);
  if (!value || row.isOn?.(value, annotations) === false) return;
  if (row.support === "rough") annotations.differs(name, `differs from ingress-nginx. ${row.difference}`);
  if (row.support !== "notServed") return;
  const advice = row.meaning && `. ${row.meaning}`;
  if (row.controlsAccess)
    annotations.at(name).error(UNENFORCEABLE, `may control access, and Bulkhead cannot enforce it${advice}`);
  else annotations.at(name).warn(IGNORED, `is not served${advice}`);
}

export interface Outcome {
  /** Only an annotation that controls access has errors. */
  readonly problems: readonly Problem[];
  readonly fault: Problem | undefined;
  /** The name of a broken one that protects the whole host. */
  readonly hostWideAnnotation: string | undefined;
}

export function outcomeOf({ findings }: AnnotationReader): Outcome {
  const keyOf = ({ at }: Problem): string => String(at[2]);
  const rowAt = (problem: Problem): Row | undefined => rowOf(keyOf(problem))?.[1];
  const problems = uniqueProblems(findings.problems).map((problem) =>
    rowAt(problem) && !rowAt(problem)?.controlsAccess
      ? { ...problem, ...warning(problem.code, problem.at, problem.message) }
      : problem,
  );
  const faults = problems.filter(isError);
  const hostWide = faults.find((problem) => rowAt(problem)?.isHostWide);
  return { problems, fault: faults[0], hostWideAnnotation: hostWide && keyOf(hostWide) };
}
