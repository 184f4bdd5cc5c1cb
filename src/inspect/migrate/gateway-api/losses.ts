import type { FieldPath } from "../../../model/index.ts";
import type { Original } from "../converted.ts";

/** Records what one route loses on its way to Gateway API. Each loss is an error on its Ingress. */
export class Losses {
  /** An access control is among them, so the rule must refuse every request. */
  isClosed = false;

  constructor(
    private readonly original: Original,
    private readonly at: FieldPath,
  ) {}

  warn(message: string): void {
    this.original.warn(this.at, message);
  }

  /** `what` completes "… cannot be carried over". */
  add(what: string, controlsAccess = false): undefined {
    this.isClosed ||= controlsAccess;
    const result = controlsAccess ? ", so its rule answers 500" : "";
    return this.original.fail(this.at, `${what} cannot be carried over${result}`);
  }
}

/** The names of the fields that are set. A writer passes those that it did not read, so that a new one is never lost in silence. */
export function setFields(unread: object): string[] {
  return Object.entries(unread).flatMap(([name, value]) =>
    value === undefined || value === false || (Array.isArray(value) && value.length === 0) ? [] : name,
  );
}
