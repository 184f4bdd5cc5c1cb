/* Limits on the time and memory that reading a file may take. */
export const MIB = 1024 * 1024;
export const MAX_FILE_SIZE = 32 * MIB;
export const MAX_DEPTH = 100;
/** The bytes that all the aliases of one file may expand to. */
export const MAX_ALIASED_SIZE = 16 * MIB;

/** Why a file or one of its documents cannot be read. */
export class UnreadableError extends Error {
  /** `offset` is within the text that was being read. */
  constructor(
    readonly reason: string,
    message: string,
    readonly offset = 0,
  ) {
    super(message);
  }
}

export function notYaml(message: string, offset: number): UnreadableError {
  return new UnreadableError("NotYAML", message, offset);
}

export function tooDeep(offset: number): UnreadableError {
  return new UnreadableError("TooDeep", `is nested more than ${MAX_DEPTH} levels deep`, offset);
}
