import type { Code, FieldPath, PolicyKey, PolicyValue, Requirement } from "../../model/index.ts";
import { formatPath, isError } from "../../model/index.ts";
import { Findings } from "../findings.ts";

/** A policy that was asked for and cannot be enforced. */
export class Invalid {
  constructor(
    /** For the status of each route that answers 5xx because of it. */
    readonly message: string,
    /** Set if no object has the fault in its own spec, so that the routes must report it as their error. */
    readonly code?: Code,
    /** What the policy would have required, where that is known. */
    readonly requirements?: readonly Requirement[],
  ) {}

  /** `owner` names the object that has the fault, and that reports it. */
  static at(field: FieldPath, owner: string): Invalid {
    return new Invalid(`answers 503 while ${formatPath(field)} of ${owner} does not work`);
  }
}

/** `undefined` inherits what the outer layers say, and `false` switches that off. */
export type Setting<Value> = Value | Invalid | false | undefined;

/** What one level asks for: the administrator, a Gateway, a host or a route. A `Policy` is a valid layer. */
export type PolicyLayer = { readonly [Key in PolicyKey]?: Setting<PolicyValue<Key>> };

/** Reads one policy. Its problems are added to `findings`, and any error among them makes it invalid. */
export function attempt<Value>(
  findings: Findings,
  owner: string,
  read: (own: Findings) => Value,
): Value | Invalid {
  const own = new Findings(findings.path);
  const value = read(own);
  findings.problems.push(...own.problems);
  const fault = own.problems.find(isError);
  return fault ? Invalid.at(fault.at, owner) : value;
}

export function ifValid<Value>(setting: Setting<Value>): Value | undefined {
  return setting instanceof Invalid || setting === false ? undefined : setting;
}

/** We cannot tell which of two such requirements is stricter, so only an equal one can replace another. */
export function clientRequirement(name: string, value: unknown): Requirement {
  return { name, key: `${name} ${JSON.stringify(value)}`, limitsClients: true };
}
