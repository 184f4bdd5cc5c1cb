export * from "./backend-tls.ts";
export * from "./gateway.ts";
export * from "./listener-set.ts";
export * from "./parameters.ts";
export * from "./policy.ts";
export * from "./references.ts";
export * from "./route.ts";
export * from "./specified.ts";
