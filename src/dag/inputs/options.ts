import type { Annotations, ObjectMeta } from "../../api/index.ts";
import { ON_INVALID_CHOICES, type OnInvalid, READY_MODES, type Settings } from "../../config/settings.ts";
import { type FieldPath, type Problem, quote, type ReadyMode, warning } from "../../model/index.ts";
import { Findings } from "../findings.ts";

/** What an object of any kind asks for in its annotations. */
export interface Options {
  readonly readyMode: ReadyMode;
  readonly onInvalid: OnInvalid;
  /** A misspelt annotation gets the default, but must not delete the object's Fall Back record. */
  readonly mayWantRecord: boolean;
  readonly problems: readonly Problem[];
}

export const ANNOTATIONS: FieldPath = ["metadata", "annotations"];
const ON_INVALID = "bulkhead.dev/on-invalid";

/** `message` completes "FallBack …". */
export function withFallBackWarning(options: Options, message: string): Options {
  const problem = warning("SpecError/CannotFallBack", [...ANNOTATIONS, ON_INVALID], `FallBack ${message}`);
  return { ...options, problems: [...options.problems, problem] };
}

export function readOptions(metadata: ObjectMeta, settings: Settings): Options {
  const { annotations } = metadata;
  const { readyMode, problems } = readReadyMode(metadata, settings);
  const findings = new Findings(ANNOTATIONS, [...problems]);
  return {
    readyMode,
    onInvalid: choose(annotations, ON_INVALID, ON_INVALID_CHOICES, settings.routing.onInvalid, findings),
    mayWantRecord: (annotations[ON_INVALID] ?? settings.routing.onInvalid) !== "Drop",
    problems: findings.problems,
  };
}

/** All that an Ingress may ask for, since it cannot fall back. */
export function readReadyMode(
  { annotations }: ObjectMeta,
  settings: Settings,
): Pick<Options, "readyMode" | "problems"> {
  const findings = new Findings(ANNOTATIONS);
  const readyMode = choose(annotations, "bulkhead.dev/ready", READY_MODES, settings.ready.mode, findings);
  return { readyMode, problems: findings.problems };
}

function choose<Choice extends string>(
  annotations: Annotations,
  name: string,
  choices: readonly Choice[],
  fallback: Choice,
  findings: Findings,
): Choice {
  const written = annotations[name];
  const choice = choices.find((candidate) => candidate === written);
  if (written !== undefined && !choice) {
    const message = `${quote(written)} is none of ${choices.join(", ")}, so ${fallback} is used`;
    findings.at(name).warn("SpecError/IgnoredField", message);
  }
  return choice ?? fallback;
}
