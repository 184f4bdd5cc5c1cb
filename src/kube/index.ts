export { APPLY_MANAGER, ApiError, hasStatus, KubeClient, pathOf } from "./client.ts";
export type { KubeContext } from "./context.ts";
export { CrdWatch } from "./crd-watch.ts";
export { Credentials } from "./credentials.ts";
export { Election } from "./election.ts";
export {
  type Access,
  inform,
  informIn,
  type ObjectHandler,
  type Selection,
} from "./informer.ts";
export { list, resourceVersionOf } from "./list.ts";
export { Membership, type Replica } from "./membership.ts";
export { RefusalProbe, Refusals } from "./refusals.ts";
export { isWorthLogging, pause, retryDelay } from "./retry.ts";
export { type SecretReader, secretReader } from "./secret-reader.ts";
export { locate as locateSecret, SecretStore } from "./secrets.ts";
export { Throttle } from "./throttle.ts";
export { namespaceOfKey, Workers } from "./workers.ts";
