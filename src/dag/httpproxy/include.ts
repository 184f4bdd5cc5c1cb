import { type IncludeSpec, objectKey } from "../../api/index.ts";
import {
  describeMatch,
  everyRequest,
  type FieldPath,
  formatPath,
  type Problem,
  quote,
} from "../../model/index.ts";
import { Findings } from "../findings.ts";
import type { CompiledProxy } from "./compile.ts";
import { type Conditions, joinConditions, readConditions } from "./conditions.ts";

export interface CompiledInclude {
  readonly at: FieldPath;
  /** `namespace/name`. */
  readonly target: string;
  readonly conditions: Conditions;
  /** An earlier include has its ground already. */
  readonly isDuplicate: boolean;
  readonly problems: readonly Problem[];
}

export function compileIncludes(includes: readonly IncludeSpec[], namespace: string): CompiledInclude[] {
  const takenBy = new Map<string, FieldPath>();
  return includes.map((spec, index) => {
    const findings = new Findings(["spec", "includes", index]);
    const conditions = readConditions(spec.conditions ?? [], "include", findings);
    const ground = groundOf(conditions);
    const earlier = ground === undefined ? undefined : takenBy.get(ground);
    if (earlier) {
      findings
        .at("conditions")
        .error(
          "IncludeError/DuplicateMatchConditions",
          `are the same as those of ${formatPath(earlier)}, which serves`,
        );
    } else if (ground !== undefined) {
      takenBy.set(ground, findings.path);
    }
    return {
      at: findings.path,
      target: objectKey(spec.namespace || namespace, spec.name),
      conditions,
      isDuplicate: earlier !== undefined,
      problems: findings.problems,
    };
  });
}

/** What an include takes for itself. Any number of them may share "everything". */
function groundOf(conditions: Conditions): string | undefined {
  if (!conditions.isWhole) return undefined;
  const [match] = joinConditions(everyRequest, conditions, new Findings([])).matches;
  return describeMatch(match) === describeMatch(everyRequest) ? undefined : JSON.stringify(match);
}

/** Gives the target back if it can be included. */
export function checkTarget(
  include: CompiledInclude,
  target: CompiledProxy | undefined,
  findings: Findings,
): CompiledProxy | undefined {
  const name = `HTTPProxy ${quote(include.target)}`;
  if (!target) {
    return findings.error("IncludeError/IncludeNotFound", `${name} does not exist, or is of another class`);
  }
  if (target.root) {
    return findings.error(
      "IncludeError/RootIncludesRoot",
      `${name} is a root; remove its virtualhost to include it`,
    );
  }
  return target;
}
