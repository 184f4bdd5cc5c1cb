/** Called when our own code throws while working on an object. It must not affect any result. */
export type CrashListener = (subject: string, cause: unknown) => void;

/** The exception's own text stays out of status: it could quote anything. */
export const CRASH_MESSAGE =
  "Bulkhead failed while working on this, which is a bug; its log has the details to report";
