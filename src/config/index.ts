export * from "./bootstrap-options.ts";
export * from "./settings.ts";
