import type { ObjectMeta } from "../api/index.ts";
import { READY_MODES, type Settings } from "../config/settings.ts";
import { type Problem, quote, type ReadyMode } from "../model/index.ts";
import { Findings } from "./findings.ts";

/** What an object of any kind asks for in its annotations. */
export interface Options {
  readonly readyMode: ReadyMode;
  readonly problems: readonly Problem[];
}

export function readOptions({ annotations }: ObjectMeta, settings: Settings): Options {
  const findings = new Findings(["metadata", "annotations"]);
  const choose = <Choice extends string>(
    name: string,
    choices: readonly Choice[],
    fallback: Choice,
  ): Choice => {
    const written = annotations[name];
    const choice = choices.find((candidate) => candidate === written);
    if (written !== undefined && !choice) {
      const message = `${quote(written)} is none of ${choices.join(", ")}, so ${fallback} holds`;
      findings.at(name).warn("SpecError/IgnoredField", message);
    }
    return choice ?? fallback;
  };
  return {
    readyMode: choose("bulkhead.dev/ready", READY_MODES, settings.ready.mode),
    problems: findings.problems,
  };
}
