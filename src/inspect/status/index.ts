/* `bulkhead status`: everything that does not serve in full, by what the controller wrote. */
import pLimit from "p-limit";
import { type Fields, resources } from "../../api/index.ts";
import { objectId } from "../../model/index.ts";
import { UserError } from "../../telemetry/errors.ts";
import { type Finding, inOrder, nameOf } from "../finding.ts";
import { discover, type Search } from "../installations/discover.ts";
import { Leaders } from "../installations/leaders.ts";
import { FORBIDDEN, type ObjectSource } from "../object-reader.ts";
import { asFinding, findingsOnLeaders, type Judged, judge, leadersOf } from "./evaluation.ts";
import { fault, isError } from "./faults.ts";
import { STATUS_KINDS, type StatusKind, type Target } from "./kinds.ts";
import { Lookups } from "./lookups.ts";
import type { Context } from "./verdict.ts";

export interface Query {
  /** Empty for every kind. */
  readonly targets: readonly Target[];
  /** As given. */
  readonly namespace: string | undefined;
  /** That of the kubeconfig's context. */
  readonly ownNamespace: string;
  readonly allNamespaces: boolean;
}

/** `--output json` prints this as it is. */
export interface StatusResult {
  /** `incomplete` means that no fault was found, but that something could not be checked. */
  readonly result: "ok" | "faults" | "incomplete";
  /** Absent for all namespaces. */
  readonly namespace: string | undefined;
  readonly installations: readonly string[];
  /** How many objects were checked, how many of those have an error, and how many more are other controllers'. */
  readonly objects: number;
  readonly broken: number;
  readonly foreign: number;
  /** The kinds that may not be listed, and the objects that have no status. */
  readonly unchecked: readonly string[];
  readonly findings: readonly Finding[];
  readonly notes: readonly string[];
}

export async function clusterStatus(
  source: ObjectSource,
  query: Query,
  search: Search,
): Promise<StatusResult> {
  const { namespace, found, forbidden, absent } = await readScope(source, query);
  if (namespace && found.length === 0) await requireNamespace(source, namespace);
  const { context, notes } = await contextFor(
    source,
    search,
    found.map(({ raw }) => raw),
  );
  const limit = pLimit(16);
  const all = await Promise.all(found.map(({ kind, raw }) => limit(() => judge(kind, raw, context))));
  const ours = all.filter(({ state }) => !["foreign", "unreported", "unused"].includes(state));
  const leaders = new Leaders(source);
  const findings = [
    ...findingsOnLeaders(all, await leadersOf(all, (name) => leaders.confirm(name))),
    ...inOrder([...absent, ...all.flatMap((one) => one.findings)]),
  ];
  const unchecked = [
    ...forbidden,
    ...all.flatMap(({ state, object }) => (state === "unreported" ? object : [])),
  ];
  const hasErrors = findings.some(({ severity }) => severity === "error");
  return {
    result: hasErrors ? "faults" : resultWithoutErrors(unchecked),
    namespace,
    installations: context.installations.map(({ name }) => name),
    objects: ours.length + absent.length,
    broken: ours.filter(({ faults }) => faults.some(isError)).length + absent.length,
    foreign: all.filter(({ state }) => state === "foreign").length,
    unchecked,
    findings,
    notes: [
      ...notes,
      ...noteOnFreshness(ours),
      ...(forbidden.length > 0 ? [mayNotList(forbidden, namespace)] : []),
    ],
  };
}

/** A mistyped namespace has no objects, which must not pass for a healthy one. */
async function requireNamespace(source: ObjectSource, name: string): Promise<void> {
  if (await source.get(resources.namespace, undefined, name)) return;
  const hint = await new Lookups(source).suggest(resources.namespace, "", name);
  throw new UserError(`namespace ${name} does not exist${hint ? `; ${hint}` : ""}`);
}

function resultWithoutErrors(unchecked: readonly string[]): StatusResult["result"] {
  return unchecked.length > 0 ? "incomplete" : "ok";
}

export async function contextFor(
  source: ObjectSource,
  search: Search,
  objects: readonly Fields[],
): Promise<{ context: Context; notes: readonly string[] }> {
  const { installations, notes } = await discover(source, search, objects);
  const selectors =
    installations.length > 0 ? installations : [{ settings: search.settingsOf(), leftToOthers: undefined }];
  return { context: { installations, selectors, lookups: new Lookups(source) }, notes };
}

export function noteOnFreshness(objects: readonly Judged[]): string[] {
  const isUnvouched = objects.some(({ state, servedBy }) => state === "ready" && servedBy.length === 0);
  return isUnvouched ? ["could not check that a leader is running, so a status may be stale"] : [];
}

function mayNotList(plurals: readonly string[], namespace: string | undefined): string {
  const where = namespace ? `namespace ${namespace}` : "all namespaces";
  return `you may not read ${plurals.join(", ")} in ${where}; choose a namespace with --namespace, or name the kinds to check, as in \`bulkhead status ingresses,httproutes\``;
}

interface Scope {
  readonly namespace: string | undefined;
  readonly found: readonly { readonly kind: StatusKind; readonly raw: Fields }[];
  readonly forbidden: readonly string[];
  /** For the objects that were named and do not exist. */
  readonly absent: readonly Finding[];
}

/** Whoever may list none of these in all namespaces is taken to work in one. */
const ROUTING_KINDS: readonly unknown[] = [resources.httpProxy, resources.ingress, resources.httpRoute];

async function readScope(source: ObjectSource, query: Query): Promise<Scope> {
  const { targets, ownNamespace, allNamespaces } = query;
  const hasNames = targets.some(({ name }) => name);
  if (hasNames && allNamespaces)
    throw new UserError("an object is named within one namespace, so leave out --all-namespaces");
  const namespace = allNamespaces ? undefined : (query.namespace ?? (hasNames ? ownNamespace : undefined));
  const wanted = (scope: string | undefined): readonly Target[] =>
    targets.length > 0
      ? targets
      : STATUS_KINDS.flatMap((kind) => (scope && kind.isClusterWide ? [] : { kind }));
  let scope = await readTargets(source, wanted(namespace), namespace);
  const deciding = wanted(undefined).filter(
    ({ kind }) => targets.length > 0 || ROUTING_KINDS.includes(kind.type),
  );
  const isRefused = ({ forbidden, found }: Scope): boolean =>
    forbidden.length > 0 &&
    deciding.some(({ kind }) => forbidden.includes(kind.type.plural)) &&
    !found.some(({ kind }) => deciding.some((one) => one.kind === kind));
  if (!namespace && !allNamespaces && isRefused(scope))
    scope = await readTargets(source, wanted(ownNamespace), ownNamespace);
  return scope;
}

async function readTargets(
  source: ObjectSource,
  targets: readonly Target[],
  namespace: string | undefined,
): Promise<Scope> {
  const scope = {
    namespace,
    found: [] as Scope["found"][number][],
    forbidden: [] as string[],
    absent: [] as Finding[],
  };
  const results = await Promise.all(
    targets.map(({ kind: { type, isClusterWide }, name }) => {
      const where = isClusterWide ? undefined : namespace;
      return name ? source.get(type, where, name) : source.list(type, where);
    }),
  );
  for (const [index, { kind, name = "" }] of targets.entries()) {
    const result = results[index];
    if (result === FORBIDDEN) scope.forbidden.push(kind.type.plural);
    else if (!result) scope.absent.push(await notFound(kind, namespace ?? "", name, new Lookups(source)));
    else for (const raw of Array.isArray(result) ? result : [result]) scope.found.push({ kind, raw });
  }
  return scope;
}

export async function notFound(
  kind: StatusKind,
  namespace: string,
  name: string,
  lookups: Lookups | undefined,
): Promise<Finding> {
  const where = kind.isClusterWide ? "" : namespace;
  const hint = await lookups?.suggestAnywhere(kind.type, where, name);
  return asFinding(
    nameOf(objectId(kind.type.kind, where, name)),
    fault("NotFound", undefined, "does not exist", hint),
  );
}
