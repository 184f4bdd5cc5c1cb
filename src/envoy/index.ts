export { dependsOnAbilities, holdsForAbilities, routeAdapter } from "./abilities.ts";
export type { EnvoySettings } from "./common.ts";
export type { ContainedOutput } from "./crash-containment.ts";
export type { EnvoyAbilities } from "./filters/filter.ts";
export { listenerHead } from "./listeners/listener.ts";
export { ownHead } from "./listeners/tls-shards.ts";
export { placeholderFor } from "./placeholders.ts";
export {
  fallbackNeeds,
  httpNeeds,
  httpsNeeds,
  l4Needs,
  routeNeeds,
  tlsShardNeeds,
} from "./required-resources.ts";
export { httpsTableHost } from "./routes/route-table.ts";
export { runtimeLayerFor } from "./runtime.ts";
export { type SecretUse, secretsOfRoute, secretsOfTermination, secretsOfUpstream } from "./secret.ts";
export { assemble } from "./shared-resources.ts";
export { defineTranslation, fleetResourceKey, type Translation } from "./translation.ts";
export { blamesSentinel, invalidSecret, sampleListener, trialBody } from "./trials.ts";
