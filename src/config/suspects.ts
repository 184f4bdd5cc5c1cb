import type { EnvoySettings } from "./settings.ts";

/** Not the default log path, because Envoy cannot open /dev/stdout where that is a socket. */
const NOWHERE = "/dev/null";

/** The settings that only Envoy can validate fully, by key or flag, each with a function that switches it off. */
const resets = new Map<string, (settings: EnvoySettings) => EnvoySettings>([
  ["accesslog-format-string", (settings) => ({ ...settings, accessLogFormat: undefined })],
  ["json-fields", (settings) => ({ ...settings, accessLogFields: undefined })],
  [
    "--envoy-http-access-log",
    (settings) => ({ ...settings, http: { ...settings.http, accessLog: NOWHERE } }),
  ],
  [
    "--envoy-https-access-log",
    (settings) => ({ ...settings, https: { ...settings.https, accessLog: NOWHERE } }),
  ],
]);

export function withoutSettings(settings: EnvoySettings, names: Iterable<string>): EnvoySettings {
  return [...names].reduce((rest, name) => resets.get(name)?.(rest) ?? rest, settings);
}

/** The names of those settings that are in use. */
export function suspectSettings(settings: EnvoySettings): string[] {
  return [...resets.keys()].filter(
    (name) => JSON.stringify(withoutSettings(settings, [name])) !== JSON.stringify(settings),
  );
}
