import { dequal } from "dequal";
import type { HTTPProxy, HTTPProxySpec } from "../../api/index.ts";
import type { Source } from "../../incremental/index.ts";
import { type CrashListener, isError, type ObjectId, type Problem } from "../../model/index.ts";
import type { Context } from "../context.ts";
import { newFaults, recordStateOf } from "../hosts/fall-back.ts";
import { withFallBackWarning } from "../inputs/options.ts";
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

/** The version of an object that serves: as written, or its last valid one. */
export function chooseVersion(proxy: HTTPProxy, written: CompiledProxy, trial: Trial): CompiledProxy {
  const { read, inputs } = trial.context;
  const record = read(inputs.lastValidProxies, proxy.metadata.uid);
  const isUnreadable = read(inputs.unreadableKinds, "ConfigMap") ?? false;
  const { recording, warning: note } = recordStateOf(proxy, record, isUnreadable);
  const current = withWarning({ ...written, recording }, note);
  if (!record || "fault" in record || dequal(record.spec, proxy.spec)) return current;

  const problems = problemsIfLive(written, trial);
  if (!problems.some(isError)) return current;
  const former = compileProxy(
    { metadata: proxy.metadata, spec: record.spec, unreadable: [] },
    trial.context,
    trial.onCrash,
  );
  const faults = newFaults(problems, problemsIfLive(former, trial));
  if (faults.length === 0) return current;

  const objection = objectionTo(record.spec, proxy);
  if (objection) return withWarning(current, `does not apply to this edit: ${objection}`);
  return { ...former, recording: "settled", fallback: { generation: record.generation, problems, faults } };
}

function objectionTo(former: HTTPProxySpec, proxy: HTTPProxy): string | undefined {
  if (proxy.unreadable.length > 0) return "the new spec cannot be read, so its guards are unknown";
  const field = tightenedField(former, proxy.spec);
  return field && `it changes ${field}, and the last valid spec may protect less`;
}

function withWarning(proxy: CompiledProxy, message: string | undefined): CompiledProxy {
  if (message === undefined) return proxy;
  return { ...proxy, options: withFallBackWarning(proxy.options, message) };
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
