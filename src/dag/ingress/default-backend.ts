/* A default backend also takes what no rule matches on the hosts that its Ingress names. */
import type { Ingress } from "../../api/index.ts";
import { ANY_HOST, isDefaultBackend, type Route } from "../../model/index.ts";
import type { WrittenPath } from "./paths.ts";

export function copiesOfDefaultBackend(
  { defaultPath }: Ingress,
  ownHosts: ReadonlySet<string>,
): WrittenPath[] {
  return defaultPath ? [...ownHosts].map((host) => [host, ["spec", "defaultBackend"], defaultPath]) : [];
}

/** It becomes an alias everywhere, so that it gives way in silence on a host where another route has every path. */
export function addDefaultBackend(routes: Map<string, Route[]>, ownHosts: ReadonlySet<string>): void {
  const hostless = routes.get(ANY_HOST) ?? [];
  const written = hostless.find(isDefaultBackend);
  if (!written || ownHosts.size === 0) return;
  const alias = { ...written, isAlias: true };
  routes.set(
    ANY_HOST,
    hostless.map((route) => (route === written ? alias : route)),
  );
  for (const host of ownHosts) routes.get(host)?.push(alias);
}
