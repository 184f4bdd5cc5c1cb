import type { HTTPProxy, HTTPProxySpec } from "../../api/index.ts";
import type { Source } from "../../incremental/index.ts";
import type { CrashListener, ObjectId, Problem } from "../../model/index.ts";
import type { Context } from "../context.ts";
import { chooseVersion } from "../hosts/fall-back.ts";
import { type Placement, placementsIn } from "../reports/placements.ts";
import { type CompiledProxy, compileProxy } from "./compile.ts";
import { tightenedField } from "./fall-back-safety.ts";
import { buildHost } from "./host.ts";
import { ownerOf, type ProxyLookup, withVersion } from "./proxy-index.ts";
import { outcomeOf } from "./report.ts";

/** What is needed to evaluate one version of an object among the other objects as written. */
export interface FallBackContext {
  readonly context: Context;
  readonly lookup: ProxyLookup;
  /** For each object, the objects that include it. */
  readonly includers: Source<readonly string[]>;
  readonly onCrash: CrashListener;
}

export function servingVersion(
  proxy: HTTPProxy,
  written: CompiledProxy,
  options: FallBackContext,
): CompiledProxy {
  const { context, onCrash } = options;
  return chooseVersion(proxy, written, context, {
    records: context.inputs.lastValidProxies,
    compile: (spec) => compileProxy({ metadata: proxy.metadata, spec, unreadable: [] }, context, onCrash),
    problemsOf: (version) => problemsIfLive(version, options),
    whyUnsafe: (spec) => whyUnsafe(spec, proxy),
  });
}

function whyUnsafe(former: HTTPProxySpec, proxy: HTTPProxy): string | undefined {
  if (proxy.unreadable.length > 0) return "the new spec cannot be read, so its access controls are unknown";
  const field = tightenedField(former, proxy.spec);
  return field && `it changes ${field}, and the last valid spec may protect less`;
}

/** Many errors show only in a tree, so this builds the hosts that the version would be in. */
function problemsIfLive(version: CompiledProxy, options: FallBackContext): readonly Problem[] {
  const lookup = withVersion(options.lookup, version, options.context.read, options.context.inputs);
  const places = new Map<ObjectId, Placement[]>();
  for (const root of ancestorsOf(version, lookup, options)) {
    const name = root.root?.claim;
    if (name === undefined || ownerOf(name, lookup) !== root.key) continue;
    for (const [{ object }, place] of placementsIn(buildHost(name, root, lookup, options.onCrash))) {
      places.set(object, [...(places.get(object) ?? []), place]);
    }
  }
  return outcomeOf(version, lookup, (object) => places.get(object) ?? []).problems;
}

/** Includes the object itself. */
function ancestorsOf(
  { key }: CompiledProxy,
  lookup: ProxyLookup,
  { context, includers }: FallBackContext,
): CompiledProxy[] {
  const keys = new Set([key]);
  for (const next of keys) {
    for (const { parent } of lookup.proxy(next)?.parents ?? []) keys.add(parent);
    for (const includer of context.read(includers, next) ?? []) keys.add(includer);
  }
  return [...keys].flatMap((ancestor) => lookup.proxy(ancestor) ?? []);
}
