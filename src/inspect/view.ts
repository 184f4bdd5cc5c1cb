import type { Settings } from "../config/index.ts";
import type { Inputs, Reports, RowWithStatus } from "../dag/index.ts";
import type { Table } from "../incremental/index.ts";
import {
  applyHolds,
  type GatewayReport,
  gatewayOf,
  type Hold,
  type Host,
  idOf,
  inFleet,
  type ListenerSetReport,
  type Model,
  type ObjectId,
  type ObjectRef,
  type Problem,
  type Report,
  type Upstream,
  uniqueProblems,
} from "../model/index.ts";

/** The model and the reports, from a running controller or from a dry run. */
export interface View {
  readonly settings: Settings;
  readonly inputs: Inputs;
  readonly model: Model;
  readonly reports: Reports;
  /** The nodes of a host that Envoy has rejected. Only a running controller knows of any. */
  holdsOn(hostKey: string): readonly Hold[] | undefined;
  /** Returns undefined if that cannot be known. */
  hasEndpoints(upstream: Upstream): boolean | undefined;
}

/** The hosts by key, with Envoy's rejections applied. */
export function* hostsIn(
  view: View,
  isWanted: (host: Host) => boolean = () => true,
): Generator<[string, Host]> {
  for (const [key, host] of view.model.hosts.entries()) {
    if (isWanted(host)) yield [key, applyHolds(host, view.holdsOn(key))];
  }
}

/** All that status says about one object. */
export interface ObjectStatus {
  readonly id: ObjectId;
  readonly problems: readonly Problem[];
  /** One for each Ready condition that the object has. */
  readonly reports: readonly { readonly fleet?: string; readonly report: Report }[];
  /** Its problems that keep a listener from serving. */
  readonly listenerProblems?: readonly Problem[];
}

/** The reports of one kind, and how to read one. */
export interface StatusTable {
  readonly table: Table<unknown>;
  /** Returns undefined for an object that is not ours. */
  statusOf(report: unknown): ObjectStatus | undefined;
}

/** Each object that is ours, of every kind that has status. */
export function* statusesIn({ reports }: View): Generator<ObjectStatus> {
  for (const { table, statusOf } of Object.values(statusTables(reports))) {
    for (const [, report] of table.entries()) {
      const status = statusOf(report);
      if (status) yield status;
    }
  }
}

export function statusTables(reports: Reports): Record<RowWithStatus, StatusTable> {
  return {
    httpProxies: each(reports.httpProxies, ofReport),
    extensionServices: each(reports.extensionServices, ofReport),
    ingresses: each(reports.ingresses, ({ problems }) => ({ problems })),
    hostGrants: each(reports.hostGrants, ({ problems }) => ({ problems })),
    gatewayClasses: each(reports.gatewayClasses, ({ parameters }) => ({ problems: parameters.faults })),
    gateways: each(reports.gateways, (report) => ofListeners(report, report.problems)),
    listenerSets: each(reports.listenerSets, (report) => ofListeners(report, report.notAccepted)),
    gatewayRoutes: each(reports.gatewayRoutes, ({ parents }) =>
      parents.length > 0
        ? { problems: parents.flatMap(({ report }) => report.problems), reports: parents }
        : undefined,
    ),
    routePolicies: each(reports.routePolicies, ({ problems }) => ({ problems })),
    backendTlsPolicies: each(reports.backendTlsPolicies, ({ notAccepted, problems }) => ({
      problems: [...notAccepted, ...problems],
    })),
  };
}

/** Routes whose parent does not exist. No status can say that. */
export function missingParentsTable({ missingParents }: Reports): StatusTable {
  return each(missingParents, ({ problems }) => ({ problems }));
}

function each<R extends { object: ObjectRef }>(
  table: Table<R>,
  read: (report: R) => Partial<ObjectStatus> | undefined,
): StatusTable {
  const statusOf = (report: R | undefined): ObjectStatus | undefined => {
    const found = report && read(report);
    if (!report || !found) return undefined;
    return { id: idOf(report.object), reports: [], ...found, problems: uniqueProblems(found.problems ?? []) };
  };
  return { table, statusOf };
}

function ofReport(report: Report): Partial<ObjectStatus> {
  return { problems: report.problems, reports: [{ report }] };
}

function ofListeners(
  { listeners, notAccepted }: GatewayReport | ListenerSetReport,
  own: readonly Problem[],
): Partial<ObjectStatus> {
  return {
    problems: [...own, ...listeners.flatMap(({ problems }) => problems)],
    listenerProblems: [
      ...notAccepted,
      ...listeners.flatMap(({ isServing, problems }) => (isServing ? [] : problems)),
    ],
  };
}

/** A placeholder Gateway's listeners are numbered from here, above every real port. */
export const UNKNOWN_PORTS = 65_536;

/** The host's name, with its Gateway and port if it has them. */
export function describeHost(
  { fleet, name, http, https, l4 }: Host,
  { model }: { readonly model: { readonly listeners: Pick<Model["listeners"], "peek"> } },
): string {
  const { gatewayPort = UNKNOWN_PORTS } =
    model.listeners.peek(inFleet(fleet, (http ?? https ?? l4)?.listener ?? "")) ?? {};
  const gateway = gatewayOf(fleet);
  return `${name}${gatewayPort < UNKNOWN_PORTS ? `:${gatewayPort}` : ""}${gateway ? ` on Gateway ${gateway}` : ""}`;
}

/** False for an ExtensionService, which the model stores as a host with no listener, and for an owned name's placeholder. */
export function takesTraffic({ http, https, l4, reservedFor }: Host): boolean {
  return !reservedFor && Boolean(http ?? https ?? l4);
}
