import { any, type Message } from "../proto/index.ts";
import type { EnvoySettings } from "./common.ts";

export function accessLogs(
  path: string,
  settings: EnvoySettings,
): Message<"envoy.config.accesslog.v3.AccessLog">[] {
  const format = settings.accessLogFormat;
  return [
    {
      name: "envoy.access_loggers.file",
      typed_config: any("envoy.extensions.access_loggers.file.v3.FileAccessLog", {
        path,
        log_format: format ? { text_format_source: { inline_string: format } } : undefined,
      }),
    },
  ];
}
