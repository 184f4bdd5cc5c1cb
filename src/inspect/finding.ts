import { compareText, type FieldPath, formatPath, type ObjectId, splitObjectId } from "../model/index.ts";

export interface Place {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

/** An error or a warning about the files or the cluster. `--output json` prints these as they are. */
export interface Finding extends Partial<Place> {
  readonly severity: "error" | "warning";
  /** `Type/Reason`. The types `File`, `APIServer`, `Outside` and `Migration` are never in a status. */
  readonly code: string;
  readonly object?: string | undefined;
  readonly field?: string | undefined;
  readonly message: string;
  /** The effect on traffic. */
  readonly cost?: string | undefined;
  readonly suggestion?: string | undefined;
}

/** An object, with where it was written if it came from a file. */
export interface Subject {
  readonly id: ObjectId;
  locate?(at: FieldPath): Place;
}

export type Remark = Omit<Finding, keyof Place | "object" | "field">;

export function findingOn({ id, locate }: Subject, at: FieldPath, remark: Remark): Finding {
  return { ...locate?.(at), object: nameOf(id), field: formatPath(at) || undefined, ...remark };
}

/** Sorts by file and line. Findings on the cluster's objects come last, sorted by object. */
export function inOrder(findings: readonly Finding[]): Finding[] {
  return findings.toSorted(
    (a, b) =>
      Number(!a.file) - Number(!b.file) ||
      compareText(a.file ?? a.object ?? "", b.file ?? b.object ?? "") ||
      (a.line ?? 0) - (b.line ?? 0) ||
      (a.column ?? 0) - (b.column ?? 0),
  );
}

/** `HTTPProxy team/app`, or `GatewayClass bulkhead`. */
export function nameOf(id: ObjectId): string {
  const { kind, namespace, name } = splitObjectId(id);
  return namespace ? `${kind} ${namespace}/${name}` : `${kind} ${name}`;
}
