/* One controller, and four Envoys: the default version and the oldest, among the shared ones and for a Gateway of its own. */
import { expect, vi } from "vitest";
import { merge } from "../../src/cli/merge.ts";
import type { KeyPair } from "../../src/pki/issue.ts";
import type { Controller, ControllerOptions } from "../cluster/bulkhead.ts";
import type { Cluster } from "../cluster/cluster.ts";
import { Gate } from "../cluster/gate.ts";
import { gateway, gatewayClass, httpsListener, listener, parent } from "../cluster/gateway-objects.ts";
import { endpointSlice, service, tlsSecret } from "../cluster/objects.ts";
import { DEFAULT_ENVOY, OLDEST_ENVOY } from "../cluster/programs.ts";
import { fleetUri } from "../support/gateways.ts";
import { ALONE, conditionOf } from "../support/stage.ts";
import { type Client, clientOf, type Entrance } from "./client.ts";
import type { Place } from "./row.ts";
import { type AttachedPolicy, GATEWAYS } from "./targets.ts";

export class Stage {
  controller: Controller;
  entrances: Entrance[] = [];
  private config: object = { gateway: { gatewayRef: parent(GATEWAYS.shared) } };
  private certificate: KeyPair;
  private readonly stops: (() => unknown)[] = [];

  constructor(private readonly cluster: Cluster) {}

  async addGateways(): Promise<void> {
    await this.cluster.installGatewayApi();
    this.certificate = await this.cluster.certificate("policies.test");
    const listeners = [listener("HTTP", 80), httpsListener("*.gw.test", "tls")];
    await this.cluster.api.apply(
      gatewayClass("bulkhead"),
      tlsSecret("edge/tls", this.certificate),
      ...Object.values(GATEWAYS).map((key) => gateway(key, { listeners })),
    );
  }

  /** Makes a namespace with the Service `app` and the Secret `tls`. */
  async addPlace(namespace: string, podCount = 1): Promise<Place> {
    const { cluster } = this;
    const key = (name: string) => `${namespace}/${name}`;
    const names = Array.from({ length: podCount }, (_, index) => (index > 0 ? `app-${index}` : "app"));
    const pods = await Promise.all(names.map((name) => cluster.pod(name)));
    const addresses = pods.map(({ address }) => address);
    await cluster.api.apply(
      service(key("app")),
      endpointSlice(key("app"), addresses, pods[0].port),
      tlsSecret(key("tls"), this.certificate),
    );
    return {
      cluster,
      namespace,
      pods,
      key,
      apply: (...objects) => cluster.api.apply(...objects),
      configure: (config) => {
        this.config = merge(this.config, config);
      },
      onStop: (stop) => this.stops.push(stop),
    };
  }

  /** Resolves once each Envoy has loaded all that was applied before. */
  async start(options: ControllerOptions = {}): Promise<void> {
    const { cluster } = this;
    this.controller = await cluster.controller({ flags: [ALONE], config: this.config, ...options }).start();
    const ownFleet = await fleetUri(cluster, gateway(GATEWAYS.own));
    const startEnvoy = async (fleet: Entrance["fleet"], version: Entrance["version"]): Promise<Entrance> => {
      const serviceCluster = fleet === "own" ? ownFleet : undefined;
      const envoy = await cluster.envoy(this.controller, { version, serviceCluster, sidecar: true }).start();
      const gate = fleet === "own" ? new Gate(envoy.address, { http: 10_080, https: 10_443 }) : envoy;
      return { fleet, version, envoy, gate };
    };
    this.entrances = await Promise.all(
      [DEFAULT_ENVOY, OLDEST_ENVOY].flatMap((version) => [
        startEnvoy("shared", version),
        startEnvoy("own", version),
      ]),
    );
  }

  /** An Envoy that rejects a route table is live without it, until the culprit is quarantined. */
  untilSettled(): Promise<void> {
    const check = async () => {
      const policies = await this.cluster.api.list("/apis/bulkhead.dev/v1alpha1/routepolicies");
      const undecided = policies.filter(({ status }) => {
        const ready = conditionOf(status, "Ready");
        return !ready || ready.status === "Unknown" || ready.reason === "Pending";
      });
      expect(undecided.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`)).toEqual([]);
      const { envoys } = await this.controller.fleet();
      expect(envoys.flatMap(({ lagsOn, refused }) => [...lagsOn, ...refused])).toEqual([]);
    };
    return vi.waitFor(check, { timeout: 120_000, interval: 500 });
  }

  /** A client for each way to reach the routes of a policy. */
  clientsOf({ targets }: Pick<AttachedPolicy, "targets">): Client[] {
    return this.entrances.flatMap((entrance) =>
      targets
        .filter(({ object }) => entrance.fleet === "shared" || object.kind === "HTTPRoute")
        .flatMap(({ api, host }) => [
          clientOf(entrance, api, host, "http"),
          clientOf(entrance, api, host, "https"),
        ]),
    );
  }

  async stop(): Promise<void> {
    await Promise.all(this.stops.map((stop) => stop()));
  }
}

/** Runs a check through each client in turn, and names the one with which it fails. */
export async function throughEach(clients: readonly Client[], check: (client: Client) => Promise<unknown>) {
  for (const client of clients) {
    try {
      await check(client);
    } catch (error) {
      error.message = `${client.api}, ${client.url()}, ${client.fleet} Envoy ${client.version}: ${error.message}`;
      throw error;
    }
  }
}
