import { type Code, type FieldPath, formatPath, isError } from "../../model/index.ts";
import { Findings } from "../findings.ts";

/** A guard that does not work. What it guards is held, with this problem. */
export class Invalid {
  constructor(
    readonly message: string,
    readonly code: Code = "RouteError/HostNotServing",
  ) {}

  /** `owner` is the object that has the fault, in words. It says so itself, so a route only warns. */
  static at(field: FieldPath, owner: string): Invalid {
    return new Invalid(`answers 503 while ${formatPath(field)} of ${owner} does not work`);
  }
}

/** Absent where nothing is asked for. */
export type Outcome<Value> = Value | Invalid | undefined;

/** Reads one guard. Its problems join the others, and if any is an error it is broken. */
export function attempt<Value>(
  findings: Findings,
  owner: string,
  read: (own: Findings) => Value | undefined,
): Outcome<Value> {
  const own = new Findings(findings.path);
  const value = read(own);
  findings.problems.push(...own.problems);
  const fault = own.problems.find(isError);
  return fault ? Invalid.at(fault.at, owner) : value;
}

export function working<Value>(outcome: Outcome<Value>): Value | undefined {
  return outcome instanceof Invalid ? undefined : outcome;
}
