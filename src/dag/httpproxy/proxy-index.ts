import type { Graph, Reader, Source, Table } from "../../incremental/index.ts";
import { compareText, DEFAULT_FLEET, inFleet } from "../../model/index.ts";
import { oldest } from "../hosts/age.ts";
import type { Inputs } from "../inputs/index.ts";
import { admits } from "./attachment.ts";
import type { CompiledProxy } from "./compile.ts";

type Claim = Pick<CompiledProxy, "key" | "age">;

/** How objects find one another. They go by `namespace/name`. */
export interface ProxyLookup {
  proxy(key: string): CompiledProxy | undefined;
  claimsOn(hostName: string): readonly Claim[];
  /** Those that name this one in `from`, whether or not they may. */
  askersOf(key: string): readonly string[];
  /** For each of a parent's grants, the askers that it admits. */
  admittedBy(parent: CompiledProxy): readonly (readonly string[])[];
  hasEndpoints(key: string): boolean;
}

export interface Index {
  /** By the host's key in the model. */
  readonly claims: Table<readonly Claim[]>;
  open(read: Reader): ProxyLookup;
}

export function ownerOf(hostName: string, directory: ProxyLookup): string | undefined {
  return oldest(directory.claimsOn(hostName))?.key;
}

export function defineIndex(
  graph: Graph,
  proxies: Table<CompiledProxy>,
  inputs: Inputs,
  hasEndpoints: Source<boolean>,
): Index {
  const claims = graph.group(proxies, ({ root, key, age }) =>
    root?.claim ? [[inFleet(DEFAULT_FLEET, root.claim), { key, age }]] : [],
  );
  const askers = graph.group(proxies, ({ parents, key }) =>
    parents.map(({ parent }) => [parent, key] as const),
  );
  // A step of its own, so that what an asker without a grant does stops here, and rebuilds no host.
  const admitted = graph.map(askers, (read, keys, parentKey) => {
    const admissions = admissionsOf(read(proxies, parentKey), keys, read, inputs);
    return admissions.some((children) => children.length > 0) ? admissions : undefined;
  });
  return {
    claims,
    open: (read) => ({
      proxy: (key) => read(proxies, key),
      claimsOn: (hostName) => read(claims, inFleet(DEFAULT_FLEET, hostName)) ?? [],
      askersOf: (key) => read(askers, key) ?? [],
      admittedBy: (parent) => read(admitted, parent.key) ?? [],
      hasEndpoints: (key) => read(hasEndpoints, key) ?? false,
    }),
  };
}

/** The directory as it would be with this version of one object. */
export function withVersion(
  directory: ProxyLookup,
  version: CompiledProxy,
  read: Reader,
  inputs: Inputs,
): ProxyLookup {
  const { key, age } = version;
  const askersOf = (parentKey: string): string[] => {
    const others = directory.askersOf(parentKey).filter((asker) => asker !== key);
    return version.parents.some(({ parent }) => parent === parentKey)
      ? [...others, key].sort(compareText)
      : others;
  };
  return {
    ...directory,
    proxy: (wanted) => (wanted === key ? version : directory.proxy(wanted)),
    claimsOn: (hostName) => [
      ...directory.claimsOn(hostName).filter((claim) => claim.key !== key),
      ...(version.root?.claim === hostName ? [{ key, age }] : []),
    ],
    askersOf,
    admittedBy: (parent) => admissionsOf(parent, askersOf(parent.key), read, inputs),
  };
}

function admissionsOf(
  parent: CompiledProxy | undefined,
  askers: readonly string[],
  read: Reader,
  inputs: Inputs,
): string[][] {
  return (parent?.grants ?? []).map((grant) =>
    askers.filter((key) =>
      admits(grant, key.slice(0, key.indexOf("/")), (name) => read(inputs.namespaces, name)),
    ),
  );
}
