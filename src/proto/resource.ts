import { createHash } from "node:crypto";

/** The message behind each type of xDS resource that we serve. */
export const resourceMessages = {
  runtime: "envoy.service.runtime.v3.Runtime",
  cluster: "envoy.config.cluster.v3.Cluster",
  endpoints: "envoy.config.endpoint.v3.ClusterLoadAssignment",
  secret: "envoy.extensions.transport_sockets.tls.v3.Secret",
  listener: "envoy.config.listener.v3.Listener",
  scope: "envoy.config.route.v3.ScopedRouteConfiguration",
  routes: "envoy.config.route.v3.RouteConfiguration",
} as const;

export type ResourceType = keyof typeof resourceMessages;

export interface ResourceName {
  readonly type: ResourceType;
  readonly name: string;
}

/** Named bytes. Encoded once, and shared by every stream. */
export interface Resource extends ResourceName {
  /** A hash of the body, so it is the same on every replica. */
  readonly version: string;
  readonly body: Buffer;
  /** Resources that must follow it on the stream before it can be used. */
  readonly companions?: readonly ResourceName[];
  readonly warming?: SlowWarming | undefined;
  /** Set if an Envoy gets other bytes once its zone or node is known. */
  readonly seenFrom?: (zone: string | undefined, node: string | undefined) => Resource;
}

/** Of a cluster that also waits for a DNS answer or its first health probes. */
export interface SlowWarming {
  readonly namespace: string;
  /** How many milliseconds that wait can take. */
  readonly maxTime: number;
  /** Turns the cluster's body into one that does not wait for DNS. */
  readonly withoutWaiting: (cluster: Buffer) => Buffer;
  /** Turns the body of its endpoints into one that ends the wait for probes. Absent for a DNS name. */
  readonly padEndpoints: ((endpoints: Buffer) => Buffer) | undefined;
}

export function digest(content: Buffer | string): string {
  return createHash("sha256").update(content).digest().toString("base64url", 0, 15);
}

export function createResource(type: ResourceType, name: string, body: Buffer): Resource {
  return { type, name, version: digest(body), body };
}

export function resourceKey({ type, name }: ResourceName): string {
  return `${type}:${name}`;
}

export function splitResourceKey(key: string): ResourceName {
  const colon = key.indexOf(":");
  return { type: key.slice(0, colon) as ResourceType, name: key.slice(colon + 1) };
}

/** No other listener or cluster starts like this, because no Kubernetes name has an underscore. */
const INTERNAL = "tls_shards/";

/** The name of an internal listener, or of a cluster of them. `owner` is the listener whose connections it gets. */
export function internalName(owner: string, suffix: string): string {
  return `${INTERNAL}${owner}/${suffix}`;
}

/** Undefined for any name that `internalName` did not make. */
export function ownerOfInternal(name: string): string | undefined {
  return name.startsWith(INTERNAL) ? name.split("/", 2)[1] : undefined;
}

/** The key of the node metadata by which a bootstrap says that it enables internal listeners. */
export const INTERNAL_LISTENERS_KEY = "bulkhead.dev/internal-listeners";

/** The key of the node metadata by which a bootstrap says that it has a cluster for the sidecar. */
export const SIDECAR_KEY = "bulkhead.dev/sidecar";
