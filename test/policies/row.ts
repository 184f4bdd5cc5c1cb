/* A row of the table: one RoutePolicy, what requests must get under it, and how it must fail when it is broken. */
import type { KubeObject } from "../cluster/api.ts";
import type { Backend } from "../cluster/backend.ts";
import type { Cluster } from "../cluster/cluster.ts";
import type { Client, RequestOptions } from "./client.ts";

/** An access control fails closed, with a 5xx. Any other policy is left out, and the backend answers. */
export type Failure = "closed" | "left out";

/** What a row sets up with. The controller has not started yet. */
export interface Place {
  readonly cluster: Cluster;
  /** The row's own namespace. */
  readonly namespace: string;
  /** The Pods of the Service `app`, port 80, to which each route leads. They answer as `app`, `app-1`, `app-2`… */
  readonly pods: readonly Backend[];
  /** Returns `namespace/name`. */
  key(name: string): string;
  apply(...objects: KubeObject[]): Promise<unknown>;
  /** Adds to the configuration of the controller, which all rows share. Lists are joined. */
  configure(config: object): void;
  onStop(stop: () => unknown): void;
}

export interface Broken<State> {
  readonly spec: object | ((state: State, workingSpec) => object);
  readonly fails: Failure;
  /** What the policy's status must say. */
  readonly says: RegExp;
  /** A request that the working policy admits. A policy that fails closed must refuse that one too. */
  request?(state: State): RequestOptions;
  /** Anything more, such as that the policy's other fields still work. */
  check?(client: Client, state: State): Promise<unknown>;
}

export interface Row<State = unknown> {
  /** A DNS label of 30 characters at most. `npm run test:policies -- -t "^NAME "` applies and runs this row alone. */
  readonly name: string;
  /** A heading of the manual. The objects in its first YAML block are applied, and its RoutePolicy gives the spec. */
  readonly recipe?: string;
  /** Texts of the recipe to replace, such as the URL of a server that the test starts. */
  replace?(state: State): Record<string, string>;
  /** Without `targetRefs`. */
  readonly spec?: object | ((state: State, recipeSpec) => object);
  /** One by default. */
  readonly pods?: number;
  setUp?(place: Place): Promise<State>;
  /** Runs once for each API, scheme, fleet and version of Envoy, in turn. Each has a route of its own, for the prefix `/`. */
  check(client: Client, state: State): Promise<unknown>;
  readonly broken: Broken<State> | readonly Broken<State>[];
  /** Set if the oldest Envoy cannot enforce the policy. `check` then runs on the default Envoy only. */
  readonly onOldestEnvoy?: Failure;
}

export function row<State>(definition: Row<State>): Row<State> {
  return definition;
}

export function brokenFormsOf({ broken }: Row): readonly Broken<unknown>[] {
  return [broken].flat();
}
