/** A failure that the user can fix. Only its message is printed, and the process exits with 1. */
export class UserError extends Error {
  override readonly name = "UserError";
}

export function errorMessage(error: unknown): string {
  // Node reports a host whose addresses all failed as an AggregateError with no message.
  if (error instanceof AggregateError && error.message === "") {
    return error.errors.map(errorMessage).join("; ");
  }
  return error instanceof Error ? error.message : String(error);
}

/** The code of a system error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

const FILE_ERRORS = new Map([
  ["ENOENT", "there is no such file"],
  ["ENOTDIR", "there is no such file"],
  ["EACCES", "permission denied"],
  ["EISDIR", "it is a directory"],
]);

/** Why a file could not be read, for a message that already names it. */
export function fileErrorMessage(error: unknown): string {
  return FILE_ERRORS.get(errorCode(error) ?? "") ?? errorMessage(error);
}
