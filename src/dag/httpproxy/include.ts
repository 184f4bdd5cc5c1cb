import { type IncludeSpec, objectKey } from "../../api/index.ts";
import { mapInSteps, type Steps } from "../../incremental/index.ts";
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
import type { ProxyLookup } from "./proxy-index.ts";

export interface CompiledInclude {
  readonly at: FieldPath;
  /** `namespace/name`. */
  readonly target: string;
  readonly conditions: Conditions;
  /** An earlier include has the same conditions. */
  readonly isDuplicate: boolean;
  readonly problems: readonly Problem[];
}

export function compileIncludes(
  includes: readonly IncludeSpec[],
  namespace: string,
): Steps<CompiledInclude[]> {
  const takenBy = new Map<string, FieldPath>();
  return mapInSteps(includes, (spec, index) => {
    const findings = new Findings(["spec", "includes", index]);
    const conditions = readConditions(spec.conditions ?? [], "include", findings);
    const matchKey = matchKeyOf(conditions);
    const earlier = matchKey === undefined ? undefined : takenBy.get(matchKey);
    if (earlier) {
      const message = `are the same as those of ${formatPath(earlier)}, which serves`;
      findings.at("conditions").error("IncludeError/DuplicateMatchConditions", message);
    } else if (matchKey !== undefined) {
      takenBy.set(matchKey, findings.path);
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

/** A key for finding duplicate includes. Undefined if the include matches every request, which any number may do. */
function matchKeyOf(conditions: Conditions): string | undefined {
  if (!conditions.isValid) return undefined;
  const [match] = joinConditions(everyRequest, conditions, new Findings([])).matches;
  return describeMatch(match) === describeMatch(everyRequest) ? undefined : JSON.stringify(match);
}

/** Returns the target if an object of this namespace can include it. */
export function checkTarget(
  include: CompiledInclude,
  namespace: string,
  lookup: ProxyLookup,
  findings: Findings,
): CompiledProxy | undefined {
  const target = lookup.proxy(include.target);
  const name = (): string => `HTTPProxy ${quote(include.target)}`;
  if (!target) {
    return findings.error("IncludeError/IncludeNotFound", `${name()} does not exist, or is of another class`);
  }
  if (target.root) {
    return findings.error(
      "IncludeError/RootIncludesRoot",
      `${name()} is a root; remove its virtualhost to include it`,
    );
  }
  const refusal = lookup.includeRefusal(namespace, target);
  return refusal ? findings.error("IncludeError/IncludeNotAllowed", refusal) : target;
}
