import { backendsOf, type Host, type Route } from "../model/index.ts";
import type { ResourceName } from "../proto/resource.ts";
import { clusterName, companionsOf } from "./cluster.ts";
import { httpsTableName } from "./route-table.ts";
import { keyPairName } from "./secret.ts";
import { shardName, shardsOf } from "./shards.ts";

/* The resources that Envoy must hold before a part of a host works. */

export function plainNeeds({ name, http }: Host): ResourceName[] {
  if (!http) return [];
  const shards = shardsOf(name).map((shard) => shardName(http.listener, shard));
  return [
    { type: "listener", name: http.listener },
    ...shards.map((shard): ResourceName => ({ type: "scope", name: shard })),
    ...shards.map((shard): ResourceName => ({ type: "routes", name: shard })),
  ];
}

export function httpsNeeds({ name, https }: Host): ResourceName[] {
  if (!https?.termination) return [];
  return [
    { type: "listener", name: https.listener },
    { type: "routes", name: httpsTableName(name) },
    { type: "secret", name: keyPairName(https.termination.keyPair) },
  ];
}

/** Beside those of its host. */
export function routeNeeds({ action }: Route): ResourceName[] {
  return backendsOf(action).flatMap(({ upstream }) => [
    { type: "cluster", name: clusterName(upstream) },
    ...companionsOf(upstream),
  ]);
}
