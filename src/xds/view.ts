import type { Resource, ResourceName, ResourceType } from "../proto/resource.ts";

/** The resources that one Envoy should have. They are consistent whenever a stream reads them. */
export interface ResourceView {
  /** Grows with every change. */
  readonly revision: number;
  get(name: ResourceName): Resource | undefined;
  names(type: ResourceType): Iterable<string>;
  /** What to send in place of a removal, for a name that is asked for and does not exist. */
  placeholder(name: ResourceName): Resource | undefined;
}

/** The Envoy at the other end of a stream. */
export interface Peer {
  /** From its certificate, if that names a fleet. Envoy reports the other fields itself. */
  readonly fleet?: string;
  readonly id: string;
  readonly version: string;
  /** From its `--service-zone`. */
  readonly zone?: string | undefined;
  /** It is a real Envoy, and its bootstrap does not enable them. */
  readonly lacksInternalListeners?: boolean;
  /** It is a real Envoy, and its bootstrap does not lead to `bulkhead envoy sidecar`. */
  readonly lacksSidecar?: boolean;
}

export const UNKNOWN_VERSION = "unknown";

export interface Nack extends ResourceName {
  readonly version: string;
  /** Envoy's message, with key material redacted. */
  readonly message: string;
}
