/** The recorded scenarios whose annotations are not served yet. They are replayed and counted, and may differ. */
export const PENDING: readonly string[] = [];
