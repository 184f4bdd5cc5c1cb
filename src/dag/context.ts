import type { Limits, Settings } from "../config/index.ts";
import { limitsIn } from "../config/index.ts";
import type { Reader, Source } from "../incremental/index.ts";
import type { Ownership } from "./hosts/ownership.ts";
import type { Inputs } from "./inputs/index.ts";
import type { RoutePolicies } from "./policy/route-policies.ts";
import type { BackendTls } from "./refs/backend-tls.ts";
import type { Extension } from "./refs/extension-services.ts";
import type { Secrets } from "./refs/secrets.ts";

/** The earlier stages of the graph, and the settings. */
export interface Dependencies {
  readonly inputs: Inputs;
  readonly secrets: Secrets;
  /** ExtensionServices, by `namespace/name`. */
  readonly extensions: Source<Extension>;
  /** Has a key for each reference that a ReferenceGrant allows. */
  readonly referenceGrants: Source<true>;
  readonly backendTls: BackendTls;
  readonly routePolicies: RoutePolicies;
  /** By an upstream's `endpoints`. */
  readonly hasEndpoints: Source<boolean>;
  readonly ownership: Ownership;
  readonly settings: Settings;
}

/** The same, inside one derivation. */
export interface ClusterContext extends Dependencies {
  readonly read: Reader;
}

/** What compiling one object may read. */
export interface Context extends ClusterContext {
  /** The object's own. */
  readonly namespace: string;
  /** The limits that apply to that namespace. */
  readonly limits: Limits;
}

export function contextIn(namespace: string, read: Reader, dependencies: Dependencies): Context {
  const { inputs, secrets, extensions, referenceGrants, backendTls, routePolicies, ownership, settings } =
    dependencies;
  const limits = limitsIn(settings.routing.limits, namespace);
  return {
    read,
    inputs,
    secrets,
    extensions,
    referenceGrants,
    backendTls,
    routePolicies,
    hasEndpoints: dependencies.hasEndpoints,
    ownership,
    settings,
    namespace,
    limits,
  };
}
