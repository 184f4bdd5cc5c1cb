import { blamesSentinel, httpsTableHost, trialBody } from "../../envoy/index.ts";
import { type Hold, type Host, holdRoute, inFleet, type Route, routeId } from "../../model/index.ts";
import { type ResourceName, resourceKey } from "../../proto/resource.ts";
import type { EnvoyStream, Refusal } from "../../xds/index.ts";
import type { DeliveryContext } from "../context.ts";
import { findCulprits } from "./halving.ts";
import type { Overlay, Share } from "./overlay.ts";
import type { Quarantine } from "./quarantine.ts";
import { httpSuspect, httpsSuspect, routeSuspect, type Suspect, streamSuspect } from "./rejection.ts";

export interface Scene {
  readonly context: DeliveryContext;
  readonly fleet: string;
  readonly overlay: Overlay;
  readonly quarantine: Quarantine;
  /** The revision at which a host last changed. */
  changedAt(hostKey: string): number;
}

export interface Finding {
  readonly hostKey: string;
  readonly suspect: Suspect;
  readonly retreat: number;
  readonly message: string;
}

/** A host as it stood when the search began. The model moves on while Envoy answers. */
interface Exhibit {
  readonly hostKey: string;
  readonly host: Host;
  readonly holds: ReadonlyMap<string, Hold>;
}

/** Gives Envoy's refusal of these parts of a resource, or nothing if they are fine. Nothing goes live. */
export async function tryOut(
  stream: EnvoyStream,
  name: ResourceName,
  parts: readonly Buffer[],
): Promise<string | undefined> {
  const refusal = await stream.probe(name, trialBody(name, parts));
  return refusal === undefined || blamesSentinel(refusal) ? undefined : refusal;
}

/** Finds the smallest nodes that make one Envoy refuse a listener or a route table. */
export class Investigation {
  constructor(
    private readonly scene: Scene,
    private readonly stream: EnvoyStream,
    private readonly refusal: Refusal,
  ) {}

  async run(): Promise<Finding[]> {
    const owner = httpsTableHost(this.refusal.name);
    if (owner === undefined) return this.searchShared();
    const exhibit = this.exhibit(inFleet(this.scene.fleet, owner));
    return exhibit ? this.searchTable(exhibit, httpsSuspect(exhibit.host)) : [];
  }

  private async searchShared(): Promise<Finding[]> {
    const { overlay } = this.scene;
    const head = overlay.headOf(this.refusal);
    const shares = overlay
      .sharesOf(this.refusal)
      .map((share) => ({ ...share, exhibit: this.exhibit(share.hostKey) }));
    const trial = (some: readonly Share[]): Promise<string | undefined> =>
      this.trial([head ?? Buffer.alloc(0), ...some.map((share) => share.bytes)]);
    // What is refused with no host in it is no host's fault.
    if (!head || (await trial([])) !== undefined) return [];

    for (const group of this.likeliestFirst(shares)) {
      const findings: Finding[] = [];
      for (const { item, message } of await findCulprits(group, trial)) {
        if (item.exhibit) findings.push(...(await this.searchHost(item.exhibit, message)));
      }
      if (findings.length > 0) return findings;
    }
    return [];
  }

  /** The hosts that Envoy names, then those that changed since it last accepted the resource, then all. */
  private likeliestFirst<S extends Share>(shares: readonly S[]): (readonly S[])[] {
    const acceptedAsOf = this.stream.acceptedAsOf(this.refusal);
    const { hosts } = this.scene.context.model;
    const named = shares.filter(({ hostKey }) =>
      this.refusal.message.includes(hosts.get(hostKey)?.name ?? hostKey),
    );
    const changed = shares.filter(({ hostKey }) => this.scene.changedAt(hostKey) > acceptedAsOf);
    return changed.length < shares.length ? [named, changed, shares] : [named, shares];
  }

  private async searchHost(exhibit: Exhibit, message: string): Promise<Finding[]> {
    const { host } = exhibit;
    if (this.refusal.type === "listener")
      return [blame(exhibit, host.https ? httpsSuspect(host) : streamSuspect(host), message)];
    const findings = await this.searchTable(exhibit, httpSuspect(exhibit.host));
    // Alone it is fine, so it clashes with another host.
    return findings.length > 0 ? findings : [blame(exhibit, httpSuspect(exhibit.host), message)];
  }

  /** `whole` is blamed if the host is refused even without routes. */
  private async searchTable(exhibit: Exhibit, whole: Suspect): Promise<Finding[]> {
    const { host, holds } = exhibit;
    const asSent = (route: Route): Route => holdRoute(route, holds.get(routeId(route)));
    const trial = (routes: readonly Route[]): Promise<string | undefined> =>
      this.trial(this.tableWith({ ...host, routes: routes.map(asSent) }));

    const bare = await trial([]);
    if (bare !== undefined) return [blame(exhibit, whole, bare)];
    const culprits = await findCulprits(host.routes, trial);
    return culprits.map(({ item, message }) => blame(exhibit, routeSuspect(item), message));
  }

  private tableWith(host: Host): Buffer[] {
    const { context, overlay, quarantine } = this.scene;
    const { pieces, table } = context.translation.variant(host, quarantine.settings);
    const head = overlay.headOf(this.refusal);
    if (!head) return table ? [table.body] : [];
    return [head, ...pieces.filter(({ of }) => of === resourceKey(this.refusal)).map(({ bytes }) => bytes)];
  }

  private trial(parts: readonly Buffer[]): Promise<string | undefined> {
    // Without a head the bytes would name no resource.
    return parts.length > 0 ? tryOut(this.stream, this.refusal, parts) : Promise.resolve(undefined);
  }

  private exhibit(hostKey: string): Exhibit | undefined {
    const host = this.scene.context.model.hosts.get(hostKey);
    const holds = host ? this.scene.quarantine.holdsOn(hostKey, host) : [];
    return host && { hostKey, host, holds: new Map(holds.map((hold) => [hold.node, hold])) };
  }
}

/** A node that is refused even while held gives way one step further. */
function blame({ hostKey, holds }: Exhibit, suspect: Suspect, message: string): Finding {
  return { hostKey, suspect, retreat: (holds.get(suspect.node)?.retreat ?? -1) + 1, message };
}
