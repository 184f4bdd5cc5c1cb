export { errorCode, errorMessage, fileErrorMessage, UserError } from "./errors.ts";
export {
  type HttpHandler,
  type HttpRoute,
  type HttpServers,
  hostAndPort,
  startHttpServers,
} from "./http-servers.ts";
export { createLogger, type LogFormat, type Logger } from "./logger.ts";
export { Metrics, type WatchProbe } from "./metrics.ts";
