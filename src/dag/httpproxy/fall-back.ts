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
import { standingOf } from "./report.ts";

/** Every object as it is written now, among which a version of one is tried. */
export interface Trial {
  readonly context: Context;
  readonly directory: ProxyLookup;
  /** For each object, those that include it. */
  readonly includers: Source<readonly string[]>;
  readonly onCrash: CrashListener;
}

export function servingVersion(proxy: HTTPProxy, written: CompiledProxy, trial: Trial): CompiledProxy {
  const { context, onCrash } = trial;
  return chooseVersion(proxy, written, context, {
    records: context.inputs.lastValidProxies,
    compile: (spec) => compileProxy({ metadata: proxy.metadata, spec, unreadable: [] }, context, onCrash),
    problemsOf: (version) => problemsIfLive(version, trial),
    whyUnsafe: (spec) => whyUnsafe(spec, proxy),
  });
}

function whyUnsafe(former: HTTPProxySpec, proxy: HTTPProxy): string | undefined {
  if (proxy.unreadable.length > 0) return "the new spec cannot be read, so its guards are unknown";
  const field = tightenedField(former, proxy.spec);
  return field && `it changes ${field}, and the last valid spec may protect less`;
}

/** Many faults show only in a tree, so this builds the hosts that the version would be in. */
function problemsIfLive(version: CompiledProxy, trial: Trial): readonly Problem[] {
  const directory = withVersion(trial.directory, version, trial.context.read, trial.context.inputs);
  const places = new Map<ObjectId, Placement[]>();
  for (const root of ancestorsOf(version, directory, trial)) {
    const name = root.root?.claim;
    if (name === undefined || ownerOf(name, directory) !== root.key) continue;
    for (const [{ object }, place] of placementsIn(buildHost(name, root, directory, trial.onCrash))) {
      places.set(object, [...(places.get(object) ?? []), place]);
    }
  }
  return standingOf(version, directory, (object) => places.get(object) ?? []).problems;
}

/** With the object itself. */
function ancestorsOf(
  { key }: CompiledProxy,
  directory: ProxyLookup,
  { context, includers }: Trial,
): CompiledProxy[] {
  const keys = new Set([key]);
  for (const next of keys) {
    for (const { parent } of directory.proxy(next)?.parents ?? []) keys.add(parent);
    for (const includer of context.read(includers, next) ?? []) keys.add(includer);
  }
  return [...keys].flatMap((ancestor) => directory.proxy(ancestor) ?? []);
}
