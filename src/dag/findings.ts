import { type Code, error, type FieldPath, isError, type Problem, warning } from "../model/index.ts";

/** Collects the problems of one node, so that checking continues after the first and all are reported. */
export class Findings {
  constructor(
    readonly path: FieldPath,
    readonly problems: Problem[] = [],
  ) {}

  /** The same collection, for a field further down. */
  at(...steps: FieldPath): Findings {
    return new Findings([...this.path, ...steps], this.problems);
  }

  get hasError(): boolean {
    return this.problems.some(isError);
  }

  /** Returns `undefined`, so that a check can record its fault and give up in one statement. */
  error(code: Code, message: string): undefined {
    this.problems.push(error(code, this.path, message));
    return undefined;
  }

  warn(code: Code, message: string): undefined {
    this.problems.push(warning(code, this.path, message));
    return undefined;
  }
}
