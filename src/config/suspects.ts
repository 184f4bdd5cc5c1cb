import { defaultSettings, type EnvoySettings } from "./settings.ts";

const defaults = defaultSettings.envoy;

/**
 * The settings that only Envoy can judge in full, by the name that the user knows each under,
 * with how to do without it. One that Envoy refuses goes back to its default.
 */
const resets = new Map<string, (settings: EnvoySettings) => EnvoySettings>([
  ["accesslog-format-string", (settings) => ({ ...settings, accessLogFormat: undefined })],
  [
    "--envoy-http-access-log",
    (settings) => ({ ...settings, http: { ...settings.http, accessLog: defaults.http.accessLog } }),
  ],
  [
    "--envoy-https-access-log",
    (settings) => ({ ...settings, https: { ...settings.https, accessLog: defaults.https.accessLog } }),
  ],
]);

export function withoutSettings(settings: EnvoySettings, names: Iterable<string>): EnvoySettings {
  return [...names].reduce((rest, name) => resets.get(name)?.(rest) ?? rest, settings);
}

/** Those that the user has changed. */
export function suspectSettings(settings: EnvoySettings): string[] {
  return [...resets.keys()].filter(
    (name) => JSON.stringify(withoutSettings(settings, [name])) !== JSON.stringify(settings),
  );
}
