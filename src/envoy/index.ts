export type { EnvoySettings } from "./common.ts";
export type { GuardedOutput } from "./crash-guard.ts";
export { assemble } from "./frames.ts";
export { listenerHead } from "./listener.ts";
export { httpsNeeds, plainNeeds, routeNeeds } from "./needs.ts";
export { httpsTableHost } from "./route-table.ts";
export { standIn } from "./stand-ins.ts";
export { defineTranslation, fleetResourceKey, type Translation } from "./translation.ts";
export { blamesSentinel, specimenListener, spoiledSecret, trialBody } from "./trials.ts";
