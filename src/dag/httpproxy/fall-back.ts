import { dequal } from "dequal";
import type { HTTPProxy, HTTPProxySpec } from "../../api/index.ts";
import type { Graph, Reader, Source, Steps, Table } from "../../incremental/index.ts";
import {
  type CrashListener,
  compareText,
  DEFAULT_FLEET,
  describeObject,
  describeProblem,
  inFleet,
  isError,
  type ObjectId,
  type Problem,
} from "../../model/index.ts";
import { contextIn, type Dependencies } from "../context.ts";
import { chooseVersion } from "../hosts/fall-back.ts";
import { controlsAccess } from "../policy/route-policies.ts";
import { type Placement, placementsIn } from "../reports/placements.ts";
import { type CompiledProxy, compileProxy } from "./compile.ts";
import { tightenedField } from "./fall-back-safety.ts";
import { buildHost, type HostSources } from "./host.ts";
import { defineParts, type LargeRoot } from "./parts.ts";
import { defineIndex, type Index, ownerOf, type ProxyLookup, withVersion } from "./proxy-index.ts";
import { outcomeOf } from "./report.ts";

export interface FallBackDependencies extends Dependencies {
  readonly hasEndpoints: Source<boolean>;
  readonly largeRoots: Source<LargeRoot>;
  readonly onCrash: CrashListener;
}

/** What is needed to evaluate one version of an object among the other objects as written. */
interface Sources extends FallBackDependencies {
  readonly index: Index;
  /** For each object, the objects that include it. */
  readonly includers: Source<readonly string[]>;
  /** By `ROOT ID`: an object's placements under a root, with every object as written. */
  readonly placements: Source<readonly Placement[]>;
}

/** The version of each object that serves. It is decided against the others as written, so that no two decisions depend on each other. */
export function defineServingVersions(
  graph: Graph,
  written: Table<CompiledProxy>,
  dependencies: FallBackDependencies,
): Table<CompiledProxy> {
  const { inputs, onCrash } = dependencies;
  const index = defineIndex(graph, written, dependencies, dependencies.hasEndpoints);
  const includers = graph.group(written, ({ includes, tcpProxy, key }) =>
    [...includes, ...(tcpProxy?.include ? [tcpProxy.include] : [])].map(
      ({ target }) => [target, key] as const,
    ),
  );
  const sources = {
    ...dependencies,
    index,
    includers,
    placements: defineWrittenPlacements(graph, index, dependencies),
  };
  const lastValid = graph.deriveInSteps(function* (read, key) {
    const metadata = read(inputs.httpProxies, key)?.metadata;
    const record = metadata && read(inputs.lastValidProxies, metadata.uid);
    if (!metadata || !record || "fault" in record) return undefined;
    const context = contextIn(metadata.namespace, read, dependencies);
    return yield* compileProxy({ metadata, spec: record.spec, unreadable: [] }, context, onCrash);
  });
  return graph.mapInSteps(written, function* (read, compiled, key) {
    const proxy = compiled.options.onInvalid === "FallBack" ? read(inputs.httpProxies, key) : undefined;
    if (!proxy) return compiled;
    return yield* chooseVersion(
      proxy,
      compiled,
      { read, inputs },
      {
        records: inputs.lastValidProxies,
        compile: () => read(lastValid, key),
        problemsOf: (version) =>
          version === compiled
            ? problemsAsWritten(compiled, read, sources)
            : problemsInPlaceOf(compiled, version, read, sources),
        whyUnsafe: (spec) =>
          whyUnsafe(spec, proxy) ?? movesUnderPolicy(spec, proxy.spec, compiled, read, sources),
      },
    );
  });
}

/** One tree for all the objects under a root that ask, and an edit reaches only those whose placements it changes. */
function defineWrittenPlacements(
  graph: Graph,
  index: Index,
  { largeRoots, onCrash }: FallBackDependencies,
): Source<readonly Placement[]> {
  const partsIn = defineParts(graph, index, largeRoots);
  const byRoot = graph.deriveInSteps(function* (read, key) {
    const lookup = index.open(read);
    const root = lookup.proxy(key);
    return root && (yield* placementsUnder(root, { lookup, onCrash, parts: partsIn(read) }));
  });
  return graph.derive((read, key) => {
    const space = key.indexOf(" ");
    return read(byRoot, key.slice(0, space))?.get(key.slice(space + 1));
  });
}

function* placementsUnder(
  root: CompiledProxy,
  sources: HostSources,
): Steps<Map<ObjectId, readonly Placement[]>> {
  const name = root.root?.claim;
  if (name === undefined || ownerOf(name, sources.lookup) !== root.key) return new Map();
  return new Map(yield* placementsIn(yield* buildHost(name, root, sources), inFleet(DEFAULT_FLEET, name)));
}

function whyUnsafe(former: HTTPProxySpec, proxy: HTTPProxy): string | undefined {
  if (proxy.unreadable.length > 0) return "the new spec cannot be read, so its access controls are unknown";
  const field = tightenedField(former, proxy.spec);
  return field && `it changes ${field}, and the last valid spec may protect less`;
}

/** The object's own RoutePolicies apply to both versions. Those of its parents and children depend on its spec. */
function movesUnderPolicy(
  former: HTTPProxySpec,
  current: HTTPProxySpec,
  written: CompiledProxy,
  read: Reader,
  sources: Sources,
): string | undefined {
  const lookup = sources.index.open(read);
  const layoutOf = ({ routes = [], includes, tcpproxy }: HTTPProxySpec): unknown[] => [
    routes.map(({ conditions }) => conditions),
    includes,
    tcpproxy?.include ?? tcpproxy?.includes,
  ];
  const hasMoved = !dequal(former.virtualhost?.from, current.virtualhost?.from);
  const affected = [
    ...(hasMoved ? ancestorsOf(written, lookup, read, sources).slice(1) : []),
    ...(dequal(layoutOf(former), layoutOf(current)) ? [] : descendantsOf(written, lookup)),
  ];
  const policy = affected.flatMap(({ routePolicies }) => routePolicies).find(controlsAccess)?.source.policy;
  return policy && `it may put requests under ${describeObject(policy)}, which the last valid spec does not`;
}

/** Many errors show only in a tree. */
function* problemsAsWritten(
  written: CompiledProxy,
  read: Reader,
  sources: Sources,
): Steps<readonly Problem[]> {
  const lookup = sources.index.open(read);
  const roots = ancestorsOf(written, lookup, read, sources).filter(({ root }) => root);
  const { problems } = yield* outcomeOf(written, lookup, (object) =>
    roots.flatMap(({ key }) => read(sources.placements, `${key} ${object}`) ?? []),
  );
  return problems;
}

/**
 * The problems of the last valid version, which are only compared with the errors of the written one. If no sibling causes any
 * of those, siblings are left out, so that their edits do not build this tree again.
 */
function* problemsInPlaceOf(
  written: CompiledProxy,
  lastValid: CompiledProxy,
  read: Reader,
  sources: Sources,
): Steps<readonly Problem[]> {
  const alone = new Set((yield* problemsIfLive(written, false, read, sources)).map(describeProblem));
  const hasErrorFromSibling = (yield* problemsAsWritten(written, read, sources)).some(
    (problem) => isError(problem) && !alone.has(describeProblem(problem)),
  );
  return yield* problemsIfLive(lastValid, hasErrorFromSibling, read, sources);
}

/** Builds the hosts that the version would be in. */
function* problemsIfLive(
  version: CompiledProxy,
  withSiblings: boolean,
  read: Reader,
  sources: Sources,
): Steps<readonly Problem[]> {
  const among = (others: ProxyLookup): ProxyLookup => withVersion(others, version, read, sources.inputs);
  const all = sources.index.open(read);
  const ancestors = ancestorsOf(version, among(all), read, sources);
  const lookup = among(withSiblings ? all : withoutSiblings(all, ancestors));
  const trees: Map<ObjectId, readonly Placement[]>[] = [];
  for (const { key } of ancestors) {
    const root = lookup.proxy(key);
    if (root) trees.push(yield* placementsUnder(root, { lookup, onCrash: sources.onCrash }));
    yield;
  }
  const outcome = yield* outcomeOf(version, lookup, (object) =>
    trees.flatMap((tree) => tree.get(object) ?? []),
  );
  return outcome.problems;
}

/** Those above the first of `line` keep only the children that lead to it. */
function withoutSiblings(lookup: ProxyLookup, line: readonly CompiledProxy[]): ProxyLookup {
  const keys = new Set(line.map(({ key }) => key));
  const above = new Map(
    line
      .slice(1)
      .map((proxy) => [
        proxy.key,
        { ...proxy, includes: proxy.includes.filter(({ target }) => keys.has(target)) },
      ]),
  );
  return {
    ...lookup,
    proxy: (key) => above.get(key) ?? lookup.proxy(key),
    candidatesOf: (key) =>
      above.has(key)
        ? [...keys].filter((one) => isCandidate(one, key, lookup)).sort(compareText)
        : lookup.candidatesOf(key),
  };
}

function isCandidate(child: string, key: string, lookup: ProxyLookup): boolean {
  return lookup.proxy(child)?.parents.some(({ parent }) => parent === key) ?? false;
}

/** The object itself comes first. */
function ancestorsOf(
  { key }: CompiledProxy,
  lookup: ProxyLookup,
  read: Reader,
  { includers }: Sources,
): CompiledProxy[] {
  const keys = new Set([key]);
  for (const next of keys) {
    for (const { parent } of lookup.proxy(next)?.parents ?? []) keys.add(parent);
    for (const includer of read(includers, next) ?? []) keys.add(includer);
  }
  return [...keys].flatMap((ancestor) => lookup.proxy(ancestor) ?? []);
}

function descendantsOf(proxy: CompiledProxy, lookup: ProxyLookup): CompiledProxy[] {
  const found = new Map([[proxy.key, proxy]]);
  for (const next of found.values()) {
    const included = [...next.includes, ...(next.tcpProxy?.include ? [next.tcpProxy.include] : [])];
    for (const key of [...included.map(({ target }) => target), ...lookup.admittedBy(next).flat()]) {
      const child = lookup.proxy(key);
      if (child && !found.has(key)) found.set(key, child);
    }
  }
  return [...found.values()].slice(1);
}
