import { type EnvoyAbilities, httpsTableHost, routeAdapter } from "../envoy/index.ts";
import { type Host, inFleet, keyOfTlsHost, type Route } from "../model/index.ts";
import { resourceKey, splitResourceKey } from "../proto/resource.ts";
import type { Peer } from "../xds/index.ts";
import type { DeliveryContext } from "./context.ts";

/** A version that we cannot read counts as the newest. What it then rejects is quarantined. */
export function abilitiesOf({ version, lacksSidecar }: Peer): EnvoyAbilities {
  return { minor: Number(/^1\.(\d{1,4})\./.exec(version)?.[1] ?? NEWEST), hasSidecar: !lacksSidecar };
}

const NEWEST = 40;

/** The hosts of one fleet that have a route which its Envoys of one version cannot enforce as it is written. */
export class AdaptedHosts {
  readonly adaptRoute: (route: Route) => Route;
  /** The keys of each one's route tables. */
  private readonly tables = new Map<string, readonly string[]>();

  constructor(
    private readonly context: DeliveryContext,
    private readonly fleet: string,
    envoy: EnvoyAbilities,
  ) {
    this.adaptRoute = routeAdapter(envoy);
    this.review([...context.model.hosts.entries()].map(([key]) => key));
  }

  has(hostKey: string): boolean {
    return this.tables.has(hostKey);
  }

  adapt(host: Host): Host {
    return { ...host, routes: host.routes.map(this.adaptRoute) };
  }

  /** Returns the keys of the route tables in which these hosts were or are adapted. */
  review(changedHosts: Iterable<string>): string[] {
    return [...changedHosts].flatMap((hostKey) => {
      const before = this.tables.get(hostKey) ?? [];
      const host = this.context.model.hosts.get(hostKey);
      const isAdapted =
        host?.fleet === this.fleet && host.routes.some((route) => this.adaptRoute(route) !== route);
      if (isAdapted) this.tables.set(hostKey, this.tablesOf(hostKey));
      else this.tables.delete(hostKey);
      return [...before, ...(this.tables.get(hostKey) ?? [])];
    });
  }

  /** Whether this resource is a route table that has one of them. */
  areIn(key: string): boolean {
    if (this.tables.size === 0) return false;
    const { type, name } = splitResourceKey(key);
    if (type !== "routes") return false;
    const { model, translation } = this.context;
    const owner = httpsTableHost(name);
    if (owner !== undefined) return this.has(keyOfTlsHost(model, this.fleet, owner));
    return translation.pieces.get(inFleet(this.fleet, key))?.some(({ host }) => this.has(host)) ?? false;
  }

  private tablesOf(hostKey: string): string[] {
    const { pieces = [], table } = this.context.translation.outputs.get(hostKey) ?? {};
    const keys = [...pieces.map(({ of }) => of), ...(table ? [resourceKey(table)] : [])];
    return keys.filter((key) => splitResourceKey(key).type === "routes");
  }
}
