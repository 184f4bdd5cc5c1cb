import { setTimeout as sleep } from "node:timers/promises";
import type { KubeObject } from "../cluster/api.ts";
import type { Cluster } from "../cluster/cluster.ts";
import type { Envoy } from "../cluster/envoy.ts";
import { site } from "../cluster/objects.ts";
import { Peer } from "../cluster/peer.ts";
import { OLDEST_ENVOY } from "../cluster/programs.ts";
import { deliberateDifference } from "./deliberate.ts";
import { describeDifference, observe, type Probe, probesFor } from "./probes.ts";
import { type HealthProbes, supply } from "./supply.ts";

export interface Scenario {
  readonly name: string;
  readonly objects: readonly KubeObject[];
  /** Beside those that the objects' own hosts, paths and conditions give. */
  readonly probes?: readonly Probe[];
}

export class Pair {
  ours: Envoy;
  theirs: Envoy;
  readonly contour: Peer;
  private round = 0;

  constructor(
    private readonly cluster: Cluster,
    peer: string,
    readonly config: object,
  ) {
    this.contour = new Peer(cluster, peer, config);
  }

  async start(): Promise<this> {
    const { cluster, config, contour } = this;
    this.theirs = await cluster
      .envoy(await contour.start(), { peer: contour.path, version: OLDEST_ENVOY })
      .start();
    this.ours = await cluster
      .envoy(await cluster.controller({ flags: ["--shadow"], config }).start(), { version: OLDEST_ENVOY })
      .start();
    return this;
  }

  async compare({ objects, probes = [] }: Scenario) {
    const healthProbes = await supply(this.cluster, objects);
    const refusal = await this.cluster.api.apply(...objects).then(
      () => undefined,
      (error) => error.message.slice(0, 300),
    );
    await this.settle();
    const invalid = refusal ?? (await this.faultIn(objects));
    const all = invalid ? [] : [...probesFor(objects), ...probes];
    const [differences, deliberate]: string[][] = [[], []];
    for (const probe of all) {
      const found = await this.differenceOn(probe, objects, differences.length === 0 ? 4 : 1);
      if (found) (found.isDeliberate ? deliberate : differences).push(found.text);
    }
    if (!invalid) differences.push(...(await this.differencesIn(healthProbes)));
    await Promise.allSettled(
      objects
        .filter(({ kind }) => ["HTTPProxy", "Ingress"].includes(kind))
        .map((object) => this.cluster.api.delete(object)),
    );
    const kindsOfProbe = invalid ? 0 : (healthProbes.get(this.ours.address)?.size ?? 0);
    return { requests: all.length, kindsOfProbe, differences, deliberate, invalid };
  }

  /** Waits until both serve a change made after all the others. */
  async settle(): Promise<void> {
    const body = String(++this.round);
    await this.cluster.api.apply(
      site("compare/marker", "marker.test", {}, [{ directResponsePolicy: { statusCode: 200, body } }]),
    );
    for (const envoy of [this.theirs, this.ours])
      await this.contour.program.until(async () => (await envoy.request("http://marker.test")).body === body);
  }

  /** The health probes that only one Envoy has sent, after both have had time for their first. */
  private async differencesIn(probes: HealthProbes): Promise<string[]> {
    const onlyFrom = (name: string, one: Envoy, other: Envoy) =>
      [...(probes.get(one.address) ?? [])]
        .filter((probe) => !probes.get(other.address)?.has(probe))
        .map((probe) => `  only ${name} probes ${probe}`);
    for (let attempt = 0; ; attempt++) {
      const found = [
        ...onlyFrom("Bulkhead", this.ours, this.theirs),
        ...onlyFrom("Contour", this.theirs, this.ours),
      ];
      if (found.length === 0 || attempt === 10) return found;
      await sleep(500);
    }
  }

  /** According to the status that Contour writes. */
  private async faultIn(objects: readonly KubeObject[]): Promise<string | undefined> {
    for (const object of objects.filter(({ kind }) => kind === "HTTPProxy")) {
      const validity = async () => (await this.cluster.api.get(object)).status?.conditions?.[0];
      await this.contour.program.until(async () => Boolean(await validity()));
      // Contour's first status may describe a tree that it had only partly loaded.
      if ((await validity()).errors) await sleep(1500);
      const [fault] = (await validity()).errors ?? [];
      if (fault && fault.reason !== "Orphaned") return fault.message;
    }
    return undefined;
  }

  /** A route may pick among weighted backends, and Contour sends routes ahead of their clusters. So a mismatch is checked over many responses, and then checked again. */
  private async differenceOn(probe: Probe, objects: readonly KubeObject[], attempts: number) {
    const answers = async (envoy: Envoy, count: number) => {
      const seen = new Set<string>();
      for (let sent = 0; sent < count; sent++) seen.add(await observe(envoy, probe));
      return [...seen].sort();
    };
    for (let attempt = 0; ; attempt++) {
      const count = attempt === 0 ? 1 : 80;
      const [ours, theirs] = [await answers(this.ours, count), await answers(this.theirs, count)];
      if (ours.join() === theirs.join()) return undefined;
      const reason =
        attempt > 0 && deliberateDifference(probe, JSON.parse(ours[0]), JSON.parse(theirs[0]), objects);
      if (reason) return { isDeliberate: true, text: reason };
      if (attempt === attempts) return { isDeliberate: false, text: describeDifference(probe, ours, theirs) };
      await sleep(attempt * 500);
    }
  }
}
