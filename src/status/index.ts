export { Addresses } from "./addresses.ts";
export { httpProxyStatus } from "./httpproxy.ts";
export { type Observed, readObserved } from "./observed.ts";
export { Readiness } from "./ready.ts";
export { type StatusSources, StatusWriter } from "./writer.ts";
