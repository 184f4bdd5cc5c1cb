export * from "./bootstrap-options.ts";
export { loadConfigFile } from "./file.ts";
export { settingsFromFile, splitList } from "./from-file.ts";
export * from "./settings.ts";
export { suspectSettings, withoutSettings } from "./suspects.ts";
