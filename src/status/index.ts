export { Addresses } from "./addresses.ts";
export { httpProxyStatus } from "./httpproxy.ts";
export { type Observed, readObserved } from "./observed.ts";
export { Readiness } from "./ready.ts";
export { RecordKeeper } from "./record-keeper.ts";
export { Records } from "./records.ts";
export { type StatusSources, StatusWriter } from "./writer.ts";
