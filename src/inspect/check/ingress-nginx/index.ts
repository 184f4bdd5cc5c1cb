/* What would change in a cluster that switches from ingress-nginx, and what configuration that takes. */
import { dequal } from "dequal";
import { type Fields, fieldsOf, type ResourceType, resources } from "../../../api/index.ts";
import type { Settings } from "../../../config/index.ts";
import { isForIngressNginx } from "../../../dag/index.ts";
import { compareText, describeProblem, type IngressReport, idOf } from "../../../model/index.ts";
import type { ClusterReader } from "../../dry-run/cluster.ts";
import type { DryRun } from "../../dry-run/dry-run.ts";
import { type Finding, findingOn, nameOf } from "../../finding.ts";
import {
  configurationOf,
  findingsOnFlags,
  limitsFor,
  otherPrefixOf,
  servicePortsIn,
} from "./configuration.ts";
import { findInstallations, type Installation } from "./installations.ts";
import { type IngressVerdict, verdictOn } from "./verdicts.ts";

/** One installation of ingress-nginx. `--output json` prints this as it is. */
export interface NginxAudit {
  /** Its Deployment or DaemonSet, if that was found. */
  readonly controller: string | undefined;
  readonly classes: readonly string[];
  readonly ingresses: readonly IngressVerdict[];
  /** What its ConfigMaps ask for, and would not get. That may concern every Ingress. */
  readonly differences: readonly string[];
  /** For the chart's values under `envoy.service`. */
  readonly servicePorts: Readonly<Record<string, readonly number[]>>;
  /** What Bulkhead's configuration file needs. */
  readonly configuration: Fields;
  /** Whether the verdicts are for that configuration. If not, they are for the one that was given. */
  readonly isAssumed: boolean;
}

export interface AuditedInstallation {
  readonly audit: NginxAudit;
  readonly findings: readonly Finding[];
  /** The cluster, under the configuration that the verdicts are for. */
  readonly dryRun: DryRun;
}

/** Returns the settings that were given, with these keys added to their file. */
export type SettingsWith = (additions: Fields) => Settings;

const DAEMON_SET: ResourceType = { ...resources.deployment, kind: "DaemonSet", plural: "daemonsets" };

/** Each installation needs a release of its own, or an internal one's Ingresses would be served on the public address. */
export async function auditIngressNginx(
  cluster: ClusterReader,
  settingsWith: SettingsWith,
): Promise<AuditedInstallation[]> {
  const audited: AuditedInstallation[] = [];
  for (const installation of await installationsIn(cluster))
    audited.push(await auditOne(installation, cluster, settingsWith));
  return audited;
}

async function installationsIn(cluster: ClusterReader): Promise<Installation[]> {
  const { objects, settings } = cluster.dryRun;
  const workloads = await Promise.all(
    [resources.deployment, DAEMON_SET].map((type) => cluster.listOthers(type)),
  );
  const ingressClasses = [...objects.values()].filter(({ kind }) => kind === resources.ingressClass.kind);
  const found = findInstallations(workloads.flat(), ingressClasses);
  const { classes } = settings.routing.ingressNginx;
  if (classes.length === 0) return found;
  const chosen = found.filter((one) => one.classes.some((name) => classes.includes(name)));
  return chosen.length > 0 ? chosen : [{ classes, flags: new Map() }];
}

async function auditOne(
  installation: Installation,
  cluster: ClusterReader,
  settingsWith: SettingsWith,
): Promise<AuditedInstallation> {
  const given = cluster.dryRun;
  const { classes, workload } = installation;
  const ofClasses = settingsWith({ ingressNginx: { classes } });
  const ingresses = [...given.inputs.ingresses.entries()].flatMap(([key, ingress]): Fields[] =>
    isForIngressNginx(ingress, ofClasses) ? [fieldsOf(given.objects.get(`Ingress/${key}`))] : [],
  );
  const basics = configurationOf(installation, ingresses, given);
  const withoutLimits = await cluster.under(settingsWith(basics));
  const limits = limitsFor(reportsIn(withoutLimits).flatMap(({ problems }) => problems));
  const configuration = { ...basics, ...limits };

  const isAssumed = given.settings.routing.ingressNginx.classes.length === 0;
  const assumed = async (): Promise<DryRun> =>
    dequal(limits, {}) ? withoutLimits : cluster.under(settingsWith(configuration));
  const dryRun = isAssumed ? await assumed() : given;
  const ofSettings = [...dryRun.ingressNginxProblems.entries()].flatMap(([id, problems]) =>
    problems.map((problem) => ({ id, problem })),
  );
  const audit = {
    controller: workload && nameOf(workload),
    classes,
    ingresses: verdictsIn(dryRun, installation),
    differences: ofSettings.map(({ id, problem }) => `${nameOf(id)}: ${describeProblem(problem)}`),
    servicePorts: servicePortsIn(withoutLimits),
    configuration,
    isAssumed,
  };
  const findings = ofSettings.map(({ id, problem: { at, severity, code, message } }) =>
    findingOn({ id }, at, { severity, code, message }),
  );
  return { audit, findings: [...findings, ...findingsOnFlags(installation)], dryRun };
}

function verdictsIn(dryRun: DryRun, installation: Installation): IngressVerdict[] {
  return reportsIn(dryRun)
    .map((report) =>
      verdictOn(report, fieldsOf(dryRun.objects.get(idOf(report.object))), otherPrefixOf(installation)),
    )
    .sort((a, b) => compareText(a.object, b.object));
}

/** Of the Ingresses that get ingress-nginx's behaviour. */
function reportsIn({ inputs, reports, settings }: DryRun): IngressReport[] {
  return [...inputs.ingresses.entries()].flatMap(([key, ingress]) =>
    isForIngressNginx(ingress, settings) ? (reports.ingresses.get(key) ?? []) : [],
  );
}
