/* The parts of Fall Back that are the same for every kind. */
import { dequal } from "dequal";
import { LARGEST_RECORD, type LastValid, type ObjectMeta, recordName } from "../../api/index.ts";
import { isError, type Problem, type Recording } from "../../model/index.ts";

export interface RecordState {
  /** What should happen to the record if the spec proves valid. */
  readonly recording: Recording;
  /** Completes "FallBack …". */
  readonly warning?: string;
}

export function recordStateOf<Spec>(
  { metadata, spec }: { readonly metadata: Pick<ObjectMeta, "uid">; readonly spec: Spec },
  record: LastValid<Spec> | undefined,
  recordsAreUnreadable: boolean,
): RecordState {
  if (recordsAreUnreadable) {
    return {
      recording: "settled",
      warning: "is off, because Bulkhead may not list ConfigMaps in its own namespace",
    };
  }
  if (record && "fault" in record) {
    const remedy = `it is left as it is until an administrator deletes ConfigMap ${recordName(metadata.uid)}`;
    return {
      recording: "settled",
      warning: `is off, because the record of the last valid spec ${record.fault}; ${remedy}`,
    };
  }
  if (record && dequal(record.spec, spec)) return { recording: "settled" };
  if (Buffer.byteLength(JSON.stringify(spec)) <= LARGEST_RECORD) return { recording: "due" };
  return {
    recording: "outgrown",
    warning: `is off, because a spec over ${LARGEST_RECORD / 1024} KiB cannot be recorded`,
  };
}

/** The errors that only the newer spec has. Paths are not compared: inserting a route moves them all. */
export function newFaults(newer: readonly Problem[], older: readonly Problem[]): Problem[] {
  const identity = ({ code, message }: Problem): string => `${code} ${message.replace(/\[\d+\]/g, "")}`;
  const spare = new Map<string, number>();
  for (const problem of older.filter(isError))
    spare.set(identity(problem), (spare.get(identity(problem)) ?? 0) + 1);
  return newer.filter(isError).filter((problem) => {
    const left = spare.get(identity(problem)) ?? 0;
    spare.set(identity(problem), left - 1);
    return left <= 0;
  });
}
