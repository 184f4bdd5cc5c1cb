import { blamesSentinel, httpsTableHost, trialBody } from "../../envoy/index.ts";
import { type Hold, type Host, holdRoute, keyOfTlsHost, type Route, routeId } from "../../model/index.ts";
import { type ResourceName, resourceKey } from "../../proto/resource.ts";
import type { EnvoyStream, Nack } from "../../xds/index.ts";
import type { AdaptedHosts } from "../adapted-hosts.ts";
import type { DeliveryContext } from "../context.ts";
import type { LayoutView } from "../layout-view.ts";
import { findCulprits } from "./culprits.ts";
import type { HostPart } from "./overlay.ts";
import type { Quarantine } from "./quarantine.ts";
import { httpSuspect, httpsSuspect, routeSuspect, type Suspect, streamSuspect } from "./rejection.ts";

export interface BisectionContext {
  readonly context: DeliveryContext;
  readonly fleet: string;
  readonly view: LayoutView;
  readonly quarantine: Quarantine;
  readonly adapted: AdaptedHosts;
  /** The revision at which a host last changed. */
  changedAt(hostKey: string): number;
}

export interface Finding {
  readonly hostKey: string;
  readonly suspect: Suspect;
  readonly widening: number;
  readonly message: string;
}

/** A host as it was when the search began. The model may change while we wait for Envoy. */
interface HostSnapshot {
  readonly hostKey: string;
  readonly host: Host;
  readonly holds: ReadonlyMap<string, Hold>;
}

/** Returns Envoy's NACK message for these parts of a resource, or undefined if they are valid. Nothing goes live. */
export async function tryResource(
  stream: EnvoyStream,
  name: ResourceName,
  parts: readonly Buffer[],
): Promise<string | undefined> {
  const nack = await stream.probe(name, trialBody(name, parts));
  return nack === undefined || blamesSentinel(nack) ? undefined : nack;
}

/** Finds the smallest nodes that make one Envoy reject a listener or a route table. */
export class Bisection {
  constructor(
    private readonly group: BisectionContext,
    private readonly stream: EnvoyStream,
    private readonly nack: Nack,
  ) {}

  async run(): Promise<Finding[]> {
    const owner = httpsTableHost(this.nack.name);
    if (owner === undefined) return this.searchShared();
    const snapshot = this.snapshot(keyOfTlsHost(this.group.context.model, this.group.fleet, owner));
    return snapshot ? this.searchTable(snapshot, httpsSuspect(snapshot.host)) : [];
  }

  private async searchShared(): Promise<Finding[]> {
    const { view } = this.group;
    const head = view.headOf(this.nack);
    const hostParts = view
      .hostPartsOf(this.nack)
      .map((part) => ({ ...part, snapshot: this.snapshot(part.hostKey) }));
    const trial = (some: readonly HostPart[]): Promise<string | undefined> =>
      this.trial([head ?? Buffer.alloc(0), ...some.map((part) => part.bytes)]);
    // If the resource is rejected with no host in it, no host is at fault.
    if (!head || (await trial([])) !== undefined) return [];

    for (const candidates of this.likeliestFirst(hostParts)) {
      const findings: Finding[] = [];
      for (const { item, message } of await findCulprits(candidates, trial)) {
        if (item.snapshot) findings.push(...(await this.searchHost(item.snapshot, message)));
      }
      if (findings.length > 0) return findings;
    }
    return [];
  }

  /** The hosts that Envoy names, then those that changed since it last accepted the resource, then all. */
  private likeliestFirst<S extends HostPart>(hostParts: readonly S[]): (readonly S[])[] {
    const acceptedAsOf = this.stream.acceptedAsOf(this.nack);
    const { hosts } = this.group.context.model;
    const named = hostParts.filter(({ hostKey }) =>
      this.nack.message.includes(hosts.get(hostKey)?.name ?? hostKey),
    );
    const changed = hostParts.filter(({ hostKey }) => this.group.changedAt(hostKey) > acceptedAsOf);
    return changed.length < hostParts.length ? [named, changed, hostParts] : [named, hostParts];
  }

  private async searchHost(snapshot: HostSnapshot, message: string): Promise<Finding[]> {
    const { host } = snapshot;
    if (this.nack.type === "listener")
      return [blame(snapshot, host.https ? httpsSuspect(host) : streamSuspect(host), message)];
    const findings = await this.searchTable(snapshot, httpSuspect(snapshot.host));
    // The host is valid alone, so it conflicts with another host.
    return findings.length > 0 ? findings : [blame(snapshot, httpSuspect(snapshot.host), message)];
  }

  /** `whole` is blamed if the host is rejected even without routes. */
  private async searchTable(snapshot: HostSnapshot, whole: Suspect): Promise<Finding[]> {
    const { host, holds } = snapshot;
    const asSent = (route: Route): Route =>
      this.group.adapted.adaptRoute(holdRoute(route, holds.get(routeId(route))));
    const trial = (routes: readonly Route[]): Promise<string | undefined> =>
      this.trial(this.tableWith({ ...host, routes: routes.map(asSent) }));

    const bare = await trial([]);
    if (bare !== undefined) return [blame(snapshot, whole, bare)];
    const culprits = await findCulprits(host.routes, trial);
    return culprits.map(({ item, message }) => blame(snapshot, routeSuspect(item, snapshot.host), message));
  }

  private tableWith(host: Host): Buffer[] {
    const { context, view, quarantine } = this.group;
    const { pieces, table } = context.translation.forTrial(host, quarantine.settings);
    const head = view.headOf(this.nack);
    if (!head) return table ? [table.body] : [];
    return [head, ...pieces.filter(({ of }) => of === resourceKey(this.nack)).map(({ bytes }) => bytes)];
  }

  private trial(parts: readonly Buffer[]): Promise<string | undefined> {
    // Without a head the bytes would name no resource.
    return parts.length > 0 ? tryResource(this.stream, this.nack, parts) : Promise.resolve(undefined);
  }

  private snapshot(hostKey: string): HostSnapshot | undefined {
    const host = this.group.context.model.hosts.get(hostKey);
    const holds = host ? this.group.quarantine.holdsOn(hostKey, host) : [];
    return host && { hostKey, host, holds: new Map(holds.map((hold) => [hold.node, hold])) };
  }
}

/** A node that is rejected even while held widenedMatches one step further. */
function blame({ hostKey, holds }: HostSnapshot, suspect: Suspect, message: string): Finding {
  return { hostKey, suspect, widening: (holds.get(suspect.node)?.widening ?? -1) + 1, message };
}
