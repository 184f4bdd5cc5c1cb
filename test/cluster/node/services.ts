import { createSocket } from "node:dgram";
import { once } from "node:events";
import type { Cluster } from "../cluster.ts";
import { Relay } from "../relay.ts";
import { BALANCER_NETWORK, GATEWAY, SERVICE_NETWORK } from "../sandbox.ts";

/** Cluster IPs, load balancer addresses and their DNS names. Each new connection goes to a ready endpoint. */
export class Services {
  private readonly relays = new Map<string, Relay>();
  private readonly dns = createSocket("udp4");
  private services = [];
  private slices = [];
  private balancerCount = 0;

  constructor(private readonly cluster: Cluster) {}

  async start(): Promise<this> {
    await this.relay(`${SERVICE_NETWORK}.0.1`, 443, () => ({
      host: "127.0.0.1",
      port: this.cluster.apiServer.port,
    }));
    this.dns.on("message", (query, { port, address }) => this.dns.send(this.answer(query), port, address));
    await once(this.dns.bind(53, GATEWAY), "listening");
    return this;
  }

  async sync(): Promise<void> {
    const { api } = this.cluster;
    [this.services, this.slices] = await Promise.all([
      api.list("/api/v1/services"),
      api.list("/apis/discovery.k8s.io/v1/endpointslices"),
    ]);
    for (const service of this.services) {
      const { metadata, spec, status } = service;
      const balancer = status.loadBalancer.ingress?.[0].ip;
      if (spec.type === "LoadBalancer" && !balancer) {
        const ingress = [{ ip: `${BALANCER_NETWORK}.${10 + this.balancerCount++}` }];
        await api.patch(
          { apiVersion: "v1", kind: "Service", metadata },
          { status: { loadBalancer: { ingress } } },
          "/status",
        );
      }
      for (const address of [spec.clusterIP, balancer].filter((one) => one && one !== "None")) {
        for (const { name, port } of spec.ports)
          await this.relay(address, port, () => this.pickEndpoint(metadata, name));
      }
    }
  }

  stop(): void {
    this.dns.close();
    for (const relay of this.relays.values()) relay.close();
  }

  private async relay(host: string, port: number, target: Relay["target"]): Promise<void> {
    if (this.relays.has(`${host}:${port}`)) return;
    const relay = new Relay(target);
    this.relays.set(`${host}:${port}`, relay);
    await relay.listen({ host, port });
  }

  private pickEndpoint({ namespace, name }, portName: string) {
    const ready = this.slices
      .filter(
        ({ metadata }) =>
          metadata.namespace === namespace && metadata.labels?.["kubernetes.io/service-name"] === name,
      )
      .flatMap(({ endpoints, ports }) =>
        (endpoints ?? [])
          .filter(({ conditions }) => conditions.ready)
          .map(({ addresses: [host] }) => ({
            host,
            port: ports.find((port) => port.name === portName).port,
          })),
      );
    return ready[Math.floor(Math.random() * ready.length)];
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
