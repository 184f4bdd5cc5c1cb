/* The least that Envoy takes for an xDS server: it holds resources, and sends those that are asked for or changed. */
import { promisify } from "node:util";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import { any, serviceDefinition, typeUrl } from "../../src/proto/index.ts";
import { type ResourceType, resourceMessages } from "../../src/proto/resource.ts";
import { freePort } from "../cluster/process.ts";
import { GATEWAY } from "../cluster/sandbox.ts";

export type BareResource = readonly [
  ResourceType,
  { readonly name: string; readonly [field: string]: unknown },
];

const WILDCARD_TYPES = [resourceMessages.cluster, resourceMessages.listener].map(typeUrl);

export class BareXds {
  readonly xdsPort = freePort();
  private readonly server = new Server();
  private readonly held = new Map<string, Map<string, object>>();
  private stream;
  private nonce = 0;

  async start(resources: readonly BareResource[]): Promise<this> {
    this.hold([["runtime", { name: "dynamic" }], ...resources]);
    this.server.addService(serviceDefinition("envoy.service.discovery.v3.AggregatedDiscoveryService"), {
      DeltaAggregatedResources: (stream) => {
        this.stream = stream.on("data", (request) => this.answer(request));
      },
    });
    const bind = promisify(this.server.bindAsync.bind(this.server));
    await bind(`${GATEWAY}:${this.xdsPort}`, ServerCredentials.createInsecure());
    return this;
  }

  /** Encodes the resources now. Returns a function that sends them, in their order. */
  prepare(resources: readonly BareResource[]): () => void {
    const responses = this.hold(resources).map(([type, entry]) => this.responseOf(type, [entry]));
    return () => {
      for (const response of responses) this.stream.write(response);
    };
  }

  stop(): void {
    this.server.forceShutdown();
  }

  private hold(resources: readonly BareResource[]): [string, object][] {
    return resources.map(([type, message]) => {
      const resource = any(resourceMessages[type], message as never);
      const entry = { name: message.name, version: String(++this.nonce), resource };
      this.held.set(
        resource.type_url,
        (this.held.get(resource.type_url) ?? new Map()).set(message.name, entry),
      );
      return [resource.type_url, entry];
    });
  }

  private answer({ type_url, response_nonce, resource_names_subscribe: names = [], error_detail }): void {
    if (error_detail) throw new Error(`Envoy refused a bare resource: ${error_detail.message}`);
    const held = this.held.get(type_url) ?? new Map();
    const isFirst = WILDCARD_TYPES.includes(type_url) && !response_nonce;
    const entries = isFirst ? [...held.values()] : names.flatMap((name) => held.get(name) ?? []);
    if (isFirst || entries.length > 0) this.stream.write(this.responseOf(type_url, entries));
  }

  private responseOf(type_url: string, resources: object[]): object {
    return { type_url, resources, nonce: String(++this.nonce) };
  }
}
