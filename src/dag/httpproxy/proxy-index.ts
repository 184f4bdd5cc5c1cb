import type { Graph, Reader, Source, Table } from "../../incremental/index.ts";
import { compareText, DEFAULT_FLEET, inFleet } from "../../model/index.ts";
import type { Dependencies } from "../context.ts";
import { oldest } from "../hosts/age.ts";
import type { Inputs } from "../inputs/index.ts";
import { admits } from "./attachment.ts";
import type { CompiledProxy } from "./compile.ts";
import { defineIncludeRefusal } from "./foreign-includes.ts";

type Claim = Pick<CompiledProxy, "key" | "age">;

/** Looks up HTTPProxies and their relations by `namespace/name`. */
export interface ProxyLookup {
  proxy(key: string): CompiledProxy | undefined;
  claimsOn(hostName: string): readonly Claim[];
  /** The objects that name this one in `from`, whether or not a grant admits them. */
  candidatesOf(key: string): readonly string[];
  /** For each of a parent's grants, the children that it admits. */
  admittedBy(parent: CompiledProxy): readonly (readonly string[])[];
  /** Why objects of the namespace may not include the child, if they may not. */
  includeRefusal(namespace: string, child: CompiledProxy): string | undefined;
  hasEndpoints(key: string): boolean;
}

export interface Index {
  /** By the host's key in the model. */
  readonly claims: Table<readonly Claim[]>;
  open(read: Reader): ProxyLookup;
}

export function ownerOf(hostName: string, lookup: ProxyLookup): string | undefined {
  return oldest(lookup.claimsOn(hostName))?.key;
}

export function defineIndex(
  graph: Graph,
  proxies: Table<CompiledProxy>,
  dependencies: Dependencies,
  hasEndpoints: Source<boolean>,
): Index {
  const { inputs } = dependencies;
  const includeRefusal = defineIncludeRefusal(graph, proxies, dependencies);
  const claims = graph.group(proxies, ({ root, key, age }) =>
    root?.claim ? [[inFleet(DEFAULT_FLEET, root.claim), { key, age }]] : [],
  );
  const candidates = graph.group(proxies, ({ parents, key }) =>
    parents.map(({ parent }) => [parent, key] as const),
  );
  // A separate step, so that a change to a child without a grant rebuilds no host.
  const admitted = graph.map(candidates, (read, keys, parentKey) => {
    const admissions = admissionsOf(read(proxies, parentKey), keys, read, inputs);
    return admissions.some((children) => children.length > 0) ? admissions : undefined;
  });
  return {
    claims,
    open: (read) => ({
      proxy: (key) => read(proxies, key),
      claimsOn: (hostName) => read(claims, inFleet(DEFAULT_FLEET, hostName)) ?? [],
      candidatesOf: (key) => read(candidates, key) ?? [],
      admittedBy: (parent) => read(admitted, parent.key) ?? [],
      includeRefusal: (namespace, child) => includeRefusal(read, namespace, child),
      hasEndpoints: (key) => read(hasEndpoints, key) ?? false,
    }),
  };
}

/** The lookup as it would be with this version of one object. */
export function withVersion(
  lookup: ProxyLookup,
  version: CompiledProxy,
  read: Reader,
  inputs: Inputs,
): ProxyLookup {
  const { key, age } = version;
  const candidatesOf = (parentKey: string): string[] => {
    const others = lookup.candidatesOf(parentKey).filter((candidate) => candidate !== key);
    return version.parents.some(({ parent }) => parent === parentKey)
      ? [...others, key].sort(compareText)
      : others;
  };
  return {
    ...lookup,
    proxy: (wanted) => (wanted === key ? version : lookup.proxy(wanted)),
    claimsOn: (hostName) => [
      ...lookup.claimsOn(hostName).filter((claim) => claim.key !== key),
      ...(version.root?.claim === hostName ? [{ key, age }] : []),
    ],
    candidatesOf,
    admittedBy: (parent) => admissionsOf(parent, candidatesOf(parent.key), read, inputs),
  };
}

function admissionsOf(
  parent: CompiledProxy | undefined,
  candidates: readonly string[],
  read: Reader,
  inputs: Inputs,
): string[][] {
  return (parent?.grants ?? []).map((grant) =>
    candidates.filter((key) =>
      admits(grant, key.slice(0, key.indexOf("/")), (name) => read(inputs.namespaces, name)),
    ),
  );
}
