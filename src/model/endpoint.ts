export interface Endpoint {
  readonly address: string;
  readonly port: number;
  readonly healthPort?: number | undefined;
  /** It still serves, and is used because its Service has no ready endpoint. */
  readonly isTerminating?: true;
  /** Its share of the traffic, from 0 to 1. Absent if all endpoints share equally. */
  readonly share?: number | undefined;
  /** The Envoys on these nodes, and else those in these zones, prefer it. */
  readonly forNodes?: readonly string[] | undefined;
  readonly forZones?: readonly string[] | undefined;
}

/** Where an Envoy runs, as far as that is known. */
export interface Location {
  readonly zone?: string | undefined;
  readonly node?: string | undefined;
}
