import { createSocket } from "node:dgram";
import { once } from "node:events";
import type { Cluster } from "../cluster.ts";
import { Relay } from "../relay.ts";
import { BALANCER_NETWORK, GATEWAY, SERVICE_NETWORK } from "../sandbox.ts";
import { DatagramRelay } from "./datagram-relay.ts";

/** A Service may ask the load balancer for an address that starts like this, and gets no other that it asks for. */
export const STATIC_POOL = `${BALANCER_NETWORK}.200.`;

/** Cluster IPs, load balancer addresses and their DNS names. Each new connection goes to an endpoint that kube-proxy would choose. */
export class Services {
  /** By address, port, protocol and Service. */
  private readonly relays = new Map<string, Relay | DatagramRelay>();
  private readonly apiRelay = new Relay(() => ({ host: "127.0.0.1", port: this.cluster.apiServer.port }));
  private readonly dns = createSocket("udp4");
  private services = [];
  private slices = [];
  private balancerCount = 0;

  constructor(private readonly cluster: Cluster) {}

  async start(): Promise<this> {
    await this.apiRelay.listen({ host: `${SERVICE_NETWORK}.0.1`, port: 443 });
    this.dns.on("message", (query, { port, address }) => this.dns.send(this.answer(query), port, address));
    await once(this.dns.bind(53, GATEWAY), "listening");
    return this;
  }

  async sync(): Promise<void> {
    const { api } = this.cluster;
    [this.services, this.slices] = await Promise.all([
      api.list("/api/v1/services?fieldSelector=metadata.name!=kubernetes"),
      api.list("/apis/discovery.k8s.io/v1/endpointslices"),
    ]);
    const balancers = new Map(this.services.map((service) => [service, this.balancerOf(service)]));
    await this.relayAll(balancers);
    // Only now, so that an address works as soon as it can be read.
    for (const [{ metadata, status }, ip] of balancers) {
      if (ip === status.loadBalancer.ingress?.[0].ip) continue;
      await api.patch(
        { apiVersion: "v1", kind: "Service", metadata },
        { status: { loadBalancer: { ingress: ip ? [{ ip }] : null } } },
        "/status",
      );
    }
  }

  stop(): void {
    this.dns.close();
    for (const relay of [this.apiRelay, ...this.relays.values()]) relay.close();
  }

  private balancerOf({ spec, status }): string | undefined {
    if (spec.type !== "LoadBalancer") return undefined;
    if (spec.loadBalancerIP)
      return spec.loadBalancerIP.startsWith(STATIC_POOL) ? spec.loadBalancerIP : undefined;
    const next = () =>
      `${BALANCER_NETWORK}.${1 + Math.floor(++this.balancerCount / 250)}.${1 + (this.balancerCount % 250)}`;
    return status.loadBalancer.ingress?.[0].ip ?? next();
  }

  private async relayAll(balancers: Map<object, string | undefined>): Promise<void> {
    const wanted = new Map(
      this.services.flatMap((service) =>
        [service.spec.clusterIP, balancers.get(service)]
          .filter((host) => host && host !== "None")
          .flatMap((host) =>
            service.spec.ports.map((port) => [
              `${host} ${port.port} ${port.protocol} ${port.name} ${service.metadata.uid}`,
              { host, service, ...port },
            ]),
          ),
      ),
    );
    for (const [key, relay] of this.relays) {
      if (wanted.has(key)) continue;
      relay.close();
      this.relays.delete(key);
    }
    for (const [key, { host, port, protocol, name = "", service }] of wanted) {
      if (this.relays.has(key)) continue;
      const relay = new (protocol === "UDP" ? DatagramRelay : Relay)(() =>
        this.pickEndpoint(service.metadata, name),
      );
      await relay.listen({ host, port });
      this.relays.set(key, relay);
    }
  }

  private pickEndpoint({ namespace, name }, portName: string) {
    const serving = this.slices
      .filter(
        ({ metadata }) =>
          metadata.namespace === namespace && metadata.labels?.["kubernetes.io/service-name"] === name,
      )
      .flatMap(({ endpoints, ports }) =>
        (endpoints ?? [])
          .filter(({ conditions }) => conditions.ready || (conditions.serving && conditions.terminating))
          .map(({ addresses: [host], conditions }) => ({
            host,
            isReady: conditions.ready,
            port: ports?.find((port) => port.name === portName)?.port,
          })),
      )
      .filter(({ port }) => port);
    // A terminating Pod is used only while no other is ready.
    const ready = serving.filter(({ isReady }) => isReady);
    const choices = ready.length > 0 ? ready : serving;
    const chosen = choices[Math.floor(Math.random() * choices.length)];
    return chosen && { host: chosen.host, port: chosen.port };
  }

  /** An A record for `name.namespace.svc`, and an empty answer to anything else (RFC 1035). */
  private answer(query: Buffer): Buffer {
    const labels = [];
    let end = 12;
    for (; query[end] > 0; end += query[end] + 1)
      labels.push(query.toString("latin1", end + 1, end + 1 + query[end]).toLowerCase());
    const service = this.services.find(
      ({ metadata }) => metadata.name === labels[0] && metadata.namespace === labels[1],
    );
    const hasRecord = service !== undefined && query.readUInt16BE(end + 1) === 1;
    const header = Buffer.from([query[0], query[1], 0x85, 0x80, 0, 1, 0, Number(hasRecord), 0, 0, 0, 0]);
    const record = hasRecord
      ? [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 5, 0, 4, ...service.spec.clusterIP.split(".").map(Number)]
      : [];
    return Buffer.concat([header, query.subarray(12, end + 5), Buffer.from(record)]);
  }
}
