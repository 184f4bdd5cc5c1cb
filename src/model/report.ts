import type { Match } from "./match.ts";
import type { FieldPath, ObjectId, ObjectRef } from "./object.ts";
import type { Problem } from "./problem.ts";
import type { Verdict } from "./tree.ts";
import type { Upstream } from "./upstream.ts";

/** What `Ready` waits for. `Off` leaves the condition out. */
export type ReadyMode = "Full" | "IgnoreEndpoints" | "Off";

export function describeNoEndpoints({ service, port, extension }: Upstream): string {
  return extension
    ? `ExtensionService ${extension.cluster.split("/", 3).slice(1).join("/")} has no ready endpoint`
    : `Service ${service} has no ready endpoint for port ${port}`;
}

export interface Score {
  readonly serving: number;
  readonly total: number;
}

/** A node of an object's own spec that does not fully serve. */
export interface NodeReport {
  readonly at: FieldPath;
  readonly match: Match | undefined;
  readonly verdict: Exclude<Verdict, "serving">;
  readonly problems: readonly Problem[];
}

/** Where a child serves. */
export interface ParentReport {
  readonly host: string;
  readonly parent: ObjectId;
  readonly inherited: Match;
}

/** One route's share of a match that is split by weight. */
export interface ShareReport {
  readonly at: FieldPath;
  readonly host: string;
  readonly match: Match;
  readonly weight: number;
  readonly total: number;
}

/**
 * What is to be done about an object's Fall Back record.
 * - due: its spec is valid, and is not the recorded one.
 * - outgrown: its spec is valid and too large, so any record is no longer the last valid one.
 * - settled: nothing.
 * - unwanted: it has not asked for one.
 */
export type Recording = "due" | "outgrown" | "settled" | "unwanted";

/** All that the tree says about one object. Its status is built from this. */
export interface Report {
  readonly object: ObjectRef;
  readonly readyMode: ReadyMode;
  readonly recording: Recording;
  /** The older generation that serves, and the errors that only the current one has. */
  readonly fallback: { readonly generation: number; readonly faults: readonly Problem[] } | undefined;
  /** Why it is part of no host. Empty if it is accepted. */
  readonly notAccepted: readonly Problem[];
  /** It is not a root, and no root reaches it. */
  readonly isOrphan: boolean;
  readonly problems: readonly Problem[];
  readonly nodes: readonly NodeReport[];
  readonly parents: readonly ParentReport[];
  readonly shares: readonly ShareReport[];
  /** Counted over its whole subtree. An object that is included several times shows its worst score. */
  readonly score: Score;
  readonly servesAny: boolean;
  /** The names of the nodes in its subtree that do not fully serve. */
  readonly losses: readonly string[];
  /** Some request that its own spec matches does not get the answer that the spec describes. */
  readonly hasOwnLoss: boolean;
}

/** Its `nodes` and `score` are of the paths that it writes. */
export interface IngressReport
  extends Pick<Report, "object" | "readyMode" | "problems" | "nodes" | "score" | "hasOwnLoss"> {
  /** HostGrants leave it no host. It then gets no address, so that external-dns makes no record for it. */
  readonly isRefusedEveryHost: boolean;
  /** For a canary of ingress-nginx: the Ingresses whose routes it joins, and a message for each backend without endpoints. */
  readonly canary:
    | { readonly primaries: readonly ObjectId[]; readonly missingEndpoints: readonly string[] }
    | undefined;
}

/** The `parentRefs` of a Gateway API route that name nothing. */
export type MissingParentsReport = Pick<Report, "object" | "problems">;

export type HostGrantReport = Pick<Report, "object" | "problems">;
