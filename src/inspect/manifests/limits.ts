/* What a file may cost to read. */
export const MIB = 1024 * 1024;
export const LARGEST_FILE = 32 * MIB;
export const DEEPEST_NESTING = 100;
/** The bytes that all the aliases of one file may stand for. */
export const MOST_ALIASED = 16 * MIB;

/** Why a file or one of its documents cannot be read. */
export class Illegible extends Error {
  /** `offset` is within the text that was being read. */
  constructor(
    readonly reason: string,
    message: string,
    readonly offset = 0,
  ) {
    super(message);
  }
}

export function tooDeep(offset: number): Illegible {
  return new Illegible("TooDeep", `is nested more than ${DEEPEST_NESTING} levels deep`, offset);
}
