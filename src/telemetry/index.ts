export { errorCode, errorMessage, fileErrorMessage, UserError } from "./errors.ts";
export * from "./http-servers.ts";
export { createLogger, type LogFormat, type Logger } from "./logger.ts";
export { Metrics, type WatchProbe } from "./metrics.ts";
