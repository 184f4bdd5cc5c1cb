import type { Resource, ResourceName, ResourceType } from "../proto/resource.ts";

/** What one Envoy should hold. It is consistent whenever a stream looks at it. */
export interface ResourceView {
  /** Grows with every change. */
  readonly revision: number;
  get(name: ResourceName): Resource | undefined;
  names(type: ResourceType): Iterable<string>;
  /** What to send in place of a removal, for a name that is asked for and does not exist. */
  standIn(name: ResourceName): Resource | undefined;
}

/** Who is at the other end of a stream. */
export interface Peer {
  /** By its certificate, if that names one. The rest is by its own account. */
  readonly fleet?: string;
  readonly id: string;
  readonly version: string;
}

export const UNKNOWN_VERSION = "unknown";

export interface Refusal extends ResourceName {
  readonly version: string;
  /** Envoy's words, cleaned of key material. */
  readonly message: string;
}
