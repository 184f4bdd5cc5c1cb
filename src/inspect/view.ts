import type { Settings } from "../config/index.ts";
import type { Inputs, Reports } from "../dag/index.ts";
import {
  applyHolds,
  type Hold,
  type Host,
  idOf,
  inFleet,
  type Model,
  type ObjectId,
  type ObjectRef,
  type Problem,
  type Report,
  type Upstream,
  uniqueProblems,
} from "../model/index.ts";

/** The controller's judgement, whether it is running or was made for one command. */
export interface View {
  readonly settings: Settings;
  readonly inputs: Inputs;
  readonly model: Model;
  readonly reports: Reports;
  /** What Envoy has refused on a host, by its key. Only a running controller knows of any. */
  holdsOn(hostKey: string): readonly Hold[] | undefined;
  /** Gives nothing where that cannot be known. */
  hasEndpoints(upstream: Upstream): boolean | undefined;
}

/** The hosts as they serve, by their keys. */
export function* hostsIn(
  view: View,
  isWanted: (host: Host) => boolean = () => true,
): Generator<[string, Host]> {
  for (const [key, host] of view.model.hosts.entries()) {
    if (isWanted(host)) yield [key, applyHolds(host, view.holdsOn(key))];
  }
}

/** All that status says about one object. */
export interface Judged {
  readonly id: ObjectId;
  readonly problems: readonly Problem[];
  /** One for each place where it shows Ready. */
  readonly reports: readonly { readonly fleet?: string; readonly report: Report }[];
  /** Its problems that keep a listener from serving. */
  readonly closing?: readonly Problem[];
}

/** Each object that is ours, of every kind. */
export function* judgedIn({ reports }: View): Generator<Judged> {
  const judged = (object: ObjectRef, problems: readonly Problem[], more?: Partial<Judged>): Judged => ({
    id: idOf(object),
    problems: uniqueProblems(problems),
    reports: [],
    ...more,
  });
  for (const table of [reports.httpProxies, reports.extensionServices]) {
    for (const [, report] of table.entries())
      yield judged(report.object, report.problems, { reports: [{ report }] });
  }
  for (const [, { object, problems }] of reports.ingresses.entries()) yield judged(object, problems);
  for (const [, { object, parameters }] of reports.gatewayClasses.entries())
    yield judged(object, parameters.faults);
  for (const [, owner] of [...reports.gateways.entries(), ...reports.listenerSets.entries()]) {
    const { object, listeners, refusals } = owner;
    const closing = [
      ...refusals,
      ...listeners.flatMap(({ isServing, problems }) => (isServing ? [] : problems)),
    ];
    const own = "problems" in owner ? owner.problems : refusals;
    yield judged(object, [...own, ...listeners.flatMap(({ problems }) => problems)], { closing });
  }
  for (const [, { object, parents }] of reports.gatewayRoutes.entries()) {
    if (parents.length > 0)
      yield judged(
        object,
        parents.flatMap(({ report }) => report.problems),
        { reports: parents },
      );
  }
  for (const [, { object, refusals, problems }] of reports.backendTlsPolicies.entries())
    yield judged(object, [...refusals, ...problems]);
}

/** `namespace/name` of the Gateway that a fleet belongs to. The default fleet has none. */
export function gatewayOf(fleet: string): string | undefined {
  return fleet.includes("/") ? fleet.split("/", 2).join("/") : undefined;
}

/** The listeners of a stand-in have ports from here on, which are none. */
export const UNKNOWN_PORTS = 65_536;

/** Tells a host from one of the same name on another port or Gateway. */
export function describeHost({ fleet, name, http, https, l4 }: Host, { model }: View): string {
  const { gatewayPort = UNKNOWN_PORTS } =
    model.listeners.get(inFleet(fleet, (http ?? https ?? l4)?.listener ?? "")) ?? {};
  const gateway = gatewayOf(fleet);
  return `${name}${gatewayPort < UNKNOWN_PORTS ? `:${gatewayPort}` : ""}${gateway ? ` on Gateway ${gateway}` : ""}`;
}

/** An ExtensionService stands in the model as a host too. */
export function takesTraffic({ http, https, l4 }: Host): boolean {
  return Boolean(http ?? https ?? l4);
}
