/* The parts of Fall Back that are the same for every kind. */

import { dequal } from "dequal";
import { LARGEST_RECORD, type LastValid, type ObjectMeta, recordName } from "../../api/index.ts";
import type { Source, Steps } from "../../incremental/index.ts";
import { isError, type Problem, type Recording } from "../../model/index.ts";
import type { Context } from "../context.ts";
import { type Options, withFallBackWarning } from "../inputs/options.ts";

/** The part of a compiled object that Fall Back sets. */
export interface Versioned {
  readonly options: Options;
  readonly recording: Recording;
  /** Set if this is the last valid spec, serving in place of the current one. */
  readonly fallback?: {
    readonly generation: number;
    /** All problems of the current spec. */
    readonly problems: readonly Problem[];
    /** The errors among them that the last valid spec lacks. */
    readonly faults: readonly Problem[];
  };
}

/** What Fall Back needs from each API. */
interface FallBackRules<Spec, Version> {
  readonly records: Source<LastValid<Spec>>;
  compile(lastValid: Spec, current: Version): Version | undefined;
  problemsOf(version: Version): Steps<readonly Problem[]>;
  /** Why serving the last valid spec could protect less than the current one asks for, if it could. */
  whyUnsafe(lastValid: Spec): string | undefined;
}

/** Returns the version of an object that serves: the one written, or its last valid one. */
export function* chooseVersion<Spec, Version extends Versioned>(
  object: { readonly metadata: ObjectMeta; readonly spec: Spec },
  written: Version,
  { read, inputs }: Pick<Context, "read" | "inputs">,
  rules: FallBackRules<Spec, Version>,
): Steps<Version> {
  const record = read(rules.records, object.metadata.uid);
  const state = recordStateOf(object, record, read(inputs.unreadableKinds, "ConfigMap") ?? false);
  const current = withWarning({ ...written, recording: state.recording }, state.warning);
  if (!record || "fault" in record || dequal(record.spec, object.spec)) return current;

  const problems = yield* rules.problemsOf(written);
  const former = problems.some(isError) ? rules.compile(record.spec, current) : undefined;
  const faults = former ? newFaults(problems, yield* rules.problemsOf(former)) : [];
  if (!former || faults.length === 0) return current;

  const unsafe = rules.whyUnsafe(record.spec);
  if (unsafe) return withWarning(current, `does not apply to this edit: ${unsafe}`);
  return { ...former, recording: "settled", fallback: { generation: record.generation, problems, faults } };
}

function withWarning<Version extends Versioned>(version: Version, message: string | undefined): Version {
  return message ? { ...version, options: withFallBackWarning(version.options, message) } : version;
}

export interface RecordState {
  /** What should happen to the record if the spec is valid. */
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
function newFaults(newer: readonly Problem[], older: readonly Problem[]): Problem[] {
  const identity = ({ code, message }: Problem): string => `${code} ${message.replace(/\[\d+\]/g, "")}`;
  const unmatched = new Map<string, number>();
  for (const problem of older.filter(isError))
    unmatched.set(identity(problem), (unmatched.get(identity(problem)) ?? 0) + 1);
  return newer.filter(isError).filter((problem) => {
    const left = unmatched.get(identity(problem)) ?? 0;
    unmatched.set(identity(problem), left - 1);
    return left <= 0;
  });
}
